"""How a film's rating has moved from period to period, and which points moved with it."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from yingping.core.arrays import Flags
from yingping.render.sentences import percents
from yingping.render.wording import Figure, Wording, joined, percent
from yingping.summary.ratings import leading_grades
from yingping.summary.shares import balance, lead, shares_of, standing, wilson
from yingping.summary.tables import (
    FEW_REVIEWS,
    FilmSummary,
    Period,
    Platform,
    Shares,
    Topic,
    is_weighted,
)

# This many periods of each unit fit across a page.
_PERIODS = {"day": 9, "week": 9, "month": 7, "year": 9}
_ENOUGH_COVERED = 0.8
# Among thousands of reviews, even a move that nobody would notice is beyond chance.
_LEAST_MOVE, _LEAST_MOVE_OF_A_POINT = 0.1, 0.02
_POINTS_A_SIDE = 2


class _Rated(NamedTuple):
    period: Period
    shares: Shares


class _Stretch(NamedTuple):
    rated: list[_Rated]
    holds: Flags
    """Whether each of the film's reviews is in the stretch."""
    shares: Shares


class Trend:
    """The latest periods, cut into stretches where opinion clearly moved."""

    def __init__(self, summary: FilmSummary, part: Platform, newest: date | None) -> None:
        """`newest` is the day on which the film is judged. Later dates are taken for mistakes."""
        self._summary, self._part = summary, part
        # The day on which a film is judged may be the one before its last.
        self._end = newest + timedelta(days=2) if newest else date.min
        self.rated = _shown_periods(summary, part["platform"], self._end)
        self._stretches = stretches = self._cut(self.rated)
        self._ways = ways = [_direction(*stretches)] if stretches else []
        # The later stretch may hide a move back, such as a collapse after a rise.
        if stretches and (later := self._cut(stretches[1].rated)) and _direction(*later) != ways[0]:
            stretches[1:] = later
            ways.append(-ways[0])
        self.course = "_".join("better" if way > 0 else "worse" for way in ways)
        """The course is like `worse`, or `better_worse` for a rise and a fall, or "" if steady."""

    def table(self, say: Wording) -> list[list[str]]:
        rated, unit = self.rated, self.rated[0].period.unit
        shown = {"year": slice(4), "month": slice(7)}.get(unit, slice(5, None))
        years = dict.fromkeys(str(rated[at].period.first.year) for at in (0, -1))
        heading = say(f"by_{unit}")
        if unit in ("day", "week"):
            heading = say("unit_in", unit=heading, years="–".join(years))
        return [
            [heading, *(str(period.first)[shown] for period, _ in rated)],
            [say("reviews"), *(f"{shares['reviews']:,}" for _, shares in rated)],
            [say("good"), *(percent(shares["good"][0]) for _, shares in rated)],
            [say("bad"), *(percent(shares["bad"][0]) for _, shares in rated)],
        ]

    def sentences(self, say: Wording) -> Iterator[str]:
        if is_weighted(self._part):
            yield say("trend_weighted")
        if not self.course:
            yield say("trend_steady", first=self.rated[0].period.first)
            return
        ratings = joined((self._rating_in(each, say) for each in self._stretches), say("then"))
        yield say("trend_moved", course=say(f"course_{self.course}"), stretches=ratings)
        # Of a rise and a fall, the fall is what a reader must explain.
        at = self._ways.index(way := min(self._ways))
        yield self._why(self._stretches[at : at + 2], way, say)

    def _cut(self, rated: list[_Rated]) -> list[_Stretch]:
        """Cut these periods in two where they differ most, if they clearly do."""
        if len(rated) < 2:
            return []
        reviews, platform, at = self._summary.reviews, self._part["platform"], _best_cut(rated)
        grades, stretches = leading_grades(reviews, self._part), []
        # The later stretch runs on to the newest day, however few reviews its last periods have.
        edges = rated[0].period.first, rated[at].period.first, self._end
        for own, (first, end) in zip((rated[:at], rated[at:]), pairwise(edges), strict=True):
            holds = (reviews.day >= np.datetime64(first)) & (reviews.day < np.datetime64(end))
            holds &= reviews.is_counted & ((reviews.platform == platform) | (not platform))
            if grades is not None and (shares := shares_of(grades, reviews.weight * holds)):
                stretches.append(_Stretch(own, holds, shares))
        return stretches if _direction(*stretches) else []

    def _rating_in(self, stretch: _Stretch, say: Wording) -> str:
        part, days = self._part, self._summary.reviews.day[stretch.holds]
        by = "stars" if part["basis"] == "stars" else "verdict"
        first, last = str(days.min()), str(days.max())
        within = {"from": first, "to": last}
        size, key = stretch.shares["reviews"], "weighted" if is_weighted(part) else "shares"
        count = Figure(size, platform=part["platform"], **within, **{by: "rated"})
        when = say("on_day" if first == last else "in_days", first=first, last=last)
        shares = percents(stretch.shares, part, by, **within)
        return say(f"period_{key}", when=when, count=count, **shares)

    def _why(self, pair: list[_Stretch], way: int, say: Wording) -> str:
        """Name the points whose shares of the reviews most clearly moved with the rating."""
        said = []
        for side, growth in zip(("praise", "blame")[::way], (1, -1), strict=True):
            moves = []
            for point in self._summary.points(side):
                (before, earlier), (after, later) = (self._share_of(point, each) for each in pair)
                size = abs(after[0] - before[0])
                if lead(after, before) == growth and size >= _LEAST_MOVE_OF_A_POINT:
                    moved = say("point_moved", point=point.name, before=earlier, after=later)
                    moves.append((size, moved))
            if most := [moved for _, moved in sorted(moves, reverse=True)[:_POINTS_A_SIDE]]:
                key = "said_more" if growth > 0 else "said_less"
                said.append(say(key, points=joined(most, say("comma"))))
        points = joined(said, say("between_clauses")) or say("said_alike")
        return say("as_it_rose" if way > 0 else "as_it_fell", points=points)

    def _share_of(self, point: Topic, stretch: _Stretch) -> tuple[list[float], Figure]:
        """Give the unweighted share of a stretch's reviews that make a point, and its figure."""
        rows, size = self._summary.mentions.of_topic(point.topic).review, int(stretch.holds.sum())
        rows = rows[stretch.holds[rows]]
        share = wilson(len(rows) / size, size)
        return share, Figure(percent(share[0]), rows=rows, topic=point.topic)


