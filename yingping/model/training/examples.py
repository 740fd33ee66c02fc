"""What a classifier learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.corpus.partition import Partition
from yingping.model.inputs import Inputs
from yingping.model.training.soft_labels import SoftLabels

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
    """Log odds of praise that the text need not earn: its film's, and any from other voters."""
    is_doubtful: Flags
    soft: SoftLabels

    @classmethod
    def labelled(cls, inputs: Inputs, texts: list[str], labels: Integers) -> "Examples":
        """Make examples that have a label alone, with no stars and no film."""
        ones = np.ones(len(labels))
        soft = SoftLabels.none(len(labels))
        return cls(inputs, texts, labels, ones * np.nan, ones, ones * 0, ones == 0, soft)

    def with_soft(self, inputs: Inputs, texts: list[str], soft: SoftLabels) -> "Examples":
        """Append examples that have soft labels alone."""
        more = Examples.labelled(inputs, texts, np.full(len(texts), NO_LABEL, np.int8))
        columns = ("labels", "stars", "weights", "leans", "is_doubtful")
        return Examples(
            Inputs.join([self.inputs, inputs]),
            self.texts + texts,
            **{
                name: np.concatenate([getattr(self, name), getattr(more, name)]) for name in columns
            },
            soft=SoftLabels.join([self.soft, soft]),
        )


@dataclass
class Corpus:
    """A row for each cleaned review."""

    inputs: Inputs
    originals: Sequence[str]
    texts: list[str]
    """Normalised."""
    partition: Partition
    soft: SoftLabels | None = None
    doubtful_weight: float = 1.0

    def examples(self, rows: Flags, film_lean: float) -> Examples:
        partition = self.partition
        labels, weights = partition.labels[rows], partition.weights[rows]
        trust = np.where(partition.is_doubtful[rows], self.doubtful_weight, 1)
        return Examples(
            self.inputs.take(rows),
            list(compress(self.texts, rows)),
            labels,
            partition.stars[rows],
            # The lean already explains an oversized film's ratings, so its weight is cut less.
            trust * (weights**0.5 if film_lean else weights),
            film_leans(partition.films[rows], labels, weights, film_lean),
            partition.is_doubtful[rows],
            self.soft.take(rows) if self.soft else SoftLabels.none(len(labels)),
        )


def film_leans(
    films: NDArray[np.object_], labels: Integers, weights: Floats, share: float
) -> Floats:
    """Give each review `share` of its film's log odds, and more if the film is oversized.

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
