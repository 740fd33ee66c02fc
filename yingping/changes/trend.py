"""Cuts a film's latest periods into stretches where opinion moved, and finds what moved with it."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from yingping.changes.news import PointMove, Stretch, Trend
from yingping.core.arrays import Flags
from yingping.summary.ratings import leading_grades
from yingping.summary.shares import balance, lead, shares_of, standing, wilson
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Period, Platform, Shares

# This many periods of each unit fit across a page.
_PERIODS = {"day": 9, "week": 9, "month": 7, "year": 9}
_ENOUGH_COVERED = 0.8
# Among thousands of reviews, even a move that nobody would notice is beyond chance.
_LEAST_MOVE, _LEAST_MOVE_OF_A_POINT = 0.1, 0.02
_POINTS_A_SIDE = 2


class _Rated(NamedTuple):
    place: int
    period: Period
    shares: Shares


class _Span(NamedTuple):
    rated: list[_Rated]
    holds: Flags
    """Whether each of the film's reviews is in the span."""
    shares: Shares


def find_trend(summary: FilmSummary, part: Platform, newest: date) -> Trend:
    """`newest` is the day on which the film is judged. Later dates are taken for mistakes."""
    # The day on which a film is judged may be the one before its last.
    end = newest + timedelta(days=2)
    rated = _shown_periods(summary, part["platform"], end)
    trend = Trend([each.place for each in rated])
    if not (spans := _cut(summary, part, rated, end)):
        return trend
    directions = [_direction(*spans)]
    # The later span may hide a move back, such as a collapse after a rise.
    later = _cut(summary, part, spans[1].rated, end)
    if later and _direction(*later) != directions[0]:
        spans[1:] = later
        directions.append(-directions[0])
    days = [summary.reviews.day[each.holds] for each in spans]
    # Of a rise and a fall, the fall is what a reader must explain.
    at = directions.index(direction := min(directions))
    gaining, losing = ("praise", "blame")[::direction]
    return replace(
        trend,
        stretches=[
            Stretch(own.min().item(), own.max().item(), dict(span.shares))
            for own, span in zip(days, spans, strict=True)
        ],
        directions=directions,
        said_more=_most_moved(summary, gaining, spans[at : at + 2], 1),
        said_less=_most_moved(summary, losing, spans[at : at + 2], -1),
    )


def _cut(summary: FilmSummary, part: Platform, rated: list[_Rated], end: date) -> list[_Span]:
    """Cut these periods in two where they differ most, if they clearly do."""
    if len(rated) < 2:
        return []
    reviews, platform, at = summary.reviews, part["platform"], _best_cut(rated)
    grades, spans = leading_grades(reviews, part), []
    # The later span runs on to the newest day, however few reviews its last periods have.
    edges = rated[0].period.first, rated[at].period.first, end
    for own, (first, after) in zip((rated[:at], rated[at:]), pairwise(edges), strict=True):
        holds = (reviews.day >= np.datetime64(first)) & (reviews.day < np.datetime64(after))
        holds &= reviews.is_counted & ((reviews.platform == platform) | (not platform))
        if grades is not None and (shares := shares_of(grades, reviews.weight * holds)):
            spans.append(_Span(own, holds, shares))
    return spans if _direction(*spans) else []


def _most_moved(summary: FilmSummary, side: str, pair: list[_Span], growth: int) -> list[PointMove]:
    """Find the side's points whose unweighted shares of the reviews clearly grew, or shrank."""
    moves, sizes = [], [int(each.holds.sum()) for each in pair]
    for point in summary.points(side):
        made = summary.mentions.of_topic(point.topic).review
        rows = [made[each.holds[made]].tolist() for each in pair]
        before, after = (wilson(len(own) / n, n) for own, n in zip(rows, sizes, strict=True))
        if lead(after, before) == growth and abs(after[0] - before[0]) >= _LEAST_MOVE_OF_A_POINT:
            moves.append(PointMove(point.topic, [before[0], after[0]], rows))
    moves.sort(key=lambda each: growth * (each.shares[0] - each.shares[1]))
    return moves[:_POINTS_A_SIDE]


def _direction(earlier: _Span, later: _Span) -> int:
    way = standing(later.shares, earlier.shares)
    return way * (way * (balance(later.shares) - balance(earlier.shares)) >= _LEAST_MOVE)


def _best_cut(rated: list[_Rated]) -> int:
    """Find the later span's first period, by the standardised cumulative sum (CUSUM)."""
    sizes, balances = np.array([(shares["reviews"], balance(shares)) for *_, shares in rated]).T
    earlier = sizes.cumsum()[:-1]
    sums = (sizes * (balances - np.average(balances, weights=sizes))).cumsum()[:-1]
    return 1 + int(np.argmax(sums**2 / (earlier * (sizes.sum() - earlier))))


def _shown_periods(summary: FilmSummary, platform: str, end: date) -> list[_Rated]:
    """Choose the latest periods, in the finest unit that covers nearly as many reviews as any."""
    rated = [
        _Rated(at, each, each.shares)
        for at, each in enumerate(summary.periods)
        if (each.platform or "") == platform and each.first < end
        if each.shares and each.shares["reviews"] >= FEW_REVIEWS
    ]
    units = [[r for r in rated if r.period.unit == unit][-most:] for unit, most in _PERIODS.items()]
    sizes = [sum(each.period.reviews for each in own) * (len(own) > 1) for own in units]
    enough = max(_ENOUGH_COVERED * max(sizes), 1)
    return next((own for own, size in zip(units, sizes, strict=True) if size >= enough), [])
