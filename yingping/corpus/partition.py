"""Which side of the split each review is on, and what is known of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.errors import YingpingError

_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Partition:
    """A row for each cleaned review. Validation and test hold trusted labels only."""

    films: NDArray[np.object_]
    keys: NDArray[np.uint64]
    labels: Integers
    stars: Floats
    weights: Floats
    is_doubtful: Flags
    train: Flags
    validation: Flags
    test: Flags
    middling_validation: Flags
    """Three stars has no label, and calibrates the stars alone."""
    is_corrected: Flags | np.bool_ = np.False_
    """The user gave the label, so it is learned even if a model has met the text."""

    def holds(self, trained_keys: NDArray[np.uint64]) -> bool:
        """Whether the training side has nearly all the reviews that a model learned from.

        If so, whatever counts labels is fitted anew. If not, new counts are added to the model's.
        """
        held = np.isin(trained_keys, self.keys[self.train])
        return bool(held.sum() >= _NEARLY_ALL * len(held))

    def to_learn(self, trained_keys: NDArray[np.uint64]) -> Flags:
        """The training reviews, less those that a model has counted already and will keep."""
        if self.holds(trained_keys):
            return self.train
        new: Flags = self.train & (self.is_corrected | ~np.isin(self.keys, trained_keys))
        if not {0, 1} <= set(self.labels[new]):
            raise YingpingError(
                "There is nothing new to learn: outside the films that are held out, the starting "
                "model has met every good or every bad review. Import or crawl more."
            )
        return new
