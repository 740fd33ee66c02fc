"""A film's reviews by day, week, month and year. No other code bins dates."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np

from yingping.core.arrays import Integers
from yingping.core.sides import SHARED_GRADES
from yingping.summary.shares import shares_of
from yingping.summary.tables import Period, Reviews, Times

FEWEST_IN_A_PERIOD = 10
_UNITS: dict[Any, str] = {"day": "D", "week": "W", "month": "M", "year": "Y"}
# Previews come before a release, and are seldom a quarter of its busiest day.
_OPENING_PART, _OPENING_WITHIN_DAYS = 0.25, 14


def periods_of(reviews: Reviews, grades: Integers | None, platform: str | None) -> Iterator[Period]:
    """Yield each period that has reviews, with its shares of `grades` unless that is None."""
    days = reviews.day
    rows = np.argsort(days, kind="stable")[: np.count_nonzero(~np.isnat(days))]
    counted, weights = reviews.is_counted[rows], reviews.weight[rows]
    ratings, verdicts = (
        (own[rows, None] == list(SHARED_GRADES.values())) & counted[:, None]
        for own in (reviews.rating, reviews.verdict)
    )
    flags = np.column_stack([counted, ~counted, ratings, verdicts]).astype(int)
    for unit, code in _UNITS.items() if len(rows) else ():
        # NumPy's weeks start on Thursday, and ours on Monday.
        shift = np.timedelta64(3 * (unit == "week"), "D")
        numbers, starts = np.unique((days[rows] + shift).astype(f"M8[{code}]"), return_index=True)
        firsts, afters = (edge.astype("M8[D]") - shift for edge in (numbers, numbers + 1))
        columns = firsts, afters - 1, starts, np.add.reduceat(flags, starts)
        for first, last, start, (size, copies, *counts) in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            own, shares = slice(start, start + size + copies), None
            if grades is not None and size >= FEWEST_IN_A_PERIOD:
                shares = shares_of(grades[rows[own]], weights[own])
            # A period with many reviews may still have only a handful that are rated.
            if shares and shares["reviews"] < FEWEST_IN_A_PERIOD:
                shares = None
            yield Period(unit, platform, first, last, size, copies, counts[:3], counts[3:], shares)


def likely_release(days: Times) -> date | None:
    """Guess the release date: the first busy day in the two weeks up to the busiest."""
    distinct, sizes = np.unique(days[~np.isnat(days)], return_counts=True)
    if not len(distinct):
        return None
    is_near = distinct > distinct[sizes.argmax()] - _OPENING_WITHIN_DAYS
    release: date = distinct[is_near & (sizes >= _OPENING_PART * sizes.max())][0].item()
    return release
