"""A film's reviews by day, and which of them may be compared from one day to the next."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yingping.changes.daily import FEWEST_IN_A_BASELINE, FEWEST_ON_A_DAY, HISTORY, WEEK, DailyShare
from yingping.core.arrays import Columns, Flags, Integers
from yingping.core.sides import BAD, GOOD, UNKNOWN
from yingping.summary.sampling import are_one_size, is_by_rating
from yingping.summary.tables import Reviews, Times

# The ways in which a review may have been sampled.
CHOSEN_BY_RATING, UNSTATED, NEWEST, LONG = range(-1, 3)
OLDEST = WEEK + HISTORY
_AGES = OLDEST + 1


@dataclass(frozen=True)
class Arrivals(Columns):
    """When and how each of a film's reviews was collected."""

    collected: Times
    is_long: Flags
    is_from_newest: Flags
    """It was seen in a listing of the newest comments, and not only of the popular ones."""
    is_listed: Flags
    """Whether a crawl recorded its listing. Otherwise the listing is a guess."""


@dataclass(frozen=True)
class Timeline:
    """A row for each of one film's reviews."""

    written: Times
    """The day on which it was written, or NaT."""
    listing: Integers
    """The way in which it was sampled."""
    grades: dict[str, Integers]
    """The grades on each basis (stars, labels, words), the most reliable basis first."""
    repeat: Integers
    """The number of its pasted text, or -1."""
    is_late: Flags

    @cached_property
    def first_rated_day(self) -> np.datetime64:
        """Find the day on which stars began, or NaT. Before release, Douban takes no stars."""
        rated = self.written[(self.grades["stars"] != UNKNOWN) & ~np.isnat(self.written)]
        days, sizes = np.unique(rated, return_counts=True)
        is_first = (sizes >= FEWEST_ON_A_DAY) & (sizes.cumsum() - sizes < FEWEST_IN_A_BASELINE)
        return np.datetime64(next(iter(days[is_first]), "NaT"))

    def worst_days(self) -> Times:
        """List the large days with more bad reviews than earlier days predict, worst first."""
        grades = np.minimum.reduce(list(self.grades.values()))
        is_told = (grades != UNKNOWN) & ~np.isnat(self.written)
        days, day_of, sizes = np.unique(self.written[is_told], False, True, True)
        bad = np.bincount(day_of, grades[is_told] == BAD, len(days))
        excess = bad[1:] - sizes[1:] * (bad.cumsum() / sizes.cumsum())[:-1]
        order = np.argsort(-excess, kind="stable") + 1
        worst: Times = days[order[(sizes[order] >= FEWEST_ON_A_DAY) & (excess[order - 1] > 0)]]
        return worst


def timelines_of(reviews: Reviews, arrivals: Arrivals) -> dict[str, Timeline]:
    """Build a timeline for each platform, in which other platforms' reviews have no date."""
    has_stars, day = ~np.isnan(reviews.stars), reviews.day
    # Unrated reviews are compared only with each other: their writers often have not watched.
    # Trained-on reviews get no grade by words, since the model reads them better than new ones.
    grades = {
        "stars": np.where(has_stars, reviews.rating, UNKNOWN),
        "labels": np.where(has_stars, UNKNOWN, reviews.rating),
        "words": np.where(has_stars | reviews.trained_on, UNKNOWN, reviews.verdict),
    }
    by_rating = is_by_rating(reviews.listing)
    # Files that merely leave out the middling reviews do so on every day alike.
    bad, middling, good = np.bincount(reviews.rating, minlength=UNKNOWN)[:UNKNOWN].tolist()
    if not (middling or are_one_size([bad, good])):
        by_rating &= arrivals.is_listed
    ways = [by_rating, arrivals.is_long, arrivals.is_from_newest]
    listing = np.select(ways, [CHOSEN_BY_RATING, LONG, NEWEST], UNSTATED)
    # Only Douban's popular listing brings old comments to light. A late file is just late.
    is_popular = (reviews.listing == "all") & (listing == UNSTATED)
    is_late = surfaced_late(np.where(is_popular, day, np.datetime64("NaT")), arrivals.collected)
    whole = Timeline(day, listing, grades, reviews.repeat, is_late)
    return {
        name: replace(whole, written=np.where(reviews.platform == name, day, np.datetime64("NaT")))
        for name in dict.fromkeys(reviews.platform)
    }


