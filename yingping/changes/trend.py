"""Cuts a film's latest periods into stretches where opinion moved, and finds what moved with it."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple, cast

import numpy as np

from yingping.changes.news import PointMove, Stretch, Trend
from yingping.core.arrays import Floats, Integers, bounds_of
from yingping.core.sides import UNKNOWN
from yingping.summary.ratings import leading_grades
from yingping.summary.shares import balance, lead, shares_of, standing, wilson
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Period, Platform, Shares, Times

# The trend reaches this many periods back, and this many columns fit across a page.
_PERIODS, _COLUMNS = {"day": 9, "week": 9, "month": 7, "year": 9}, 9
_ENOUGH_COVERED = 0.8
# Among thousands of reviews, even a move that nobody would notice is beyond chance.
_LEAST_MOVE, _LEAST_MOVE_OF_A_POINT = 0.1, 0.02
_POINTS_A_SIDE, _LEAST_IF_EARLY = 2, 0.1
# The best of many days is taken, so chance has to be ruled out widely.
_LEAST_Z = 3.2


class _Span(NamedTuple):
    rows: Integers
    """Its counted reviews, the oldest first."""
    shares: Shares


def find_trend(summary: FilmSummary, part: Platform, newest: date) -> Trend:
    """`newest` is the day on which the film is judged. Later dates are taken for mistakes."""
    # The day on which a film is judged may be the one before its last.
    end, reviews, platform = newest + timedelta(days=2), summary.reviews, part["platform"]
    periods, grades = _latest_periods(summary, platform, end), leading_grades(reviews, part)
    if not periods or grades is None:
        return Trend()
    days, starts = reviews.day, np.array([each.first for each in periods], "datetime64[D]")
    is_own = reviews.is_counted & ((reviews.platform == platform) | (not platform))
    is_own &= (days >= starts[0]) & (days < np.datetime64(end))
    # The trend must not seem to cover newer days on which no review has a grade.
    rows = np.flatnonzero(is_own & (days <= days[is_own & (grades != UNKNOWN)].max()))
    rows = rows[np.argsort(days[rows], kind="stable")]
    spans = _moves(partial(_cut, days, grades, reviews.weight), rows)

    def stretch(own: Integers) -> Stretch:
        shares = cast(Shares, shares_of(grades[own], reviews.weight[own]))
        return Stretch(days[own[0]].item(), days[own[-1]].item(), dict(shares))

    edges = _edges(grades[rows], spans, np.searchsorted(days[rows], starts))
    columns = list(map(stretch, np.split(rows, edges)))
    if not (directions := [_direction(*pair) for pair in pairwise(spans)]):
        return Trend(columns)
    # Of a rise and a fall, the fall is what a reader must explain.
    at = directions.index(direction := min(directions))
    gaining, losing = ("praise", "blame")[::direction]
    return Trend(
        columns,
        [stretch(each.rows) for each in spans],
        directions,
        said_more=_most_moved(summary, gaining, spans[at : at + 2], 1),
        said_less=_most_moved(summary, losing, spans[at : at + 2], -1),
    )


def _moves(cut: Callable[[Integers], list[_Span]], rows: Integers) -> list[_Span]:
    """Give no span if opinion is steady, two if it moved, and three if it also moved back."""
    if not (spans := cut(rows)):
        return []
    # A short blip long ago must not make a fall into "rose and fell". A recent one is news.
    earlier = [own for own in cut(spans[0].rows) if len(own.rows) >= _LEAST_IF_EARLY * len(rows)]
    for finer in ([spans[0], *cut(spans[1].rows)], [*earlier, spans[1]]):
        if len(finer) == 3 and _direction(*finer[:2]) * _direction(*finer[1:]) < 0:
            return finer
    return spans


def _edges(grades: Integers, spans: list[_Span], starts: Integers) -> list[int]:
    """Part the table where the spans part, and at each start of a period that leaves enough."""
    edges = {0, len(grades), *accumulate(len(each.rows) for each in spans)}
    before = bounds_of(grades != UNKNOWN)
    for start in starts[::-1].tolist():
        if len(edges) <= _COLUMNS and abs(before[[*edges]] - before[start]).min() >= FEW_REVIEWS:
            edges.add(start)
    return sorted(edges)[1:-1]


def _cut(days: Times, grades: Integers, weights: Floats, rows: Integers) -> list[_Span]:
    """Cut these reviews in two at the day where they differ most, if they clearly do.

    That is the day with the greatest standardised cumulative sum (CUSUM) of the grades.
    """
    is_graded = grades[rows] != UNKNOWN
    weight, before = weights[rows] * is_graded, is_graded.cumsum()
    is_allowed = np.minimum(before, before[-1] - before) >= FEW_REVIEWS
    [lasts] = np.nonzero(is_allowed[:-1] & (days[rows[:-1]] < days[rows[1:]]))
    if not len(lasts):
        return []
    gaps = weight * (grades[rows] - np.average(grades[rows], weights=weight))
    earlier = weight.cumsum()[lasts] / weight.sum()
    squares = gaps.cumsum()[lasts] ** 2 / (earlier * (1 - earlier))
    if squares.max() <= _LEAST_Z**2 * (gaps @ gaps):
        return []
    parts = np.split(rows, [lasts[squares.argmax()] + 1])
    spans = [_Span(own, cast(Shares, shares_of(grades[own], weights[own]))) for own in parts]
    return spans if _direction(*spans) else []


def _most_moved(summary: FilmSummary, side: str, pair: list[_Span], growth: int) -> list[PointMove]:
    """Find the side's points whose unweighted shares of the reviews clearly grew, or shrank."""
    moves, sizes = [], [len(each.rows) for each in pair]
    for point in summary.points(side):
        made = summary.mentions.of_topic(point.topic).review
        rows = [made[np.isin(made, each.rows)].tolist() for each in pair]
        before, after = (wilson(len(own) / n, n) for own, n in zip(rows, sizes, strict=True))
        if lead(after, before) == growth and abs(after[0] - before[0]) >= _LEAST_MOVE_OF_A_POINT:
            moves.append(PointMove(point.topic, [before[0], after[0]], rows))
    moves.sort(key=lambda each: growth * (each.shares[0] - each.shares[1]))
    return moves[:_POINTS_A_SIDE]


def _direction(earlier: _Span, later: _Span) -> int:
    way = standing(later.shares, earlier.shares)
    return way * (way * (balance(later.shares) - balance(earlier.shares)) >= _LEAST_MOVE)


def _latest_periods(summary: FilmSummary, platform: str, end: date) -> list[Period]:
    """Choose the latest periods, in the finest unit that covers nearly as many reviews as any."""
    rated = [
        each
        for each in summary.periods
        if (each.platform or "") == platform and each.first < end
        if each.shares and each.shares["reviews"] >= FEW_REVIEWS
    ]
    units = [[r for r in rated if r.unit == unit][-most:] for unit, most in _PERIODS.items()]
    graded = ([cast(Shares, each.shares)["reviews"] for each in own] for own in units)
    sizes = [sum(own) * (len(own) > 1) for own in graded]
    enough = max(_ENOUGH_COVERED * max(sizes), 1)
    return next((own for own, size in zip(units, sizes, strict=True) if size >= enough), [])
