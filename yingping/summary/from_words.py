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

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.sides import SHARED_GRADES, UNKNOWN
from yingping.summary.shares import as_rows, as_shares, effective_size, grades_by_words, shares_of
from yingping.summary.tables import Reviews, Shares

_STEPS = 100
# With recall + specificity - 1 below this, verdicts say too little of the true shares.
_LEAST_SKILL = 0.3
# The means on trained-on reviews are smoothed with this many pseudo-reviews of each grade.
_PSEUDO_COUNT = 10
# These were fitted to 537 films, in log odds: the middling share falls as good or bad dominates.
_MIDDLING_ODDS, _MIDDLING_FALL, _MIDDLING_SPREAD = 0.15, 0.55, 0.55
_LEAN_SPREAD = 3.5
# For a model with no measured profile: where the positive rate of a film of only good, middling
# or bad reviews lies between the model's false and true positive rates, and its variance.
_USUAL_PLACES, _USUAL_FILM_VARIANCE = (1.060568, 0.484382, -0.18492), 0.002847801
# The degrees of freedom of a film's own error, which follows Student's t.
_DEGREES = 20
# A grade may be chosen over one that is at most this many times as likely.
_GREATEST_ODDS, _WEIGHTING_STEPS = 2, 20
# Mean verdicts at these squared distances from any possible film's get this much extra error.
_UNUSUAL_DISTANCES, _ADDED_ERRORS = (15, 60), (0, 0.12)


@dataclass(frozen=True)
class ErrorProfile:
    """How a model reads good, middling and bad reviews."""

    is_measured: bool
    """If true, a verdict is a row of `detailed_verdicts`. Otherwise it is positive or not."""
    means: Floats
    """[grade, number]: the mean verdict on a film that has only this grade."""
    review_covariance: Floats
    film_covariance: Floats

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "ErrorProfile":
        """Read the profile in a model's record, or derive one from recall and specificity."""
        if measured := record.get("errors_by_film"):
            return cls(True, **{name: np.array(numbers) for name, numbers in measured.items()})
        recall, specificity, n = (
            record["validation"][key] for key in ("recall", "specificity", "n")
        )
        means = 1 - specificity + (recall + specificity - 1) * np.array(_USUAL_PLACES)
        # The two rates are estimates too, and a perfect score on a few reviews is not sure.
        error = ((2 - recall - specificity) / 2 * n + 2) / (n + 4)
        variance = _USUAL_FILM_VARIANCE + 2 * error * (1 - error) / (n + 4)
        return cls(False, means.clip(0, 1)[:, None], np.array([[0.2]]), np.array([[variance]]))

    @property
    def is_informative(self) -> bool:
        return self.is_measured or bool(self.means[0, 0] - self.means[2, 0] >= _LEAST_SKILL)

    def estimate(self, reviews: Reviews) -> Shares | None:
        """Estimate a film's shares from its reviews' words, or give None if the model cannot."""
        reviews = reviews[reviews.is_counted & (reviews.verdict != UNKNOWN)]
        if not (len(reviews) and self.is_informative):
            return None
        verdicts, weights = (reviews.p_positive[:, None] > 0.5).astype(float), reviews.weight
        if self.is_measured:
            lengths = np.array(list(map(len, reviews.text)))
            verdicts = detailed_verdicts(reviews.p_positive, reviews.p_middling, lengths)
        # A model errs less on what it trained on, so its usual errors would overcorrect.
        is_of_grade = reviews.rating[:, None] == list(SHARED_GRADES.values())
        trained = is_of_grade * reviews.trained_on[:, None].astype(float)
        sizes = trained.sum(axis=0)[:, None] + _PSEUDO_COUNT
        on_trained = (trained.T @ verdicts + _PSEUDO_COUNT * self.means) / sizes
        part = weights @ reviews.trained_on / weights.sum()
        profile = replace(self, means=(1 - part) * self.means + part * on_trained)
        # The correction amplifies each review's effect, so pasted texts are left out.
        own = (reviews.repeat < 0) | (reviews.repeat >= 0).all()
        return as_shares(profile.posterior(verdicts[own], weights[own]), len(reviews))

    def posterior(self, verdicts: Floats, weights: Floats) -> list[list[float]]:
        """For good, middling and bad: the share's posterior mean, and its central 95% interval."""
        steps, grid, log_prior = _grid()
        misses = grid @ self.means - weights @ verdicts / weights.sum()
        covariance = self.film_covariance + self.review_covariance / effective_size(weights)
        distances = _distances(misses, covariance)
        added = np.interp(distances.min(), _UNUSUAL_DISTANCES, _ADDED_ERRORS)
        if self.is_measured and added:
            distances = _distances(misses, covariance + added**2 * np.eye(len(covariance)))
        log_mass = log_prior - (_DEGREES + len(covariance)) / 2 * np.log1p(distances / _DEGREES)
        mass = np.exp(log_mass - log_mass.max())
        return [_estimate(np.bincount(own, mass / mass.sum(), _STEPS + 1)) for own in steps.T]


