"""Notices ratings, dates and names inside what was read as a single column of texts."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from yingping.tabular.cells import is_value, read_rating
from yingping.tabular.choosing import Chooser, separating
from yingping.tabular.names import read_name

_LOOSE_SEPARATOR = re.compile(r"[\s，；;|:：#@$】]+|-{2,}|\+{2,}|(?<=[★☆])(?=\w)")
_TITLE = re.compile("《[^《]+》[:：]?")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?")
_LABEL = re.compile(r"(?:^|[\s,，;；-])([^\W\d]{2,12})\s*[:：]")
_SPEAKER = re.compile(r"[\w.-]{1,16} ?[:：]")


def refuse_fields(file: Chooser, lines: Sequence[str]) -> None:
    """Refuse lines such as `好看，5`, `评分：5` or a bare date, which hold other fields."""
    pieces = [_LOOSE_SEPARATOR.split(line.strip(" ()（）[]【】")) for line in lines]
    labels = (read_name(label) for line in lines for label in _LABEL.findall(line))
    rated = [{at for at in (0, 1, 2, -2, -1) if _is_rating(row, at)} for row in pieces]
    places = Counter(at for row in rated for at in row)
    if (
        any(sum(read_name(name).exact for name in row) == len(row) > 1 for row in pieces[:3])
        or max(places.values(), default=0) > max(2, 0.7 * len(lines))
        or sum(name.exact or name.role == "time" for name in labels) > max(2, len(lines) / 2)
        or sum(bool(_SPEAKER.match(line)) for line in lines) > max(9, 0.9 * len(lines))
        or (sum(map(bool, map(_TITLE.fullmatch, lines))) > 1 and _TITLE.fullmatch(lines[0]))
        or _recurs([bool(_DATE.search(line)) for line in lines])
        or _recurs([len(row) == 1 and _is_rating([*row, ""], 0) for row in pieces], lone=True)
    ):
        # Never advise reading whole lines, since that would store the fields as text.
        file.refuse("loose_fields", [separating(each) for each in _separator_on_every_line(lines)])


def _separator_on_every_line(lines: Sequence[str]) -> list[str]:
    """The separator that all lines share, if it sets a rating or a date apart in most of them."""
    for separator in dict.fromkeys(filter(None, _LOOSE_SEPARATOR.findall(lines[0]))):
        rows = [line.split(separator) for line in lines]
        with_values = sum(any(map(is_value, filter(None, row))) for row in rows[1:])
        if min(map(len, rows)) > 1 and with_values > 0.7 * len(rows[1:]):
            return [separator]
    return []


def _is_rating(pieces: list[str], at: int) -> bool:
    if not -len(pieces) <= at < len(pieces) > 1:
        return False
    rating = read_rating(pieces[at].removeprefix("__label__"))
    return bool(rating and rating.form != "unrated" and rating.value <= 50)


def _recurs(marks: list[bool], lone: bool = False) -> bool:
    """Whether marked lines recur at a fixed interval. With `lone`, it must be more than 1."""
    places = [place for place, mark in enumerate(marks) if mark]
    gaps = Counter(after - before for before, after in pairwise(places))
    gap, count = max(gaps.items(), key=lambda item: item[1], default=(0, 0))
    return count > 2 and gap > lone and count * gap > len(marks) / 2
