"""Which side of the split each review is on, and what is known of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers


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