def _direction(earlier: _Stretch, later: _Stretch) -> int:
    way = standing(later.shares, earlier.shares)
    return way * (way * (balance(later.shares) - balance(earlier.shares)) >= _LEAST_MOVE)


def _best_cut(rated: list[_Rated]) -> int:
    """Find the later stretch's first period, by the standardised cumulative sum (CUSUM)."""
    sizes, balances = np.array([(shares["reviews"], balance(shares)) for _, shares in rated]).T
    earlier = sizes.cumsum()[:-1]
    sums = (sizes * (balances - np.average(balances, weights=sizes))).cumsum()[:-1]
    return 1 + int(np.argmax(sums**2 / (earlier * (sizes.sum() - earlier))))


def _shown_periods(summary: FilmSummary, platform: str, end: date) -> list[_Rated]:
    """Choose the latest periods, in the finest unit that covers nearly as many reviews as any."""
    rated = [
        _Rated(each, each.shares)
        for each in summary.periods
        if (each.platform or "") == platform and each.first < end
        if each.shares and each.shares["reviews"] >= FEW_REVIEWS
    ]
    units = [[r for r in rated if r.period.unit == unit][-most:] for unit, most in _PERIODS.items()]
    sizes = [sum(period.reviews for period, _ in own) * (len(own) > 1) for own in units]
    enough = max(_ENOUGH_COVERED * max(sizes), 1)
    return next((own for own, size in zip(units, sizes, strict=True) if size >= enough), [])
