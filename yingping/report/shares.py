"""Shares with intervals, corrected for how reviews were sampled and for the model's errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from yingping.columns import Flags, Floats

Sampling = Literal["plain", "stated", "estimated", "uncorrected"]
_Z = 1.96
# With recall + specificity - 1 below this, verdicts say too little of the true share.
_LEAST_SKILL = 0.3
# Where few trained-on reviews have ratings, the validation rates stand in as this many of a class.
_STAND_INS = 10
_FEWEST_UNFILTERED = 30
_NEGLIGIBLE_SHARE = 0.03
_EDGES = np.linspace(0, 1, 501)
_TRUE_SHARES = (_EDGES[:-1] + _EDGES[1:]) / 2
_LOWER_TAILS = np.linspace(0, 0.05, 51)


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""
    n: int
    worth: float
    """The number of equal reviews that these weighted ones are worth."""


@dataclass(frozen=True)
class ErrorRates:
    """How a model did on some rated reviews."""

    recall: float
    specificity: float
    positives: float
    negatives: float

    @classmethod
    def of(cls, scores: Mapping[str, Any]) -> "ErrorRates":
        recall, specificity, precision = (scores[k] for k in ("recall", "specificity", "precision"))
        # The mix of classes is not recorded, but precision gives it away.
        positive, negative = precision * (1 - specificity), recall * (1 - precision)
        mix = positive / (positive + negative) if positive and negative else 0.5
        return cls(recall, specificity, scores["n"] * mix, scores["n"] * (1 - mix))

    def remeasured(self, is_praise: Flags, is_called_praise: Flags) -> "ErrorRates":
        """On these reviews, and nearer to our own rates the fewer they are."""
        positives, negatives = (int(side.sum()) + _STAND_INS for side in (is_praise, ~is_praise))
        recognised = (is_praise & is_called_praise).sum() + _STAND_INS * self.recall
        rejected = (~is_praise & ~is_called_praise).sum() + _STAND_INS * self.specificity
        return ErrorRates(recognised / positives, rejected / negatives, positives, negatives)

    def mixed(self, other: "ErrorRates", part: float) -> "ErrorRates":
        """For reviews of which `part` are like those that `other` was measured on."""
        rest = 1 - part
        return ErrorRates(
            rest * self.recall + part * other.recall,
            rest * self.specificity + part * other.specificity,
            1 / (rest**2 / max(self.positives, 1) + part**2 / other.positives),
            1 / (rest**2 / max(self.negatives, 1) + part**2 / other.negatives),
        )

    @property
    def can_correct(self) -> bool:
        return self.recall + self.specificity - 1 >= _LEAST_SKILL

    def correct(self, called: Share) -> Share:
        """The true share's posterior median under a flat prior, and its shortest 95% interval.

        Solving for the share, as Rogan and Gladen do, leaves 0 to 1 whenever chance takes the
        verdicts past the model's rates, and clipping that would claim 0% or 100%.
        """
        if not self.can_correct:
            return called
        a, b, log_norm = self._chance_of_a_positive_verdict
        positive = called.value * called.worth
        log_likelihood = betaln(a + positive, b + called.worth - positive) - log_norm
        mass = np.append(0, np.exp(log_likelihood - log_likelihood.max()).cumsum())
        mass /= mass[-1]
        # Equal tails would rule out 0% and 100% even where they fit the verdicts best.
        lows, highs = np.interp([_LOWER_TAILS, _LOWER_TAILS + 0.95], mass, _EDGES)
        shortest = np.argmin(highs - lows)
        median = float(np.interp(0.5, mass, _EDGES))
        return Share(median, float(lows[shortest]), float(highs[shortest]), called.n, called.worth)

    @cached_property
    def _chance_of_a_positive_verdict(self) -> tuple[Floats, Floats, Floats]:
        """At each true share, a beta distribution's a, b and log B(a, b).

        It is a distribution because the two rates are estimates too, and has their moments.
        """
        recall, recall_variance = _moments(self.recall, self.positives)
        specificity, specificity_variance = _moments(self.specificity, self.negatives)
        good, bad = _TRUE_SHARES, 1 - _TRUE_SHARES
        mean = good * recall + bad * (1 - specificity)
        variance = good**2 * recall_variance + bad**2 * specificity_variance
        size = mean * (1 - mean) / variance - 1
        a, b = mean * size, (1 - mean) * size
        return a, b, betaln(a, b)


def share_of(flags: Flags, weights: Floats) -> Share | None:
    """With Wilson's interval, on the effective sample size."""
    if not weights.sum():
        return None
    value = float(weights @ flags / weights.sum())
    worth = float(weights.sum() ** 2 / (weights @ weights))
    centre = (value * worth + _Z**2 / 2) / (worth + _Z**2)
    reach = _Z * (max(value * (1 - value), 0) * worth + _Z**2 / 4) ** 0.5 / (worth + _Z**2)
    return Share(value, max(centre - reach, 0), min(centre + reach, 1), len(flags), worth)


def listing_weights(
    listings: NDArray[np.object_], stars: Floats, stated: Mapping[str, float] | None
) -> tuple[Floats, Sampling]:
    """Weights for one film's reviews that undo a crawl of its good, middling and bad listings.

    Such a crawl takes about as many from each, whatever their true sizes.
    """
    weights = np.ones(len(stars))
    if not any((listings == name).any() for name in "hml"):
        return weights, "plain"
    by_stars = np.select([stars > 3, stars == 3, stars < 3], list("hml"), "")
    groups = np.select([listings == name for name in "hml"], list("hml"), by_stars)
    unfiltered = groups[listings == "all"]
    if not stated and np.sum(unfiltered != "") < _FEWEST_UNFILTERED:
        return weights, "uncorrected"
    sizes = stated or {name: float(np.sum(unfiltered == name)) for name in "hml"}
    present = {name: sizes[name] for name in "hml" if (groups == name).any()}
    if sum(present.values()) <= (1 - _NEGLIGIBLE_SHARE) * sum(sizes.values()):
        return weights, "uncorrected"
    # Unrated comments are in no rating listing. They keep their part of the unfiltered one.
    unrated = np.mean((unfiltered if np.any(unfiltered != "") else groups) == "")
    parts = {name: size / sum(present.values()) * (1 - unrated) for name, size in present.items()}
    for name, part in (parts | {"": unrated}).items():
        weights[groups == name] = part * len(stars) / max(np.sum(groups == name), 1)
    return weights, "stated" if stated else "estimated"


def _moments(rate: float, n: float) -> tuple[float, float]:
    """A rate's posterior mean and variance, in which a perfect score on a few is not sure."""
    mean = (rate * n + 1) / (n + 2)
    return mean, mean * (1 - mean) / (n + 3)
