"""The tests of a film's day: a turn or a slide in opinion, a surge, and a burst of copies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from yingping.changes.daily import FEWEST_ON_A_DAY, WEEK, DailyShare, Shift
from yingping.changes.news import ALERT_DAYS, Figures
from yingping.changes.timeline import OLDEST, Day, Timeline
from yingping.core.sides import BAD, GOOD

_TURN_LEVEL = 0.008
# Most days are small, so they would give most of the false alerts.
_SMALL_DAY, _SMALL_DAY_LEVEL = 50, 0.003
_LEAST_TURN = 0.1
_LEAST_SLIDE, _SLIDE_LEVEL = 0.15, 0.0005
RISE_LEVEL = 0.005
FEWEST_CASES = 5
_FEWEST_IN_A_SURGE = 50


@dataclass(frozen=True)
class Balance:
    """The day's good and bad shares against the days before."""

    basis: str
    good: Shift
    bad: Shift
    direction: int | None
    """`GOOD` or `BAD` for a turn that way."""
    is_new: bool = True
    """False if the same turn came on an earlier day."""


def balance(day: Day) -> Balance | None:
    """Compare the day's shares on the most reliable basis that has enough reviews, if any."""
    for basis, shares in day.shares.items():
        if found := _balance(basis, *shares):
            return found
    return None


def _balance(basis: str, good: DailyShare, bad: DailyShare) -> Balance | None:
    def direction(age: int, days: int | None) -> int | None:
        level = _SMALL_DAY_LEVEL if good.totals[age] < _SMALL_DAY else _TURN_LEVEL
        return _direction(good.shift(age, days), bad.shift(age, days), _LEAST_TURN, level)

    if not ((good_shift := good.shift()) and (bad_shift := bad.shift())):
        return None
    turn = direction(0, None)
    is_new = turn is not None and _is_new(lambda age, days: direction(age, days) == turn)
    return Balance(basis, good_shift, bad_shift, turn, is_new)


def slide(day: Day, oldest: int = OLDEST) -> Balance | None:
    """Compare the last week with earlier days back to age `oldest`. Give None if they agree."""
    for basis, shares in day.shares.items():
        good, bad = (share.weekly_shift(oldest) for share in shares)
        if good and bad:
            way = _direction(good, bad, _LEAST_SLIDE, _SLIDE_LEVEL)
            return None if way is None else Balance(basis, good, bad, way)
    return None


class Course:
    """One platform's days and their turns, each computed once and cached."""

    def __init__(self, timeline: Timeline) -> None:
        self.day = cache(lambda date: Day(timeline, date))
        self.turn = cache(lambda date: _new_turn(self.day(date)))

    def new_slide(self, date: np.datetime64) -> Balance | None:
        """Return the day's slide, unless a recent day already showed one in that direction."""
        if not (found := self._slide_since_turn(date)):
            return None
        earlier = (self._slide_since_turn(date - age) for age in range(1, ALERT_DAYS + 1))
        return None if any(own and own.direction == found.direction for own in earlier) else found

    def _slide_since_turn(self, date: np.datetime64) -> Balance | None:
        """Find a slide since the last turn in its direction, ignoring a turn that undid another."""
        day = self.day(date)
        if day.written < FEWEST_CASES or not (whole := slide(day)):
            return None
        turns = [self.turn(date - age) for age in range(OLDEST)]
        for age, way in enumerate(turns):
            if way == whole.direction and set(turns[age : age + WEEK + 1]) <= {way, None}:
                since = slide(day, age)
                return since if since and since.direction == way else None
        return whole


def _new_turn(day: Day) -> int | None:
    found = balance(day) if day.written >= FEWEST_ON_A_DAY else None
    return found.direction if found and found.is_new else None


def _direction(good: Shift | None, bad: Shift | None, least: float, level: float) -> int | None:
    # Where both shares grow, opinion has split and not turned.
    if not (good and bad) or abs(good.change - bad.change) < least:
        return None
    grade, sign = (GOOD, 1) if good.change > bad.change else (BAD, -1)
    moved = (
        shift.p_value < level and way * shift.change >= least
        for shift, way in ((good, sign), (bad, -sign))
    )
    return grade if any(moved) else None


def _is_new(stands_out: Callable[[int, int | None], bool]) -> bool:
    """Say whether today is news: if a recent day stood out, it must differ from those since."""
    since = next((age for age in range(1, WEEK + 1) if stands_out(age, None)), None)
    return since is None or stands_out(0, since)


def surge(day: Day) -> Figures | None:
    """Detect a day with three times last week's median reviews, and twice its busiest day's."""
    counts = day.count(day.distinct)
    count, week = int(counts[0]), counts[1 : 1 + WEEK]
    if count < _FEWEST_IN_A_SURGE or np.count_nonzero(week) < 3:
        return None
    # An opening day after a few previews is no surge.
    if np.sum(week >= 10) < 3 and np.sum(day.timeline.written < day.date) < count:
        return None
    usual = float(np.median(week[week > 0]))
    return {"count": count, "usual": usual} if count >= max(3 * usual, 2 * week.max()) else None


def copies(day: Day) -> list[int]:
    """List the pasted texts that burst on this day, singly or together, the largest first."""
    dated, group = day.age >= 0, day.timeline.repeat
    sizes = np.bincount(group[(day.age == 0) & (group >= 0)])
    large = np.flatnonzero(sizes >= FEWEST_CASES).tolist()
    level = RISE_LEVEL / max(len(large), 1)
    shares = {n: day.share(np.flatnonzero(group == n), dated) for n in large}
    bursting = [n for n in large if _is_burst(shares[n], level)]
    if not bursting:
        surplus = np.flatnonzero(day.sampled_alike & ~day.distinct)
        shift = sharp_rise(day.share(surplus, day.sampled_alike), RISE_LEVEL)
        if not shift or shift.count < 2 * FEWEST_CASES:
            return []
        bursting = np.flatnonzero(sizes > 1).tolist()
    return sorted(bursting, key=lambda n: -sizes[n])


def _is_burst(share: DailyShare, level: float) -> bool:
    if share.shift():
        return sharp_rise(share, level, least=0) is not None
    # With too few reviews to test, as on a first day, it is enough that the post is new.
    return bool(share.counts[0] >= 2 * FEWEST_CASES and not share.counts[1:].any())


def sharp_rise(share: DailyShare, level: float, least: float = 0.03) -> Shift | None:
    """Return the day's shift if the share has newly doubled, and gained at least `least`."""

    def stands_out(age: int, days: int | None) -> bool:
        shift = share.shift(age, days) if share.counts[age] >= FEWEST_CASES else None
        return bool(
            shift and shift.p_higher < level and shift.change >= max(least, shift.share_before)
        )

    # This quick check rules out most shares: they are under twice their lowest earlier value.
    shares = (share.counts / share.totals.clip(1))[np.append(True, share.totals[1:] > 0)]
    if shares[0] < max(least, 2 * shares[1:].min(initial=1)):
        return None
    return share.shift() if stands_out(0, None) and _is_new(stands_out) else None
