"""A film's shares in each day, week, month and year, for the reader to choose among."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Integers
from yingping.summary.film import FilmSummary
from yingping.summary.records import shares_record
from yingping.summary.shares import Shares

FEWEST_IN_A_PERIOD = 10
_UNITS = {"day": "D", "week": "W", "month": "M", "year": "Y"}
# Previews come before a release, and are seldom a quarter of its busiest day.
_OPENING_PART, _OPENING_WITHIN_DAYS = 0.25, 14


def trend(film: FilmSummary) -> dict[str, list[list[Any]]]:
    """For each unit, its periods that have reviews: first day, last day, reviews, and shares."""
    rows, days = dated(film)
    periods: dict[str, list[list[Any]]] = {}
    for unit, code in _UNITS.items():
        # NumPy's weeks start on Thursday, and ours on Monday.
        shift = np.timedelta64(3 * (unit == "week"), "D")
        numbers, starts, sizes = np.unique(
            (days + shift).astype(f"datetime64[{code}]"), return_index=True, return_counts=True
        )
        first, after = (
            (edge.astype("datetime64[D]") - shift).astype(int) for edge in (numbers, numbers + 1)
        )
        periods[unit] = np.column_stack([first, after - 1, sizes]).tolist()
        for place in np.flatnonzero(sizes >= FEWEST_IN_A_PERIOD):
            own = rows[starts[place] : starts[place] + sizes[place]]
            periods[unit][place] += map(
                _if_enough, (film.shares_by_stars(own), film.shares_by_words(own))
            )
    return periods


def dated(film: FilmSummary) -> tuple[Integers, NDArray[np.datetime64]]:
    """The counted rows that have a date, the earliest first, and their days."""
    days = film.collection.reviews.time[film.counted].astype("datetime64[D]")
    order = np.argsort(days, kind="stable")[: np.count_nonzero(~np.isnat(days))]
    return film.counted[order], days[order]


def likely_release(days: NDArray[np.datetime64]) -> int:
    """The first busy day in the run up to the busiest. The store knows no release dates."""
    distinct, sizes = np.unique(days.astype(int), return_counts=True)
    is_near = distinct > distinct[sizes.argmax()] - _OPENING_WITHIN_DAYS
    return int(distinct[is_near & (sizes >= _OPENING_PART * sizes.max())][0])


def _if_enough(shares: Shares | None) -> dict[str, Any] | None:
    """A period with many reviews may still have only a handful that are rated."""
    return shares_record(shares) if shares and shares.reviews >= FEWEST_IN_A_PERIOD else None
