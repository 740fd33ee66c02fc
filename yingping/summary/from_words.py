"""Good, middling and bad from words alone, allowing for how the model errs from film to film.

A film's mean verdict is taken to be a linear function of its true shares, plus an error of the
film's own and the noise of sampling. Words say little of the middling share, so most of that comes
from a prior: films that divide people have many three-star reviews, and others have few.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from yingping.columns import Floats, Integers
from yingping.summary.fitted import fitted
from yingping.summary.reviews import Reviews
from yingping.summary.shares import GRADES, UNRATED, Share, Shares, effective_size, grades_of

_STEPS = 100
# With recall + specificity - 1 below this, verdicts say too little of the true shares.
_LEAST_SKILL = 0.3
# Where few trained-on reviews have ratings, the usual means stand in as this many of a grade.
_STAND_INS = 10


@dataclass(frozen=True)
class ErrorProfile:
    """How a model reads reviews of each grade."""

    reads_stars: bool
    """Whether a verdict is the chances of good and of bad, or only whether it is positive."""
    means: Floats
    """[grade, number]: the mean verdict on a film that has only this grade."""
    review_covariance: Floats
    film_covariance: Floats

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "ErrorProfile":
        """From a model's record. The bundled one's was measured on many films."""
        scores, measured = record["validation"], fitted()["shares"]
        if scores == measured["validation"]:
            names = ("means", "review_covariance", "film_covariance")
            return cls(True, *(np.array(measured[name]) for name in names))
        return cls.of_scores(scores)

    @classmethod
    def of_scores(cls, scores: Mapping[str, Any]) -> "ErrorProfile":
        """The bundled model's profile, scaled to another's recall and specificity."""
        usual, recall, specificity = fitted()["any_model"], scores["recall"], scores["specificity"]
        means = 1 - specificity + (recall + specificity - 1) * np.array(usual["places"])
        # The two rates are estimates too, and a perfect score on a few reviews is not sure.
        error = ((2 - recall - specificity) / 2 * scores["n"] + 2) / (scores["n"] + 4)
        variance = usual["film_variance"] + 2 * error * (1 - error) / (scores["n"] + 4)
        return cls(False, means.clip(0, 1)[:, None], np.array([[0.2]]), np.array([[variance]]))

    @property
    def is_informative(self) -> bool:
        return bool(self.means[0, 0] - self.means[2, 0] >= _LEAST_SKILL)

    def verdicts(self, reviews: Reviews, rows: Integers) -> Floats:
        if self.reads_stars:
            return reviews.p_grades[rows][:, ::2]
        return (reviews.p_positive[rows, None] > 0.5).astype(float)

    def on_trained(self, reviews: Reviews, rows: Integers) -> Floats:
        """`means`, as measured on the rated ones among `rows` that the model trained on."""
        rows = rows[reviews.trained_on[rows] & (grades_of(reviews.stars[rows]) != UNRATED)]
        is_of_grade = np.eye(len(GRADES))[grades_of(reviews.stars[rows])]
        sums = is_of_grade.T @ self.verdicts(reviews, rows) + _STAND_INS * self.means
        means: Floats = sums / (is_of_grade.sum(axis=0)[:, None] + _STAND_INS)
        return means

    def mixed(self, means: Floats, part: float) -> "ErrorProfile":
        return replace(self, means=(1 - part) * self.means + part * means)

    def shares(self, verdicts: Floats, weights: Floats) -> Shares | None:
        """Each share's posterior mean, and its central 95% interval."""
        if not weights.sum() or not self.is_informative:
            return None
        steps, grid, log_prior = _grid()
        size = effective_size(weights)
        misses = grid @ self.means - weights @ verdicts / weights.sum()
        precision = np.linalg.inv(self.film_covariance + self.review_covariance / size)
        log_mass = log_prior - ((misses @ precision) * misses).sum(axis=1) / 2
        mass = np.exp(log_mass - log_mass.max())
        mass /= mass.sum()
        good, middling, bad = (_share(np.bincount(own, mass, _STEPS + 1)) for own in steps.T)
        return Shares(good, middling, bad, len(weights), size)


def log_prior(shares: Floats, numbers: Mapping[str, float]) -> Floats:
    """The log density of films' shares: normal in good against bad, and in middling given that."""
    good, middling, bad = shares.T
    lean = np.log(good / bad)
    usual = numbers["middling"] - numbers["fall"] * np.hypot(1, lean)
    miss = (np.log(middling / (1 - middling)) - usual) / numbers["middling_spread"]
    density: Floats = -((lean / numbers["lean_spread"]) ** 2 + miss**2) / 2
    return density - np.log(shares).sum(axis=1)


def _share(mass: Floats) -> Share:
    value = float(mass @ np.arange(_STEPS + 1) / _STEPS)
    low, high = np.searchsorted(mass.cumsum(), [0.025, 0.975]).tolist()
    return Share(
        value, min(max(low - 0.5, 0) / _STEPS, value), max(min(high + 0.5, _STEPS) / _STEPS, value)
    )


@cache
def _grid() -> tuple[Integers, Floats, Floats]:
    """Every way to divide a hundred among three: as counts, as shares, and its log prior."""
    good, not_bad = np.triu_indices(_STEPS + 1)
    steps = np.column_stack([good, not_bad - good, _STEPS - not_bad])
    return steps, steps / _STEPS, log_prior((steps + 0.5) / (_STEPS + 1.5), fitted()["prior"])
