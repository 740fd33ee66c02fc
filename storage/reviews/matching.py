"""Pairs a file's rows with the stored rows that are the same reviews."""

from itertools import product

import numpy as np

from storage.reviews.parts import CONTENT_ID_PREFIX
from storage.reviews.row_keys import CONTENT, EXACT, MAY_BE_MISSING, MINUTE, is_in, key, occurrence
from storage.reviews.short_texts import SURE, signs_of_overlap

# Files share a few distinctive texts by chance, but over a fifth means that they overlap.
_LEAST_OVERLAP = 0.2
# A file with fewer distinctive texts is too small to show that it is part of a larger one.
_LEAST_SIZE = 5
_EXACT_CONTENT = (*CONTENT, "exact_text")


class Matching:
    """Pairs `new` with `old`, the stored rows that share a first line with it, latest file first.

    `sizes` holds each stored file's `size_of`. `version` is the stored file that is an earlier
    version of `new`, if any. A review is paired at most once.
    """

    def __init__(
        self, new: np.ndarray, old: np.ndarray, sizes: dict[int, int], version: int | None
    ) -> None:
        self._new, self._old, self._sizes = new, old, sizes
        self.found = np.full(len(new), -1)
        """This holds each new row's match, as the latest row of that review in `old`, or -1."""
        _, firsts, reviews = np.unique(old["id"], return_index=True, return_inverse=True)
        self._latest = firsts[reviews]
        self._is_free = np.char.startswith(old["id"], CONTENT_ID_PREFIX.encode())
        self._is_version = old["file"] == version
        self._has_clock = (old["precision"] <= MINUTE) & (new["precision"].min() <= MINUTE)
        of_film = _may_agree(old["film"], new["film"]) | self._is_version
        shared = old[of_film & old["is_distinctive"]]
        self._new_signs, signs = signs_of_overlap(new, old, shared)
        is_sure = self._of_reviews((signs >= SURE) | self._has_clock)
        self._old_signs = self._of_reviews(signs > 0) + SURE * is_sure

    def pair_all(self, film_may_change: bool) -> None:
        """Makes the surest pairs first. Times may differ only from the file's earlier version."""
        new, old, is_version = self._new, self._old, self._is_version
        self._pair(_EXACT_CONTENT, is_version, loosely=True)
        # Reviews match only within a platform, unless the files overlap, as after a relabelling.
        overlaps = self._in_overlapping_files()
        on_site = self._of_reviews(_may_agree(old["platform"], new["platform"]) | overlaps)
        self._pair(_EXACT_CONTENT, on_site)
        self._pair(CONTENT, on_site)
        self._pair(CONTENT, overlaps | (on_site & self._has_clock), loosely=True)
        # Rows with the same text and time are one review whose rating has changed.
        self._pair(("text", "film", "time"), on_site & (old["precision"] == EXACT))
        self._pair(("text", "film", "time"), overlaps, loosely=True)

        known = ("first_line",) if film_may_change else ("first_line", "film")
        self._pair((*known, "stars", "label", "time"), is_version, loosely=True)
        self._pair((*known, "time"), is_version, loosely=True)
        self._pair((*known, "stars", "place"), is_version, loosely=True)
        is_alone = ~is_in(new["text"], new["text"][occurrence(new["text"]) > 0])
        self._pair(known, is_version, new["is_distinctive"] & is_alone, loosely=True)

    def _pair(
        self,
        fields: tuple[str, ...],
        in_old: np.ndarray,
        in_new: np.ndarray | bool = True,
        loosely: bool = False,
    ) -> None:
        """Pairs rows with equal fields, in order. `loosely` compares only what both files give."""
        olds = np.flatnonzero(in_old & self._is_free)
        news = np.flatnonzero(in_new & (self.found < 0))
        if not (len(olds) and len(news)):
            return
        if not loosely:
            self._pair_by(list(fields), EXACT, news, olds)
            return
        kinds = product(_by_kind(self._new, news), _by_kind(self._old, olds))
        for (new_given, new_unit, news), (old_given, old_unit, olds) in kinds:
            both = [f for f in fields if not MAY_BE_MISSING.get(f, 0) & ~(new_given & old_given)]
            self._pair_by(both, max(new_unit, old_unit), news, olds)

    def _pair_by(self, fields: list[str], unit: int, news: np.ndarray, olds: np.ndarray) -> None:
        news, olds = news[self.found[news] < 0], olds[self._is_free[olds]]
        new_keys, old_keys = key(self._new, fields, unit), key(self._old, fields, unit)
        olds = olds[is_in(old_keys[olds], new_keys[news])]
        if not len(olds):
            return
        news = news[np.argsort(-self._new_signs[news], kind="stable")]
        olds = olds[occurrence(self._latest[olds]) == 0]
        new_keys, old_keys = new_keys[news], old_keys[olds]
        order = np.lexsort((-self._old_signs[olds], old_keys))
        places = np.searchsorted(old_keys[order], new_keys) + occurrence(new_keys)
        is_paired = places < np.searchsorted(old_keys[order], new_keys, "right")
        news, olds = news[is_paired], olds[order[places[is_paired]]]
        is_same = self._new_signs[news] + self._old_signs[olds] >= SURE
        self.found[news[is_same]] = self._latest[olds[is_same]]
        self._is_free &= ~self._of_reviews(olds[is_same])

    def _in_overlapping_files(self) -> np.ndarray:
        """Marks the rows of the stored files that share many distinctive texts with the new one."""
        shared = self._old[
            self._old["is_distinctive"] & is_in(self._old["text"], self._new["text"])
        ]
        is_first = occurrence(key(shared, ("file", "first_line"))) == 0
        files, counts = np.unique(shared["file"][is_first], return_counts=True)
        sizes = np.minimum([self._sizes[file] for file in files.tolist()], size_of(self._new))
        return is_in(self._old["file"], files[counts > _LEAST_OVERLAP * sizes])

    def _of_reviews(self, chosen: np.ndarray) -> np.ndarray:
        """Extends a selection of stored rows to all stored versions of the same reviews."""
        return np.bincount(self._latest[chosen], minlength=len(self._latest))[self._latest] > 0