def surfaced_late(written: Times, collected: Times) -> Flags:
    """Flag the reviews that were collected only after a later day's reviews had been."""
    late = np.zeros(len(written), bool)
    dated = np.flatnonzero(~np.isnat(written))
    days, day_of = np.unique(written[dated], return_inverse=True)
    times = collected[dated].astype(np.int64)
    reached = np.full(len(days) + 1, np.iinfo(np.int64).max)
    np.minimum.at(reached, day_of, times)
    passed = np.minimum.accumulate(reached[::-1])[::-1][1:]
    late[dated] = times > np.maximum(reached[:-1], passed)[day_of]
    return late


class Day:
    """One day of a film, with the weeks before it."""

    def __init__(self, timeline: Timeline, date: np.datetime64) -> None:
        self.timeline = timeline
        self.date = date
        # NaT becomes the lowest integer, so it is left out along with future days.
        ages = (date - timeline.written).astype(np.int64)
        self.age = np.where((ages >= 0) & (ages <= OLDEST), ages, -1)
        if date >= timeline.first_rated_day:
            # Talk from before the release is no baseline for those who have seen the film.
            is_unrated = timeline.grades["stars"] == UNKNOWN
            self.age[is_unrated & (timeline.written < timeline.first_rated_day)] = -1
        self.written = int(np.sum(self.age == 0))

    def count(self, rows: Flags | Integers) -> Integers:
        """Count these reviews by their age in days, where 0 is this day."""
        ages = self.age[rows]
        return np.bincount(ages[ages >= 0], minlength=_AGES)

    def share(self, rows: Integers, among: Flags) -> DailyShare:
        return DailyShare(self.count(rows[among[rows]]), self.count(among))

    def rows(self, ages: range, flags: Flags) -> Integers:
        return np.flatnonzero(flags & (self.age >= ages.start) & (self.age < ages.stop))

    @cached_property
    def shares(self) -> dict[str, tuple[DailyShare, DailyShare]]:
        """The good and the bad share, by each basis."""
        shares = {}
        for basis, grades in self.timeline.grades.items():
            known = self.comparable & (grades != UNKNOWN)
            good, bad = (self.share(np.flatnonzero(grades == own), known) for own in (GOOD, BAD))
            shares[basis] = good, bad
        return shares

    @cached_property
    def sampled_alike(self) -> Flags:
        """Flag the reviews from this day's main listing, since others have another rating mix."""
        listing = self.timeline.listing
        today = listing[(self.age == 0) & (listing != CHOSEN_BY_RATING)]
        commonest = np.bincount(today, minlength=1).argmax()
        alike: Flags = (self.age >= 0) & (listing == commonest)
        return alike

    @cached_property
    def distinct(self) -> Flags:
        """Flag the reviews that were sampled alike, with each pasted text only once a day."""
        distinct, group = self.sampled_alike.copy(), self.timeline.repeat
        pasted = np.flatnonzero(distinct & (group >= 0))
        _, firsts = np.unique(group[pasted] * _AGES + self.age[pasted], return_index=True)
        distinct[np.delete(pasted, firsts)] = False
        return distinct

    @cached_property
    def comparable(self) -> Flags:
        """Flag the distinct reviews, but not the late ones of a day that has enough without them.

        Late ones surfaced because they were upvoted, and the newest day has none yet.
        """
        late = self.timeline.is_late
        is_full = self.count(self.distinct & ~late) >= FEWEST_ON_A_DAY
        comparable: Flags = self.distinct & ~(late & is_full[self.age])
        return comparable
