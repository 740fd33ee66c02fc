"""Shares with intervals, and weights that undo how the reviews were sampled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers

Sampling = Literal["plain", "stated", "estimated", "uncorrected"]
GRADES = ("good", "middling", "bad")
UNRATED = -1
_Z = 1.96
_FEWEST_UNFILTERED = 30
_NEGLIGIBLE_SHARE = 0.03


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float
    """With `low`, a 95% interval."""


@dataclass(frozen=True)
class Shares:
    """As Douban divides them: above three stars, three, and below three."""

    good: Share
    middling: Share
    bad: Share
    reviews: int
    effective_size: float
    """The number of equal reviews that these weighted ones are worth."""

    def with_added(self, parts: Sequence[float], reviews: int) -> "Shares":
        """With more reviews, whose grades are known and make up these parts of the new whole."""
        good, middling, bad = (
            Share(*(number * (1 - sum(parts)) + part for number in vars(share).values()))
            for share, part in zip((self.good, self.middling, self.bad), parts, strict=True)
        )
        return Shares(good, middling, bad, reviews, self.effective_size)


def grades_of(stars: Floats) -> Integers:
    """Places in `GRADES`, or `UNRATED`."""
    return np.select([stars > 3, stars == 3, stars < 3], [0, 1, 2], UNRATED)


def effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def share_of(flags: Flags, weights: Floats) -> Share | None:
    """With Wilson's interval, on the effective sample size."""
    if not weights.sum():
        return None
    return _wilson(float(weights @ flags / weights.sum()), effective_size(weights))


def shares_of_grades(grades: Integers, weights: Floats) -> Shares | None:
    grades, weights = grades[grades != UNRATED], weights[grades != UNRATED]
    if not weights.sum():
        return None
    size = effective_size(weights)
    values = np.bincount(grades, weights, len(GRADES)) / weights.sum()
    good, middling, bad = (_wilson(value, size) for value in values.tolist())
    return Shares(good, middling, bad, len(grades), size)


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


def _wilson(value: float, size: float) -> Share:
    value = min(value, 1.0)
    centre = (value * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * (value * (1 - value) * size + _Z**2 / 4) ** 0.5 / (size + _Z**2)
    # Rounding could otherwise leave a share of 0 or 1 just outside its own interval.
    return Share(value, min(max(centre - reach, 0), value), max(min(centre + reach, 1), value))
