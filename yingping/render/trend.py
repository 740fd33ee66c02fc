"""How a film's rating has moved from period to period, and which points moved with it."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from yingping.core.arrays import Flags
from yingping.render.sentences import percents
from yingping.render.wording import Figure, Wording, joined, percent
from yingping.summary.ratings import leading_grades
from yingping.summary.shares import lead, shares_of, standing, wilson
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Period, Platform, Shares, Topic

# As many of each unit as fit across a page.
_PERIODS = {"day": 9, "week": 9, "month": 7, "year": 9}
_ENOUGH_COVERED = 0.8
# Among thousands of reviews, even a move that nobody would notice is beyond chance.
_LEAST_MOVE, _LEAST_MOVE_OF_A_POINT = 0.1, 0.02
_POINTS_A_SIDE = 2


class _Rated(NamedTuple):
    period: Period
    shares: Shares


class _Stretch(NamedTuple):
    holds: Flags
    """For each of the film's reviews."""
    shares: Shares


class Trend:
    """The latest periods are cut into an earlier and a later stretch, where these differ most."""

    def __init__(self, summary: FilmSummary, part: Platform) -> None:
        self._summary, self._part = summary, part
        self.rated = rated = _telling_periods(summary, part["platform"])
        self.way = 0
        """1 if the later stretch is clearly better, -1 if it is clearly worse, and else 0."""
        if not rated:
            return
        cut = rated[_best_cut([shares for _, shares in rated])].period.first
        self._stretches = earlier, later = list(self._cut_at(cut))
        way = standing(later.shares, earlier.shares)
        is_large = way * (_balance(later.shares) - _balance(earlier.shares)) >= _LEAST_MOVE
        # A dip that has since been made good is no fall.
        has_lasted = (
            way * (_balance(rated[-1].shares) - _balance(earlier.shares)) >= _LEAST_MOVE / 2
        )
        self.way = way * (is_large and has_lasted)

    def table(self, say: Wording) -> list[list[str]]:
        rated, unit = self.rated, self.rated[0].period.unit
        shown = {"year": slice(4), "month": slice(7)}.get(unit, slice(5, None))
        return [
            [say(f"by_{unit}"), *(str(period.first)[shown] for period, _ in rated)],
            [say("reviews"), *(f"{shares['reviews']:,}" for _, shares in rated)],
            [say("good"), *(percent(shares["good"][0]) for _, shares in rated)],
            [say("bad"), *(percent(shares["bad"][0]) for _, shares in rated)],
        ]

    def sentences(self, say: Wording) -> Iterator[str]:
        if not self.way:
            yield say("trend_steady")
            return
        before, after = (self._rating_in(each, say) for each in self._stretches)
        yield say("trend_better" if self.way > 0 else "trend_worse", before=before, after=after)
        gaining, losing = ("praise", "blame")[:: self.way]
        moves = {"more": self._moved(gaining, 1, say), "less": self._moved(losing, -1, say)}
        said = [
            say(f"said_{key}", points=joined(own, say("comma")))
            for key, own in moves.items()
            if own
        ]
        yield joined(said, say("between_sentences")) or say("said_alike")

    def _cut_at(self, cut: date) -> Iterator[_Stretch]:
        reviews, platform = self._summary.reviews, self._part["platform"]
        first, last, day = self.rated[0].period.first, self.rated[-1].period.last, reviews.day
        is_read = (day >= np.datetime64(first)) & (day <= np.datetime64(last)) & reviews.is_counted
        is_read &= (reviews.platform == platform) | (not platform)
        grades = leading_grades(reviews, self._part)
        for holds in (is_read & (day < np.datetime64(cut)), is_read & (day >= np.datetime64(cut))):
            if grades is not None and (shares := shares_of(grades, reviews.weight * holds)):
                yield _Stretch(holds, shares)

    def _rating_in(self, stretch: _Stretch, say: Wording) -> str:
        part, days = self._part, self._summary.reviews.day[stretch.holds]
        by = "stars" if part["basis"] == "stars" else "verdict"
        first, last = str(days.min()), str(days.max())
        within = {"from": first, "to": last}
        count = Figure(
            stretch.shares["reviews"], platform=part["platform"], **within, **{by: "rated"}
        )
        when = say("on_day" if first == last else "in_days", first=first, last=last)
        shares = percents(stretch.shares, part, by, **within)
        return say("period_shares", when=when, count=count, **shares)

    def _moved(self, side: str, way: int, say: Wording) -> list[str]:
        """The points of a side whose shares of the reviews clearly grew, or shrank, the most."""
        moves = []
        for point in self._summary.points(side):
            (before, earlier), (after, later) = (self._making(point, s) for s in self._stretches)
            size = abs(after[0] - before[0])
            if lead(after, before) == way and size >= _LEAST_MOVE_OF_A_POINT:
                moves.append(
                    (size, say("point_moved", point=point.name, before=earlier, after=later))
                )
        return [said for _, said in sorted(moves, reverse=True)[:_POINTS_A_SIDE]]

    def _making(self, point: Topic, stretch: _Stretch) -> tuple[list[float], Figure]:
        """The unweighted share of a stretch that makes a point, and its figure."""
        rows, size = self._summary.mentions.of_topic(point.topic).review, int(stretch.holds.sum())
        rows = rows[stretch.holds[rows]]
        return wilson(len(rows) / size, size), Figure(percent(len(rows) / size), rows=rows)


def _balance(shares: Shares) -> float:
    return shares["good"][0] - shares["bad"][0]


def _best_cut(periods: list[Shares]) -> int:
    """The place of the later stretch's first period, by the standardised cumulative sum."""
    sizes = np.array([each["reviews"] for each in periods])
    balances, earlier = np.array([*map(_balance, periods)]), sizes.cumsum()[:-1]
    sums = (sizes * (balances - np.average(balances, weights=sizes))).cumsum()[:-1]
    return 1 + int(np.argmax(sums**2 / (earlier * (sizes.sum() - earlier))))


def _rated(summary: FilmSummary, unit: str, platform: str) -> list[_Rated]:
    """The periods whose shares rest on enough reviews to be quoted."""
    own = (each for each in summary.periods if (each.unit, each.platform or "") == (unit, platform))
    rated = (_Rated(each, each.shares) for each in own if each.shares)
    return [each for each in rated if each.shares["reviews"] >= FEW_REVIEWS]


def _telling_periods(summary: FilmSummary, platform: str) -> list[_Rated]:
    """The latest few periods, in the finest unit that covers nearly as many reviews as any."""
    units = [_rated(summary, unit, platform)[-most:] for unit, most in _PERIODS.items()]
    sizes = [sum(period.reviews for period, _ in own) * (len(own) > 1) for own in units]
    enough = max(_ENOUGH_COVERED * max(sizes), 1)
    return next((own for own, size in zip(units, sizes, strict=True) if size >= enough), [])
