"""Which reviews leave the store when a watched file no longer has them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, time
from difflib import SequenceMatcher
from typing import NamedTuple

import pyarrow as pa


class Row(NamedTuple):
    id: str
    film: str | None
    text: str
    stars: float | None
    time: datetime | None


def withdrawn(before: pa.Table, now: pa.Table, is_rolling: bool) -> set[str]:
    """The ids of the reviews that someone deleted or reworded between two versions of a file.

    An export of the latest or most liked reviews also loses rows, from anywhere, as it gains
    others. So if the file gains reviews, or `is_rolling`, a lost one usually stays.
    """
    old, new = _by_id(before), _by_id(now)
    lost = [row for row in old.values() if row.id not in new]
    lost_by_text = {row.text: row.id for row in lost}
    # Identical rows are paired in any order, so only a text that comes once marks a place.
    counts = Counter(row.text for rows in (old, new) for row in rows.values())
    marks = {each for each in old.keys() & new.keys() if counts[old[each].text] == 2}
    old_places = _by_place(old, marks)
    gains = [
        (old_places.get(at), row) for at, row in _by_place(new, marks).items() if row.id not in old
    ]
    replaced = [(was.text, row.text) for was, row in gains if was and was.text in lost_by_text]
    if len(replaced) == len(gains) and not is_rolling:
        return {row.id for row in lost}
    found = {
        lost_by_text[a] for a, b in replaced if SequenceMatcher(None, a, b).quick_ratio() > 0.5
    }
    # A list that keeps its size or is ranked anew may drop a review of any time.
    keeps_order = [each for each in old if each in marks] == [each for each in new if each in marks]
    return found | (_between(lost, new.values()) if keeps_order and len(old) != len(new) else set())


def _between(lost: list[Row], rows: Iterable[Row]) -> set[str]:
    """The lost rows whose time of day lies between two of their film that are still there."""
    times: dict[str | None, list[datetime]] = defaultdict(list)
    for row in rows:
        times[row.film] += [row.time] if row.time and row.time.time() != time() else []
    spans = {film: (min(own), max(own)) for film, own in times.items() if own}
    timed = ((row.id, row.time, *spans[row.film]) for row in lost if row.time and row.film in spans)
    return {review for review, written, first, last in timed if first < written < last}


def _by_id(table: pa.Table) -> dict[str, Row]:
    rows = map(Row, *(table[name].to_pylist() for name in Row._fields))
    return {row.id: row for row in rows}


def _by_place(rows: dict[str, Row], marks: set[str]) -> dict[object, Row]:
    """Keys each row by what its rewording would keep: the mark above it, its stars and its day."""
    found: dict[object, Row] = {}
    counts: Counter[object] = Counter()
    mark = None
    for row in rows.values():
        mark = row.id if row.id in marks else mark
        place = (mark, row.stars, row.time and row.time.date())
        counts[place] += 1
        found[place, counts[place]] = row
    return found
