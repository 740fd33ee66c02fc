"""What a classifier learns from."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from yingping.classifiers.inputs import Inputs
from yingping.columns import Flags, Floats, Integers
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.corpus.sides import Sides

# Reviews of each class that every film is credited with, so that a small one leans little.
_EVEN_REVIEWS = 10


@dataclass(frozen=True)
class Examples:
    inputs: Inputs
    texts: list[str]
    """Normalised, for the character n-grams."""
    labels: Integers
    stars: Floats
    """NaN where unknown. Three stars has no label, yet teaches what lies between."""
    weights: Floats
    leans: Floats
    """Log odds of praise that training grants the review's film, so the text need not earn them."""
    is_doubtful: Flags

    @classmethod
    def labelled(cls, inputs: Inputs, texts: list[str], labels: Integers) -> "Examples":
        """With no stars and no film."""
        ones = np.ones(len(labels))
        return cls(inputs, texts, labels, ones * np.nan, ones, ones * 0, ones == 0)

    def joined(self, other: "Examples", weight: float) -> "Examples":
        """Once the classes are made even, each of `other` has `weight`, whatever its class."""
        masses = np.array([self.weights[self.labels == label].sum() for label in (0, 1)])
        scale = weight * 2 / np.count_nonzero(self.labels != NO_LABEL)
        other = replace(other, weights=masses[other.labels] * scale)
        columns = ("labels", "stars", "weights", "leans", "is_doubtful")
        return Examples(
            Inputs.join([self.inputs, other.inputs]),
            self.texts + other.texts,
            *(np.concatenate([getattr(self, name), getattr(other, name)]) for name in columns),
        )


@dataclass
class Corpus:
    """A row for each cleaned review."""

    inputs: Inputs
    texts: list[str]
    """Normalised."""
    sides: Sides

    def examples(self, rows: Flags, film_lean: float) -> Examples:
        sides = self.sides
        labels, weights = sides.labels[rows], sides.weights[rows]
        return Examples(
            self.inputs.take(rows),
            list(compress(self.texts, rows)),
            labels,
            sides.stars[rows],
            # With its lean granted, an oversized film misleads less, and may count for more.
            weights**0.5 if film_lean else weights,
            film_leans(sides.films[rows], labels, weights, film_lean),
            sides.is_doubtful[rows],
        )


def film_leans(
    films: NDArray[np.object_], labels: Integers, weights: Floats, share: float
) -> Floats:
    """`share` of each film's own log odds, and more for an oversized film, whose weights are low.

    Without it, whatever marks a film's reviews, such as names or mere brevity, learns its rating.
    """
    films_met, film = np.unique(films.astype(str), return_inverse=True)
    balanced = balanced_weights(labels, weights)
    blame, praise = (
        np.bincount(film, balanced * (labels == label), len(films_met)) + _EVEN_REVIEWS
        for label in (0, 1)
    )
    leans: Floats = np.log(praise / blame)[film] * share**weights
    leans[[each is None for each in films]] = 0
    return leans