def earlier_version(
    new: np.ndarray, stored: np.ndarray, sizes: dict[int, int], files: list[int]
) -> int | None:
    """Returns the latest of `files` that has mostly the same reviews as `new`, or None."""
    for file in sorted(set(files) & set(stored["file"].tolist()), reverse=True):
        rows, old = new, stored[stored["file"] == file]
        # A few stock phrases must not pass for a version of a whole file.
        size = max(size_of(new), sizes[file])
        if new["is_distinctive"].any() and old["is_distinctive"].any():
            rows, old = new[new["is_distinctive"]], old[old["is_distinctive"]]
            size = min(size, max(min(size_of(new), sizes[file]), _LEAST_SIZE))
        precision = max(rows["precision"].min(), old["precision"].min())
        for fields in (("first_line", "time"), ("first_line", "stars", "place")):
            same = is_in(key(rows, fields, precision), key(old, fields, precision))
            if 2 * len(np.unique(rows["first_line"][same])) > size:
                return file
    return None


def size_of(rows: np.ndarray) -> int:
    """Counts a file's unique distinctive first lines or, with none, all its unique first lines."""
    lines = rows["first_line"]
    return len(np.unique(lines[rows["is_distinctive"]])) or len(np.unique(lines))


def _may_agree(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Marks the old values that are among the new. A missing value agrees with any."""
    return np.ones(len(old), bool) if 0 in new else is_in(old, np.append(new, 0))


def _by_kind(rows: np.ndarray, chosen: np.ndarray) -> list[tuple[int, int, np.ndarray]]:
    """Groups the chosen rows by the fields that their files give and by time precision."""
    given, precision = rows["given"][chosen], rows["precision"][chosen]
    kinds = product(np.unique(given).tolist()[::-1], np.unique(precision).tolist())
    return [(bits, unit, chosen[(given == bits) & (precision == unit)]) for bits, unit in kinds]
