"""How far one model's accuracy is ahead of another's, on the same reviews."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from yingping.core.arrays import Floats, Integers


class Lead(NamedTuple):
    estimate: float
    low: float
    high: float


def lead_over(
    labels: Integers, ours: Floats, theirs: Floats, films: NDArray[np.object_], weights: Floats
) -> Lead:
    """With a paired 95% interval: the wider of those that take reviews and films as independent.

    Reviews that name no film, or that are all of one, are only taken one by one.
    """
    gains = ((ours >= 0.5) == labels).astype(float) - ((theirs >= 0.5) == labels)
    weights = weights / weights.sum()
    estimate = float(weights @ gains)
    # As if each model had won one more review, so that a few agreeing ones do not look certain.
    variance = weights**2 @ (gains - estimate) ** 2 + 2 * weights.max() ** 2
    margin = stdtrit(max(len(labels) - 1, 1), 0.975) * np.sqrt(variance)
    names = [f"review {row}" if film is None else f"film {film}" for row, film in enumerate(films)]
    group = np.unique(names, return_inverse=True)[1]
    if (count := group.max() + 1) > 1:
        # The jackknife: how far the estimate moves when each film is left out.
        moves = np.bincount(group, weights * (gains - estimate)) / (1 - np.bincount(group, weights))
        spread = np.sqrt((count - 1) / count * moves @ moves)
        margin = max(margin, stdtrit(count - 1, 0.975) * spread)
    return Lead(estimate, max(estimate - float(margin), -1.0), min(estimate + float(margin), 1.0))