def verdicts_towards(reviews: Reviews, estimate: Shares) -> Integers:
    """Regrade the doubtful reviews so that the grades' shares come near the estimate.

    The likeliest grade is too seldom middling, and counting it would double a film's error.
    """
    wanted, class_weights = np.array([row[0] for row in as_rows(estimate)[::-1]]), np.ones(3)
    chances = reviews.p_grades
    for _ in range(_WEIGHTING_STEPS):
        sizes = np.bincount(grades_by_words(chances, class_weights), reviews.weight, 4)[:3]
        class_weights *= np.sqrt((wanted + 0.02) / (sizes / sizes.sum() + 0.02))
        class_weights = class_weights.clip(_GREATEST_ODDS**-0.5, _GREATEST_ODDS**0.5)
    return grades_by_words(chances, class_weights)


def counted_verdicts(reviews: Reviews, estimate: Shares | None) -> Shares | None:
    """Count the verdicts into shares, so that each matches the list of reviews behind it.

    The intervals are widened to hold the `estimate`'s, which allow for the model's errors.
    """
    counted = shares_of(reviews.verdict, reviews.weight)
    if not (counted and estimate):
        return counted
    pairs = zip(as_rows(counted), as_rows(estimate), strict=True)
    widened = [[own[0], min(own[1], other[1]), max(own[2], other[2])] for own, other in pairs]
    return as_shares(widened, counted["reviews"])


def detailed_verdicts(p_positive: Floats, p_middling: Floats, lengths: Integers) -> Floats:
    """[review, (surely good, surely bad, positive, three stars, length)]

    Length predicts the film's error: where people write little, three stars read as praise.
    """
    chances = p_positive.clip(1e-4, 1 - 1e-4)
    odds = np.log(chances / (1 - chances))
    sure = sigmoid(2 * odds - 4), sigmoid(-2 * odds - 4)
    return np.column_stack([*sure, p_positive, p_middling, np.log(lengths.clip(10, 140)) / 4])


def _distances(misses: Floats, covariance: Floats) -> Floats:
    """Squared Mahalanobis distances."""
    distances: Floats = np.einsum("ij,ij->i", misses @ np.linalg.inv(covariance), misses)
    return distances


def _log_prior(shares: Floats) -> Floats:
    """Give the log prior of shares: normal in good against bad, and Student's t in middling."""
    good, middling, bad = shares.T
    lean = np.log(good / bad)
    usual = _MIDDLING_ODDS - _MIDDLING_FALL * np.hypot(1, lean)
    miss = (np.log(middling / (1 - middling)) - usual) / _MIDDLING_SPREAD
    density: Floats = -((lean / _LEAN_SPREAD) ** 2) / 2 - 4.5 * np.log1p(miss**2 / 8)
    density -= np.log(shares).sum(axis=1)
    return density


def _estimate(mass: Floats | Integers) -> list[float]:
    value = float(mass @ np.arange(_STEPS + 1) / _STEPS)
    low, high = (np.searchsorted(mass.cumsum(), [0.025, 0.975]) + np.array([-0.5, 0.5])) / _STEPS
    return [value, min(max(low, 0), value), max(min(high, 1), value)]


@cache
def _grid() -> tuple[Integers, Floats, Floats]:
    """List every three-way split of 100 as counts and as shares, with its log prior."""
    good, not_bad = np.triu_indices(_STEPS + 1)
    steps = np.column_stack([good, not_bad - good, _STEPS - not_bad])
    return steps, steps / _STEPS, _log_prior((steps + 0.5) / (_STEPS + 1.5))
