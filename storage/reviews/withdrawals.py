"""Decides which reviews leave the store when a watched file no longer has them."""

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
    """Returns the ids of the reviews that were deleted or reworded between two file versions.

    An export of the latest or most liked reviews also drops rows as it gains others. So if the
    file gains reviews, or `is_rolling` is set, a missing review usually stays in the store.
    """
    old, new = _by_id(before), _by_id(now)
    lost = [row for row in old.values() if row.id not in new]
    lost_by_text = {row.text: row.id for row in lost}
    # Identical rows pair up in any order, so only unique texts serve as position marks.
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
    # A fixed-size or re-ranked list may drop any review, so a gap in time proves nothing.
    keeps_order = [each for each in old if each in marks] == [each for each in new if each in marks]
    return found | (_in_span(lost, new.values()) if keeps_order and len(old) != len(new) else set())


def _in_span(lost: list[Row], rows: Iterable[Row]) -> set[str]:
    """Returns the ids of lost rows that fall within the time span of their film's kept rows."""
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
    """Keys each row by what rewording leaves unchanged: the mark above it, its stars and day."""
    found: dict[object, Row] = {}
    counts: Counter[object] = Counter()
    mark = None
    for row in rows.values():
        mark = row.id if row.id in marks else mark
        place = (mark, row.stars, row.time and row.time.date())
        counts[place] += 1
        found[place, counts[place]] = row
    return found
