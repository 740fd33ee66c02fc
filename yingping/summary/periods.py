"""Change over time, in the calendar unit that the dates can support."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yingping.columns import Integers

FEWEST_IN_A_PERIOD = 20
FEWEST_PERIODS = 3
_LONGEST_SPAN = 48
_UNITS = ("day", "week", "month", "quarter", "year")


@dataclass(frozen=True)
class Periods:
    unit: str
    names: list[str]
    """Every period from the first to the last, so that gaps show."""
    members: list[Integers]
    """Places in the times given. Empty for a period with too few to draw."""


def choose_periods(times: NDArray[np.datetime64]) -> Periods | None:
    """The finest unit that draws nearly as many reviews as any does. None if none can be drawn."""
    dated = np.flatnonzero(~np.isnat(times))
    if len(dated) < FEWEST_IN_A_PERIOD * FEWEST_PERIODS:
        return None
    options = list(filter(None, (_periods(times, dated, unit) for unit in _UNITS)))
    drawn = [sum(map(len, option.members)) for option in options]
    return next((o for o, n in zip(options, drawn, strict=True) if n >= 0.8 * max(drawn)), None)


def _periods(times: NDArray[np.datetime64], dated: Integers, unit: str) -> Periods | None:
    numbers = _number(times[dated], unit)
    distinct, counts = np.unique(numbers, return_counts=True)
    full, counts = distinct[counts >= FEWEST_IN_A_PERIOD], counts[counts >= FEWEST_IN_A_PERIOD]
    if len(full) < FEWEST_PERIODS:
        return None
    # Of a span too long to draw, the busiest stretch.
    ends = np.searchsorted(full, full + _LONGEST_SPAN)
    before = np.append(0, np.cumsum(counts))
    first = int(np.argmax(before[ends] - before[:-1]))
    full = full[first : ends[first]]
    if len(full) < FEWEST_PERIODS:
        return None
    span = range(full[0], full[-1] + 1)
    members = [dated[numbers == number] if number in full else dated[:0] for number in span]
    return Periods(unit, [_name(number, unit) for number in span], members)


def _number(times: NDArray[np.datetime64], unit: str) -> Integers:
    if unit in ("day", "week"):
        days = times.astype("datetime64[D]").astype(np.int64)
        # Day 0 was a Thursday, and weeks start on Monday.
        return days if unit == "day" else (days + 3) // 7
    months = times.astype("datetime64[M]").astype(np.int64)
    return months // {"month": 1, "quarter": 3, "year": 12}[unit]


def _name(number: int, unit: str) -> str:
    match unit:
        case "day" | "week":
            return str(np.datetime64(number if unit == "day" else number * 7 - 3, "D"))
        case "month":
            return str(np.datetime64(number, "M"))
        case "quarter":
            return f"{1970 + number // 4} Q{number % 4 + 1}"
        case _:
            return str(1970 + number)
