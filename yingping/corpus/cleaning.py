"""Which reviews cleaning keeps, and why it drops the others."""

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Integers


def choose_rows(
    keys: NDArray[np.uint64], has_words: Flags, is_rated: Flags, is_doubtful: Flags
) -> tuple[Integers, dict[str, int]]:
    """Rows to keep, in order, and a count for each reason. `keys` hash the normalised texts.

    Of several reviews with one text, the first stays, but a rating outranks none, and a trusted
    source a doubtful one.
    """
    rows = np.flatnonzero(has_words)
    best_first = rows[np.lexsort((is_doubtful[rows], ~is_rated[rows]))]
    _, firsts = np.unique(keys[best_first], return_index=True)
    dropped = {"no_words": len(keys) - len(rows), "duplicate": len(rows) - len(firsts)}
    return np.sort(best_first[firsts]), dropped
