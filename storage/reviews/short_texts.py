"""Which short texts of two files are the same reviews. Many people write 好看 on one day."""

import numpy as np

from storage.reviews.row_keys import CONTENT, DAY, is_in, key, occurrence
from yingping.core.arrays import Flags


def in_both_files(new: np.ndarray, old: np.ndarray, shared: np.ndarray) -> tuple[Flags, Flags]:
    """Marks the new and the stored rows that the other side must have too.

    `shared` are the stored rows whose distinctive texts are in the new file. They show how the
    files overlap, and the short texts follow them: by their writers, else by their places, and
    else in proportion.
    """
    fields = ("first_line", "writer")
    has_same_writer = (shared["writer"] != 0) & is_in(key(shared, fields), key(new, fields))
    if has_same_writer.sum() > 0.9 * len(shared):
        is_related = is_in(old["file"], shared["file"])
        return _among(new, old[is_related], fields), is_related & _among(old, new, fields)
    lines = shared["first_line"]
    in_new = np.zeros(len(new), bool)
    for side in ("above", "below"):
        in_new |= is_in(new[side], lines) & _among(new, old, ("first_line", side))
    (new_inside, new_is_block), (old_inside, old_is_block) = (
        _overlap(r, lines) for r in (new, old)
    )
    if not (new_is_block or old_is_block):
        in_new |= _in_proportion(new, lines, in_new)
    return in_new | new_inside, old_inside


def _among(rows: np.ndarray, others: np.ndarray, fields: tuple[str, ...]) -> Flags:
    """Marks the rows that agree with one of the others, each of which serves only once."""
    own, theirs = key(rows, fields), np.sort(key(others, fields))
    counts = np.searchsorted(theirs, own, "right") - np.searchsorted(theirs, own)
    flags: Flags = occurrence(own) < counts
    return flags


def _overlap(rows: np.ndarray, lines: np.ndarray) -> tuple[Flags, bool]:
    """The rows inside the overlap, and whether it is one block of each film, as that needs."""
    # A row at the end of its film's day has no neighbour on that side.
    above, below = (is_in(rows[side], np.append(lines, 0)) for side in ("above", "below"))
    is_shared = is_in(rows["first_line"], lines)
    edges = np.sum(is_shared & ~above) + np.sum(is_shared & ~below)
    blocks = len(np.unique(key(rows[is_shared], ("file", "film"))))
    is_block = bool(edges <= 2 * blocks + 0.05 * is_shared.sum())
    return above & below & (is_block | (rows["above"] == rows["below"])), is_block


def _in_proportion(rows: np.ndarray, lines: np.ndarray, is_sure: Flags) -> Flags:
    """Marks as large a share of each text's copies as is shared of its day's distinctive texts."""
    days = np.unique(key(rows, ("film", "time"), DAY), return_inverse=True)[1]
    shared = np.bincount(days, is_in(rows["first_line"], lines))
    shares = shared / np.bincount(days, rows["is_distinctive"]).clip(1)
    _, texts, copies = np.unique(key(rows, CONTENT), return_inverse=True, return_counts=True)
    order = np.argsort(~is_sure, kind="stable")
    ranks = occurrence(texts[order])[np.argsort(order)]
    # A rare text that is in both files is likelier one review than two, so this rounds up.
    flags: Flags = ranks + 0.1 < copies[texts] * shares[days]
    return flags
