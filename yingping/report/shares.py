"""Shares with intervals, corrected for how reviews were sampled and for the model's errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from yingping.columns import Flags, Floats

Sampling = Literal["plain", "stated", "estimated", "uncorrected"]
_Z = 1.96
# The correction divides by recall + specificity - 1. Below this it would only magnify noise.
_LEAST_SKILL = 0.3
_FEWEST_UNFILTERED = 30
_NEGLIGIBLE_SHARE = 0.03


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""
    n: int


@dataclass(frozen=True)
class ErrorRates:
    """How a model did on its validation reviews."""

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

    @property
    def can_correct(self) -> bool:
        return self.recall + self.specificity - 1 >= _LEAST_SKILL

    def correct(self, called: Share) -> Share:
        """Rogan and Gladen's estimate. The interval allows for the rates being estimates too."""
        if not self.can_correct:
            return called
        skill = self.recall + self.specificity - 1

        def true_share(share: float) -> float:
            return (share + self.specificity - 1) / skill

        value = float(np.clip(true_share(called.value), 0, 1))
        variance = value**2 * _variance(self.recall, self.positives)
        variance += (1 - value) ** 2 * _variance(self.specificity, self.negatives)
        below, above = (
            float(np.hypot(gap, _Z * variance**0.5)) / skill
            for gap in (called.value - called.low, called.high - called.value)
        )
        return Share(value, max(value - below, 0), min(value + above, 1), called.n)


def share_of(flags: Flags, weights: Floats) -> Share | None:
    """Wilson's interval, for the number of equal reviews that these weighted ones are worth."""
    if not weights.sum():
        return None
    value = float(weights @ flags / weights.sum())
    worth = float(weights.sum() ** 2 / (weights @ weights))
    centre = (value * worth + _Z**2 / 2) / (worth + _Z**2)
    reach = _Z * (max(value * (1 - value), 0) * worth + _Z**2 / 4) ** 0.5 / (worth + _Z**2)
    return Share(value, max(centre - reach, 0), min(centre + reach, 1), len(flags))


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


def _variance(rate: float, n: float) -> float:
    """With a success and a failure added, so that a perfect score on a few is not taken as sure."""
    smoothed = (rate * n + 1) / (n + 2)
    return smoothed * (1 - smoothed) / (n + 2)
