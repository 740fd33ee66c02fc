"""Which short texts of two files are the same reviews. Many people write 好看 on one day."""

import numpy as np

from storage.reviews.row_keys import CONTENT, DAY, is_in, key, occurrence
from yingping.core.arrays import Flags, Integers

SURE = 2
"""Two rows with the same content are one review if they have this many signs of it between them."""
_BY_WRITER = ("first_line", "writer")


def signs_of_overlap(
    new: np.ndarray, old: np.ndarray, shared: np.ndarray
) -> tuple[Integers, Integers]:
    """For each new and each stored row, the signs that the other side has its review too.

    `shared` are the stored rows whose distinctive texts are in the new file. The short texts
    follow them: by their writers, else by their places, and else in proportion. A stored row that
    does is sure. A new one has one sign, and needs a partner from a file that overlaps.
    """
    is_related, lines = is_in(old["file"], shared["file"]), shared["first_line"]
    is_sure = new["is_distinctive"]
    same_writers = (shared["writer"] != 0) & is_in(key(shared, _BY_WRITER), key(new, _BY_WRITER))
    if same_writers.sum() > 0.9 * len(shared):
        in_new = _agrees(new, old[is_related], _BY_WRITER)
        in_old = is_related & _agrees(old, new, _BY_WRITER)
    else:
        is_sure = is_sure | _is_alone(new)
        (in_new, is_new_block), (in_old, is_old_block) = _block(new, lines), _block(old, lines)
        for side in ("above", "below"):
            in_new |= is_in(new[side], lines) & _agrees(new, old, ("first_line", side))
        if not (is_new_block or is_old_block):
            in_new |= _in_proportion(new, lines, in_new)
        in_old |= _is_alone(old)
    return in_new + SURE * is_sure, is_related + SURE * in_old


def _is_alone(rows: np.ndarray) -> Flags:
    """Where a film's day has no distinctive text, nothing shows that a row is a new person's."""
    flags: Flags = (rows["above"] == 0) & (rows["below"] == 0)
    return flags


def _agrees(rows: np.ndarray, others: np.ndarray, fields: tuple[str, ...]) -> Flags:
    """Marks the rows that agree with one of the others, each of which serves only once."""
    own, theirs = key(rows, fields), np.sort(key(others, fields))
    counts = np.searchsorted(theirs, own, "right") - np.searchsorted(theirs, own)
    flags: Flags = occurrence(own) < counts
    return flags


def _block(rows: np.ndarray, lines: np.ndarray) -> tuple[Flags, bool]:
    """The rows between shared lines, if these stand in one block for each film, and whether so."""
    # A row at the end of its film's day has no neighbour on that side.
    above, below = (is_in(rows[side], np.append(lines, 0)) for side in ("above", "below"))
    is_shared = is_in(rows["first_line"], lines)
    edges = np.sum(is_shared & ~above) + np.sum(is_shared & ~below)
    blocks = len(np.unique(key(rows[is_shared], ("file", "film"))))
    is_block = bool(edges <= 2 * blocks + 0.05 * is_shared.sum())
    return above & below & is_block, is_block


def _in_proportion(rows: np.ndarray, lines: np.ndarray, is_first: Flags) -> Flags:
    """Marks as large a share of each text's copies as is shared of its day's distinctive texts."""
    days = np.unique(key(rows, ("film", "time"), DAY), return_inverse=True)[1]
    shared = np.bincount(days, is_in(rows["first_line"], lines))
    shares = shared / np.bincount(days, rows["is_distinctive"]).clip(1)
    _, texts, copies = np.unique(key(rows, CONTENT), return_inverse=True, return_counts=True)
    order = np.argsort(~is_first, kind="stable")
    ranks = occurrence(texts[order])[np.argsort(order)]
    # A rare text that is in both files is likelier one review than two, so this rounds up.
    flags: Flags = ranks + 0.1 < copies[texts] * shares[days]
    return flags
