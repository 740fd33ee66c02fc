"""Aspects, themes and people that are newly blamed, more spoken of, or differently judged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from yingping.changes.daily import DailyShare, Shift, upper_tail
from yingping.changes.findings import FEWEST_CASES, RISE_LEVEL, sharp_rise
from yingping.changes.timeline import Day
from yingping.core.arrays import Integers
from yingping.core.sides import BLAME, PRAISE
from yingping.summary.tables import Mentions, Topic

# Both significance levels are family-wise. Moves raise no alert, so they need less proof.
_COMPLAINT_LEVEL = 0.01
_MOVE_LEVEL = 0.05
_MOST_LISTED = 3
_FEWEST_COMPLAINTS_BEFORE = 10


@dataclass(frozen=True)
class Move:
    topic: Topic
    shift: Shift
    rows: Integers
    """The day's reviews that it rests on."""


class TopicsOfDay:
    def __init__(self, day: Day, topics: Sequence[Topic], mentions: Mentions) -> None:
        self._day, self._topics = day, topics
        self._mentions = mentions[day.comparable[mentions.review]]
        self._totals = day.count(day.comparable)

    def complaints(self) -> list[Move]:
        """Find the topics that are blamed at least twice as often as before."""
        blamed = [self._rows(topic, BLAME) for topic in self._topics]
        complaining = self._day.count(np.unique(np.concatenate([np.zeros(0, int), *blamed])))
        # A topic with hardly any blame cannot raise an alert, so the Bonferroni count omits it.
        level = _COMPLAINT_LEVEL / max(sum(len(rows) >= FEWEST_CASES for rows in blamed), 1)
        moves = []
        for topic, rows in zip(self._topics, blamed, strict=True):
            share = DailyShare(self._day.count(rows), self._totals)
            shift = sharp_rise(share, level)
            if shift and _outgrew_the_rest(shift, complaining):
                moves.append(self._move(topic, shift, rows))
        return _distinct(moves)

    def risen(self) -> list[Move]:
        """Find the topics that are mentioned at least 1.5 times as often as before."""
        moves = []
        for topic in self._topics:
            rows = self._rows(topic)
            share = DailyShare(self._day.count(rows), self._totals)
            shift = share.shift() if share.counts[0] >= FEWEST_CASES else None
            if shift and self._is_sure(shift.p_higher) and shift.share >= 1.5 * shift.share_before:
                moves.append(self._move(topic, shift, rows))
        return _distinct(moves)

    def turned(self) -> list[Move]:
        """Find the topics whose balance of praise and blame has changed."""
        moves = []
        for topic in self._topics:
            praise, blame = self._rows(topic, PRAISE), self._rows(topic, BLAME)
            sided = np.concatenate([praise, blame])
            shift = DailyShare(self._day.count(blame), self._day.count(sided)).shift()
            if shift and self._is_sure(2 * shift.p_value):
                moves.append(self._move(topic, shift, sided))
        return _distinct(moves)

    def _is_sure(self, p_value: float) -> bool:
        return p_value < _MOVE_LEVEL / len(self._topics)

    def _rows(self, topic: Topic, side: int | None = None) -> Integers:
        """The comparable reviews that mention a topic, on one side or on any."""
        own = self._mentions.of_topic(topic.topic)
        return own.review[own.is_first_of_review if side is None else own.side == side]

    def _move(self, topic: Topic, shift: Shift, rows: Integers) -> Move:
        return Move(topic, shift, np.unique(rows[self._day.age[rows] == 0]))


def _outgrew_the_rest(shift: Shift, complaining: Integers) -> bool:
    """Say whether a complaint grew faster than complaints overall, which all grow in a fall."""
    today, before = int(complaining[0]), int(complaining[1 : 1 + shift.days_before].sum())
    if before < _FEWEST_COMPLAINTS_BEFORE:
        return not shift.count_before
    usual = (shift.count_before + 0.5) / (before + 1)
    return upper_tail(shift.count, today, usual, before + 1) < RISE_LEVEL


def _distinct(moves: Iterable[Move]) -> list[Move]:
    """Keep the most significant few moves, skipping those that mostly repeat another's reviews."""
    kept: list[Move] = []
    for move in sorted(moves, key=lambda move: move.shift.p_value):
        if all(np.isin(move.rows, other.rows).mean() < 0.6 for other in kept):
            kept.append(move)
    return kept[:_MOST_LISTED]
