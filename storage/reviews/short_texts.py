"""Decides which short texts in two files are the same review, as many people write 好看."""

import numpy as np

from storage.reviews.row_keys import CONTENT, DAY, is_in, key, occurrence
from yingping.core.arrays import Flags, Integers

SURE = 2
"""Two rows with the same content are one review if their signs add up to at least this."""
_BY_WRITER = ("first_line", "writer")


def signs_of_overlap(
    new: np.ndarray, old: np.ndarray, shared: np.ndarray
) -> tuple[Integers, Integers]:
    """Scores each new and each stored row by the evidence that the other side has its review.

    `shared` holds the stored rows whose distinctive texts are in the new file. Short texts are
    matched by writer, else by position among those rows, else in proportion. A matched stored
    row scores SURE. A matched new row scores 1, so its partner must be in an overlapping file.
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
    """Marks the rows whose film has no other distinctive text that day to compare files by."""
    flags: Flags = (rows["above"] == 0) & (rows["below"] == 0)
    return flags


def _agrees(rows: np.ndarray, others: np.ndarray, fields: tuple[str, ...]) -> Flags:
    """Marks the rows that match one of `others` on `fields`, using each of `others` only once."""
    own, theirs = key(rows, fields), np.sort(key(others, fields))
    counts = np.searchsorted(theirs, own, "right") - np.searchsorted(theirs, own)
    flags: Flags = occurrence(own) < counts
    return flags


def _block(rows: np.ndarray, lines: np.ndarray) -> tuple[Flags, bool]:
    """Marks rows between shared lines if those form one block per film, and says if they do."""
    # A row at the end of its film's day has no neighbour on that side.
    above, below = (is_in(rows[side], np.append(lines, 0)) for side in ("above", "below"))
    is_shared = is_in(rows["first_line"], lines)
    edges = np.sum(is_shared & ~above) + np.sum(is_shared & ~below)
    blocks = len(np.unique(key(rows[is_shared], ("file", "film"))))
    is_block = bool(edges <= 2 * blocks + 0.05 * is_shared.sum())
    return above & below & is_block, is_block


def _in_proportion(rows: np.ndarray, lines: np.ndarray, is_first: Flags) -> Flags:
    """Marks n% of each text's copies if n% of that day's distinctive texts are in both files."""
    days = np.unique(key(rows, ("film", "time"), DAY), return_inverse=True)[1]
    shared = np.bincount(days, is_in(rows["first_line"], lines))
    shares = shared / np.bincount(days, rows["is_distinctive"]).clip(1)
    _, texts, copies = np.unique(key(rows, CONTENT), return_inverse=True, return_counts=True)
    order = np.argsort(~is_first, kind="stable")
    ranks = occurrence(texts[order])[np.argsort(order)]
    # A rare text that is in both files is likelier one review than two, so this rounds up.
    flags: Flags = ranks + 0.1 < copies[texts] * shares[days]
    return flags
