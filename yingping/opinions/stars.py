"""What a review's stars say about the opinions that were found in its words."""

import numpy as np

from yingping.core.arrays import Flags, Floats

# The confidence that an opinion needs, by how many stars stand against it.
_NEEDED = np.array([0, 0, 0, 0.7, 0.9])


def is_credible(is_praise: Flags, confidence: Floats, stars: Floats) -> Flags:
    """Whether each opinion stands, given its review's stars, which are NaN where there are none.

    Praise in a one-star review is often a jibe or meant for another film, and blame in a five-star
    review is often retold plot. Such an opinion stands only if its words leave little doubt.
    """
    known = np.nan_to_num(np.asarray(stars, float), nan=3).round().clip(1, 5).astype(int)
    result: Flags = confidence >= _NEEDED[np.where(is_praise, 5 - known, known - 1)]
    return result
