"""Labels of clauses, as marks: a side, then a letter for each aspect judged, as in `+am`."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np

from yingping.core.arrays import Floats
from yingping.core.errors import YingpingError

# In the order of `yingping.model.verdicts.SIDES`.
SIDE_MARKS = "-0+."
ASPECT_LETTERS = {
    "s": "story", "a": "acting", "d": "directing", "c": "characters", "v": "visuals", "m": "music",
    "p": "pacing", "l": "dialogue", "e": "ending", "h": "humour", "f": "action", "t": "emotion",
    "o": "adaptation", "g": "message",
}  # fmt: skip
_MARK = re.compile(f"[{SIDE_MARKS}][{''.join(ASPECT_LETTERS)}]*")


def sides_of(marks: Sequence[str]) -> Floats:
    """[mark, SIDES], with a one at each mark's side."""
    return np.eye(len(SIDE_MARKS), dtype=np.float32)[[SIDE_MARKS.index(mark[0]) for mark in marks]]


def aspects_of(marks: Sequence[str]) -> Floats:
    """[mark, ASPECT_LETTERS]"""
    flags = [[letter in mark for letter in ASPECT_LETTERS] for mark in marks]
    return np.array(flags, np.float32).reshape(len(marks), len(ASPECT_LETTERS))


def read_marked_reviews(content: str) -> dict[int, list[str]]:
    """From a tab-separated table with the columns `key`, a text's hash in hex, and `marks`."""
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


def read_marked_sentences(content: str) -> dict[str, str]:
    """Each line is a mark for the whole sentence, a tab, and the sentence."""
    return {text: mark for mark, text in (line.split("\t") for line in content.splitlines())}
