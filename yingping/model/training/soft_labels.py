"""Labels that come from a teacher or from written examples, and not from a reviewer's stars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers, Ragged, bounds_of, sigmoid
from yingping.core.sides import BLAME, MIDDLING, NO_SIDE, PRAISE, SIDES
from yingping.text.clauses import Clauses

_MIDDLING_STARS = np.array([0.02, 0.16, 0.62, 0.18, 0.02], np.float32)
# A sentence can praise in a review of any rating, so none is taught as certain.
_LEAST_CHANCE = 0.02


@dataclass(frozen=True)
class ClauseLabels(Ragged):
    sides: Floats
    """[clause, SIDES]: the weight on each. A text has a row for all its clauses or for none."""


@dataclass(frozen=True)
class SoftLabels:
    """A row for each text, of weights that are zero where nothing is known."""

    verdicts: Floats
    """[text, (blame, praise)]"""
    ratings: Floats
    """[text, one to five stars]"""
    clauses: ClauseLabels

    @classmethod
    def none(cls, count: int) -> "SoftLabels":
        clauses = ClauseLabels(np.zeros(count + 1, int), np.zeros((0, len(SIDES)), np.float32))
        return cls(np.zeros((count, 2), np.float32), np.zeros((count, 5), np.float32), clauses)

    @classmethod
    def of_scores(cls, scores: Floats, clauses: ClauseLabels) -> "SoftLabels":
        """From a teacher's [text, 5] star scores, which are NaN for texts that it did not read."""
        known = ~np.isnan(scores[:, :1])
        scores = np.nan_to_num(scores)
        ratings = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        praise = sigmoid(np.logaddexp(*scores[:, 3:].T) - np.logaddexp(*scores[:, :2].T))
        return cls(np.column_stack([1 - praise, praise]) * known, ratings * known, clauses)

    @classmethod
    def of_sides(cls, texts: Sequence[str], sides: Floats) -> "SoftLabels":
        """From the [text, SIDES] chances of whole short texts."""
        even = (sides[:, MIDDLING] + sides[:, NO_SIDE]) / 2
        verdicts = (sides[:, [BLAME, PRAISE]] + even[:, None]).clip(
            _LEAST_CHANCE, 1 - _LEAST_CHANCE
        )
        counts = Clauses.of(texts).lengths
        # In a sentence of several clauses that takes a side, it is not known which of them does.
        counts = counts * ((counts == 1) | (sides[:, NO_SIDE] == 1))
        clauses = ClauseLabels(bounds_of(counts), np.repeat(sides, counts, axis=0))
        return cls(verdicts, sides[:, [MIDDLING]] * _MIDDLING_STARS, clauses)

    @property
    def is_known(self) -> Flags:
        return np.asarray(self.verdicts.any(axis=1))

    def take(self, rows: Integers | Flags) -> "SoftLabels":
        return SoftLabels(self.verdicts[rows], self.ratings[rows], self.clauses.take(rows))

    def joined(self, other: "SoftLabels") -> "SoftLabels":
        return SoftLabels(
            np.concatenate([self.verdicts, other.verdicts]),
            np.concatenate([self.ratings, other.ratings]),
            ClauseLabels.join([self.clauses, other.clauses]),
        )
