"""Notices ratings, dates and names inside what was read as a single column of texts."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from yingping.tabular.cells import read_rating
from yingping.tabular.names import read_name
from yingping.tabular.sources import UnclearFileError

_LOOSE_SEPARATOR = re.compile(r"[\s，；;|:：#@$]+|-{2,}|\+{2,}")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?")
_LABEL = re.compile(r"(?:^|[\s,，;；-])([^\W\d]{2,12})\s*[:：]")
_SPEAKER = re.compile(r"[\w.-]{1,16} ?[:：]")


def refuse_fields(path: Path, lines: Sequence[str]) -> None:
    """Lines such as `好看，5`, `评分：5` or a bare date are a review's fields, not its text."""
    pieces = [_LOOSE_SEPARATOR.split(line.strip(" ()（）[]【】")) for line in lines]
    labels = (read_name(label) for line in lines for label in _LABEL.findall(line))
    rated = [{at for at in (0, 1, 2, -2, -1) if _is_rating(row, at)} for row in pieces]
    places = Counter(at for row in rated for at in row)
    if (
        any(sum(read_name(name).exact for name in row) == len(row) > 1 for row in pieces[:3])
        or max(places.values(), default=0) > max(2, 0.7 * len(lines))
        or sum(name.exact or name.role == "time" for name in labels) > max(2, len(lines) / 2)
        or sum(bool(_SPEAKER.match(line)) for line in lines) > max(9, 0.9 * len(lines))
        or _recurs([bool(_DATE.search(line)) for line in lines])
        or _recurs([len(row) == 1 and _is_rating([*row, ""], 0) for row in pieces], lone=True)
    ):
        raise UnclearFileError(
            f"{path} seems to have ratings, dates or names among its texts, not clearly separated",
            "Save it with one review a row, name what parts the fields with --separator, or take "
            "whole lines with --text-column 1",
        )


def _is_rating(pieces: list[str], at: int) -> bool:
    if not -len(pieces) <= at < len(pieces) > 1:
        return False
    rating = read_rating(pieces[at].removeprefix("__label__"))
    return bool(rating and rating.form != "unrated" and rating.value <= 50)


def _recurs(marks: list[bool], lone: bool = False) -> bool:
    """On every line, or every so many. Marks that are `lone` on each line are short reviews."""
    places = [place for place, mark in enumerate(marks) if mark]
    gaps = Counter(after - before for before, after in pairwise(places))
    gap, count = max(gaps.items(), key=lambda item: item[1], default=(0, 0))
    return count > 2 and gap > lone and count * gap > len(marks) / 2
