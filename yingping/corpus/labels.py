"""Ratings as labels, by the paper's rule: below three stars is blame, above is praise."""

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Floats, Integers

NO_LABEL = -1


def labels_from(stars: Floats, given: Floats) -> NDArray[np.int8]:
    """1, 0 or `NO_LABEL`. `given` is a file's own 0 or 1. Both inputs use NaN for missing."""
    conditions = [stars > 3, stars < 3, given == 1, given == 0]
    return np.select(conditions, [1, 0, 1, 0], NO_LABEL).astype(np.int8)


def corrected(stars: Floats, given: Floats, grades: NDArray[np.str_]) -> tuple[Floats, Floats]:
    """`stars` and `given`, with a user's grade in their place wherever it is not empty."""
    stars = np.select([grades == "", grades == "middling"], [stars, 3], np.nan)
    return stars, np.select(
        [grades == "", grades == "good", grades == "bad"], [given, 1, 0], np.nan
    )


def balanced_weights(labels: Integers, weights: Floats | None = None) -> Floats:
    """Weights under which each class is half of the whole, and which average 1 over labels."""
    result = np.where(labels == NO_LABEL, 0.0, 1.0 if weights is None else weights)
    half = np.count_nonzero(labels != NO_LABEL) / 2
    for label in (0, 1):
        if total := result[labels == label].sum():
            result[labels == label] *= half / total
    return result
