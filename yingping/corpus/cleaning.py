"""Which reviews cleaning keeps, and why it drops the others."""

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Integers


def choose_rows(
    keys: NDArray[np.uint64], has_words: Flags, *merits: Flags
) -> tuple[Integers, dict[str, int]]:
    """Rows to keep, in order, and a count for each reason. `keys` hash the normalised texts.

    Of several reviews with one text, the one with the first of the `merits` stays, then the one
    with the next, and among equals the earliest.
    """
    rows = np.flatnonzero(has_words)
    best_first = rows[np.lexsort([~merit[rows] for merit in reversed(merits)])]
    _, firsts = np.unique(keys[best_first], return_index=True)
    dropped = {"no_words": len(keys) - len(rows), "duplicate": len(rows) - len(firsts)}
    return np.sort(best_first[firsts]), dropped
