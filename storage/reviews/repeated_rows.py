"""Decides whether identical rows of a file are one review fetched twice or separate posts."""

import numpy as np

from storage.reviews.row_keys import CONTENT, EXACT, key, occurrence
from yingping.core.arrays import rows_by

# A long text has this many characters. Many people write 好看, and a few 非常好看的一部电影.
_LONG = 15
_FLOOD_OF_ANONYMOUS, _FLOOD_OF_SIGNED = 5, 50
# This many different rows must recur in order to count as a page fetched twice. A flood of
# copied posts may cycle through a few texts, so frequent rows need a whole page.
_RUN_WITH_A_PERSONAL_ROW, _RUN, _PAGE = 2, 5, 10


def originals(rows: np.ndarray) -> np.ndarray:
    """Returns for each row the index of the row that it duplicates, or else its own index.

    A row is signed if it has a user or a time to the second. Identical rows are one review if
    they are signed or long and too few to be a flood. They are also one review if they lie in a
    repeated run of rows, or recur on every page.
    """
    is_timed = rows["precision"] == EXACT
    # The same words in the same second are one review, even if its writer has changed name.
    keys = key(rows, (*CONTENT, "exact_text", "platform")) + np.where(is_timed, 0, rows["user"])
    _, firsts, groups, counts = np.unique(keys, True, True, True)
    if len(firsts) == len(rows):
        return np.arange(len(rows))
    is_signed = is_timed | (rows["user"] != 0)
    is_personal = is_signed | (rows["length"] >= _LONG)
    least_run = np.where(is_personal, _RUN_WITH_A_PERSONAL_ROW, _RUN)
    is_frequent = counts[groups] >= _FLOOD_OF_ANONYMOUS
    least_run[is_frequent] = _PAGE
    is_fetched_again = _in_repeated_run(groups.tolist(), least_run)
    may_be_pinned = np.flatnonzero(is_frequent & (is_personal | rows["is_liked"]))
    for own in rows_by(groups[may_be_pinned].tolist()).values():
        is_fetched_again[may_be_pinned[own[1:]]] |= _is_on_every_page(may_be_pinned[own])
    left = np.flatnonzero(~is_fetched_again)

    # A file that was concatenated with itself and sorted repeats every row equally often.
    personal_counts = np.bincount(groups[left][is_personal[left]])
    fetches = int(np.median([*personal_counts[personal_counts > 0].tolist(), *[1] * _RUN]))
    before = occurrence(groups[left])
    texts = np.unique(key(rows[left], ("text", "film")), return_inverse=True)[1]
    posts, different = np.bincount(texts)[texts], np.bincount(texts, before == 0)[texts]
    flood = np.where(
        is_signed[left], np.maximum(_FLOOD_OF_SIGNED, 3 * different), _FLOOD_OF_ANONYMOUS
    )
    are_several = ~is_personal[left] | (posts >= fetches * flood)
    own = left[are_several & (before % fetches == 0)]
    found: np.ndarray = firsts[groups]
    found[own] = own
    return found


def _is_on_every_page(places: np.ndarray) -> bool:
    """Checks whether copies recur a page apart, as a pinned review does and a flood does not."""
    gaps = np.diff(places)
    page = np.median(gaps)
    return bool(page >= _PAGE and np.mean(abs(gaps - page) <= page / 4) >= 0.8)


def _in_repeated_run(groups: list[int], least_run: np.ndarray) -> np.ndarray:
    """Mark the rows that come again together with their neighbours, as a refetched page does."""
    repeated = np.zeros(len(groups), bool)
    last: dict[int, int] = {}
    compared_until: dict[int, int] = {}
    for place, group in enumerate(groups):
        gap, last[group] = place - last.get(group, place), place
        if not gap or repeated[place] or place < compared_until.get(gap, 0):
            continue
        start = stop = place
        while start > gap and groups[start - 1] == groups[start - 1 - gap]:
            start -= 1
        while stop < len(groups) and groups[stop] == groups[stop - gap]:
            stop += 1
        compared_until[gap] = stop
        repeated[start:stop] |= len(set(groups[start:stop])) >= least_run[start:stop].min()
    return repeated
