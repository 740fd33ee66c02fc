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
from scipy.special import logit

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.summary.fitted import fitted
from yingping.summary.reviews import Reviews
from yingping.summary.shares import GRADES, UNRATED, Share, Shares, effective_size, grades_of

_STEPS = 100
# With recall + specificity - 1 below this, verdicts say too little of the true shares.
_LEAST_SKILL = 0.3
# Where few trained-on reviews have ratings, the usual means stand in as this many of a grade.
_STAND_INS = 10
# Of 537 films' stars, in log odds: the middling share falls as good or bad comes to dominate.
_MIDDLING_ODDS, _MIDDLING_FALL, _MIDDLING_SPREAD = 0.15, 0.55, 0.55
_LEAN_SPREAD = 3.5
# Of Student's t, for a film's own error.
_DEGREES = 20
# As the least squared distance runs from the first to the second, each number's added error does.
_MISFITS, _DOUBTS = (15, 60), (0, 0.12)


@dataclass(frozen=True)
class ErrorProfile:
    """How a model reads reviews of each grade."""

    is_measured: bool
    """Whether a verdict is all of `detailed_verdicts`, or only whether it is positive."""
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
        return self.is_measured or bool(self.means[0, 0] - self.means[2, 0] >= _LEAST_SKILL)

    def verdicts(self, reviews: Reviews, rows: Integers) -> Floats:
        if self.is_measured:
            lengths = reviews.lengths[rows]
            return detailed_verdicts(reviews.p_positive[rows], reviews.p_stars[rows], lengths)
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
        covariance = self.film_covariance + self.review_covariance / size
        distances = _distances(misses, covariance)
        # Verdicts that fit no shares are unlike any film's, so their finer points are not trusted.
        if self.is_measured and (doubt := np.interp(distances.min(), _MISFITS, _DOUBTS)):
            distances = _distances(misses, covariance + doubt**2 * np.eye(len(covariance)))
        log_mass = log_prior - (_DEGREES + len(covariance)) / 2 * np.log1p(distances / _DEGREES)
        mass = np.exp(log_mass - log_mass.max())
        mass /= mass.sum()
        good, middling, bad = (
            _share(np.bincount(own, mass, _STEPS + 1).astype(float)) for own in steps.T
        )
        return Shares(good, middling, bad, len(weights), size)


def detailed_verdicts(p_positive: Floats, p_stars: Floats, lengths: Integers) -> Floats:
    """[review, (surely good, surely bad, positive, three stars, length)]

    Length tells of the film's own error: where people write little, three stars read as praise.
    """
    odds = logit(p_positive.clip(1e-4, 1 - 1e-4))
    sure = sigmoid(2 * odds - 4), sigmoid(-2 * odds - 4)
    return np.column_stack([*sure, p_positive, p_stars[:, 2], np.log(lengths.clip(10, 140)) / 4])


def _distances(misses: Floats, covariance: Floats) -> Floats:
    """Mahalanobis's, squared."""
    distances: Floats = np.einsum("ij,ij->i", misses @ np.linalg.inv(covariance), misses)
    return distances


def _log_prior(shares: Floats) -> Floats:
    """The density of films' shares: wide in good against bad, and Student's t in middling."""
    good, middling, bad = shares.T
    lean = np.log(good / bad)
    usual = _MIDDLING_ODDS - _MIDDLING_FALL * np.hypot(1, lean)
    miss = (np.log(middling / (1 - middling)) - usual) / _MIDDLING_SPREAD
    density: Floats = -((lean / _LEAN_SPREAD) ** 2) / 2 - 4.5 * np.log1p(miss**2 / 8)
    density -= np.log(shares).sum(axis=1)
    return density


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
    return steps, steps / _STEPS, _log_prior((steps + 0.5) / (_STEPS + 1.5))
