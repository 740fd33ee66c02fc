"""A film's reviews by day, and which of them may be compared from one day to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from yingping.changes.daily import FEWEST_ON_A_DAY, HISTORY, WEEK, DailyShare
from yingping.core.arrays import Flags, Integers

BAD, MIDDLING, GOOD, UNKNOWN = -1, 0, 1, 2
CHOSEN_BY_RATING = -1
_AGES = WEEK + HISTORY + 1

Times = NDArray[np.datetime64]


@dataclass(frozen=True)
class Timeline:
    """A row for each of one film's reviews."""

    written: Times
    """The day, or NaT."""
    collected: Times
    listing: Integers
    """A number for each way of sampling reviews, or `CHOSEN_BY_RATING`."""
    sides: dict[str, Integers]
    """`BAD` to `UNKNOWN` by each way of telling, such as stars or words, the surest first."""
    repeats: Sequence[Integers] = ()
    """The rows of each group of pasted posts."""

    @cached_property
    def is_late(self) -> Flags:
        """Surfaced after a collection had been through its day and on to a later one."""
        late = np.zeros(len(self.written), bool)
        dated = np.flatnonzero(~np.isnat(self.written))
        days, day_of = np.unique(self.written[dated], return_inverse=True)
        collected = self.collected[dated].astype(np.int64)
        reached = np.full(len(days) + 1, np.iinfo(np.int64).max)
        np.minimum.at(reached, day_of, collected)
        passed = np.minimum.accumulate(reached[::-1])[::-1][1:]
        late[dated] = collected > np.maximum(reached[:-1], passed)[day_of]
        return late

    @cached_property
    def group(self) -> Integers:
        """Each review's place in `repeats`, or -1."""
        group = np.full(len(self.written), -1)
        for number, rows in enumerate(self.repeats):
            group[rows] = number
        return group


class Day:
    """One day of a film, with the weeks before it."""

    def __init__(self, timeline: Timeline, date: np.datetime64) -> None:
        self.timeline = timeline
        self.date = date
        # NaT becomes the lowest integer, so it is left out with the days to come.
        ages = (date - timeline.written).astype(np.int64)
        self.age = np.where((ages >= 0) & (ages < _AGES), ages, -1)
        self.written = int(np.sum(self.age == 0))

    def count(self, rows: Flags | Integers) -> Integers:
        """By age."""
        ages = self.age[rows]
        return np.bincount(ages[ages >= 0], minlength=_AGES)

    def share(self, rows: Integers, among: Flags) -> DailyShare:
        return DailyShare(self.count(rows[among[rows]]), self.count(among))

    @cached_property
    def sampled_alike(self) -> Flags:
        """Reviews of the listing that gave most of this day's. Other listings have another mix."""
        listing = self.timeline.listing
        today = listing[(self.age == 0) & (listing != CHOSEN_BY_RATING)]
        commonest = np.bincount(today, minlength=1).argmax()
        alike: Flags = (self.age >= 0) & (listing == commonest)
        return alike

    @cached_property
    def voices(self) -> Flags:
        """Those reviews, with a pasted post once a day."""
        voices, group = self.sampled_alike.copy(), self.timeline.group
        pasted = np.flatnonzero(voices & (group >= 0))
        _, firsts = np.unique(group[pasted] * _AGES + self.age[pasted], return_index=True)
        voices[np.delete(pasted, firsts)] = False
        return voices

    @cached_property
    def comparable(self) -> Flags:
        """Those voices, less the late ones of each day that has enough without them.

        Late ones surfaced because they were upvoted, and the newest day has none yet.
        """
        late = self.timeline.is_late
        is_full = self.count(self.voices & ~late) >= FEWEST_ON_A_DAY
        comparable: Flags = self.voices & ~(late & is_full[self.age])
        return comparable
