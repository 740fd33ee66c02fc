"""Files of labels. A clause has a mark: a side, then a letter for each aspect, as in `+am`."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from yingping.core.arrays import Floats
from yingping.core.errors import YingpingError
from yingping.core.sides import ASPECTS

# In the order of `SIDES`.
SIDE_MARKS = "-0+."
ASPECT_LETTERS = dict(zip("sadcvmplehftog", ASPECTS, strict=True))
_MARK = re.compile(f"[{SIDE_MARKS}][{''.join(ASPECT_LETTERS)}]*")


class TargetLabel(NamedTuple):
    """A judged target's offsets, and those of the word that judges it if that was marked."""

    start: int
    end: int
    is_praise: bool
    opinion_start: int = 0
    opinion_end: int = 0


def sides_of(marks: Sequence[str]) -> Floats:
    """[mark, SIDES], with a one at each mark's side."""
    return np.eye(len(SIDE_MARKS), dtype=np.float32)[[SIDE_MARKS.index(mark[0]) for mark in marks]]


def aspects_of(marks: Sequence[str]) -> Floats:
    """[mark, ASPECTS], with a one at each aspect that the mark names."""
    flags = [[letter in mark for letter in ASPECT_LETTERS] for mark in marks]
    return np.array(flags, np.float32).reshape(len(marks), len(ASPECT_LETTERS))


def read_marked_reviews(content: str) -> dict[int, list[str]]:
    """Read a tab-separated table with the columns `key`, a text's hash in hex, and `marks`."""
    found = {}
    for line, row in enumerate(csv.DictReader(io.StringIO(content), delimiter="\t"), start=2):
        key, marks = row.get("key") or "", (row.get("marks") or "").split()
        if not (re.fullmatch("[0-9a-f]{16}", key) and all(map(_MARK.fullmatch, marks))):
            raise YingpingError(
                f"Line {line} of teacher.clauses needs a `key` of 16 hex digits, and `marks` such "
                "as `. -v +am`, under those headers and separated by tabs."
            )
        found[int(key, 16)] = marks
    return found


def read_target_labels(content: str) -> dict[int, list[TargetLabel]]:
    """Read lines of JSON, each with a text's hash in hex as `key`, and its `opinions`."""
    found, is_praise = {}, {"negative": False, "positive": True}
    for number, line in enumerate(content.splitlines(), start=1):
        try:
            row = json.loads(line)
            found[int(row["key"], 16)] = [
                TargetLabel(int(start), int(end), is_praise[sentiment], *map(int, opinion))
                for start, end, sentiment, *opinion in row["opinions"]
            ]
        except (ValueError, KeyError, TypeError):
            raise YingpingError(
                f"Line {number} of teacher.targets needs to be like "
                '{"key": "541ba128a4b07ecd", "opinions": [[0, 2, "positive", 3, 5]]}.'
            ) from None
    return found


def read_marked_sentences(content: str) -> dict[str, str]:
    """Read lines of marks, a tab and a sentence.

    The first mark is the whole sentence's. One for each of its clauses may follow.
    """
    return {text: marks for marks, text in (line.split("\t") for line in content.splitlines())}
