"""Pairs a file's rows with the stored rows that are the same reviews."""

from itertools import product

import numpy as np

from storage.reviews.parts import CONTENT_ID_PREFIX
from storage.reviews.row_keys import CONTENT, EXACT, MAY_BE_MISSING, MINUTE, key, occurrence

# Files share a few distinctive texts by chance. A fifth of them shows the same reviews.
_LEAST_OVERLAP = 0.2


class Matching:
    """`old` are the stored rows that have a first line of `new`, in the order of their storing.

    `sizes` has each stored file's `size_of`. A review is paired at most once.
    """

    def __init__(self, new: np.ndarray, old: np.ndarray, sizes: dict[int, int]) -> None:
        self._new, self._old, self._sizes = new, old, sizes
        self._size = size_of(new)
        self.found = np.full(len(new), -1)
        """For each new row, the latest stored row of its review, or -1."""
        reviews = np.unique(old["id"], return_inverse=True)[1]
        latest = np.zeros(len(old), int)
        np.maximum.at(latest, reviews, np.arange(len(old)))
        self._latest = latest[reviews]
        self._is_free = np.char.startswith(old["id"], CONTENT_ID_PREFIX.encode())

    def earlier_version(self, files: list[int]) -> int | None:
        """Of these files, the last that has mostly the same reviews, whatever their ratings."""
        for file in sorted(set(files) & set(self._old["file"].tolist()), reverse=True):
            new, old = self._new, self._old[self._old["file"] == file]
            if new["is_distinctive"].any() and old["is_distinctive"].any():
                new, old = new[new["is_distinctive"]], old[old["is_distinctive"]]
            precision = max(new["precision"].min(), old["precision"].min())
            for fields in (("first_line", "time"), ("first_line", "stars", "place")):
                same = np.isin(key(new, fields, precision), key(old, fields, precision))
                shared = len(np.unique(new["first_line"][same]))
                if 2 * shared > min(self._size, self._sizes[file]):
                    return file
        return None

    def pair_all(self, version: int | None, film_may_change: bool) -> None:
        """The surest pairs are made first. Only in an earlier `version` may a value differ."""
        new, old = self._new, self._old
        is_version = old["file"] == version
        self._pair(CONTENT, is_version, loosely=True)
        if (self.found >= 0).all():
            return

        # A site's reviews are not another's, unless their file is being given another platform.
        sites = np.unique(new["platform"])
        on_site = np.isin(old["platform"], [0, *sites]) | (0 in sites)
        contents = key(new, CONTENT), key(old, CONTENT)
        on_site |= self._in_files_sharing(*contents, 0.5)
        # Two files' 好看 are two people if the files share nothing else from that film and day.
        overlaps = self._in_files_sharing(*contents, 0)
        has_clock = (old["precision"] <= MINUTE) & (new["precision"].min() <= MINUTE)
        may_be_same = on_site & (overlaps | has_clock | ~old["among_distinctive"])
        is_latest = self._latest == np.arange(len(old))
        for wanted in (is_latest, ~is_latest):
            self._pair(CONTENT, wanted & self._of_reviews(may_be_same))
            self._pair(CONTENT, wanted & on_site, ~new["among_distinctive"])
        alike = has_clock | self._in_files_sharing(new["text"], old["text"], _LEAST_OVERLAP)
        self._pair(CONTENT, is_latest & self._of_reviews(on_site & alike), loosely=True)
        # The same words in the same second are one review, whose writer has changed its rating.
        self._pair(("text", "film", "time"), on_site & (old["precision"] == EXACT))

        known = ("first_line",) if film_may_change else ("first_line", "film")
        self._pair((*known, "stars", "label", "time"), is_version, loosely=True)
        self._pair((*known, "time"), is_version, loosely=True)
        self._pair((*known, "stars", "place"), is_version, loosely=True)
        is_alone = np.isin(new["text"], new["text"][occurrence(new["text"]) > 0], invert=True)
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
        if loosely:
            kinds = product(_by_kind(self._new, news), _by_kind(self._old, olds))
            for (new_given, new_unit, new_mask), (old_given, old_unit, old_mask) in kinds:
                both = [
                    f for f in fields if MAY_BE_MISSING.get(f, 0) & ~(new_given & old_given) == 0
                ]
                self._pair_by(both, max(new_unit, old_unit), new_mask, old_mask)
        else:
            self._pair_by(list(fields), EXACT, news, olds)

    def _pair_by(self, fields: list[str], unit: int, news: np.ndarray, olds: np.ndarray) -> None:
        news, olds = news[self.found[news] < 0], olds[self._is_free[olds]]
        olds = olds[occurrence(self._latest[olds]) == 0]
        new_keys, old_keys = key(self._new, fields, unit)[news], key(self._old, fields, unit)[olds]
        order = np.argsort(old_keys, kind="stable")
        places = np.searchsorted(old_keys[order], new_keys) + occurrence(new_keys)
        is_paired = places < np.searchsorted(old_keys[order], new_keys, "right")
        self.found[news[is_paired]] = self._latest[olds[order[places[is_paired]]]]
        self._is_free &= ~np.isin(self._latest, self.found)

    def _in_files_sharing(self, new: np.ndarray, old: np.ndarray, share: float) -> np.ndarray:
        """Mark the rows of stored files with over `share` of their distinctive keys in `new`."""
        is_shared = self._old["is_distinctive"] & np.isin(old, new)
        is_first = occurrence(key(self._old[is_shared], ("file", "first_line"))) == 0
        files, counts = np.unique(self._old["file"][is_shared][is_first], return_counts=True)
        sizes = np.minimum([self._sizes[file] for file in files.tolist()], self._size)
        return np.isin(self._old["file"], files[counts > share * sizes])

    def _of_reviews(self, chosen: np.ndarray) -> np.ndarray:
        """Widen a choice of stored rows to every stored version of the same reviews."""
        return np.isin(self._latest, self._latest[chosen])


def size_of(rows: np.ndarray) -> int:
    """How many different distinctive texts a file has or, with none, how many texts."""
    lines = rows["first_line"]
    return len(np.unique(lines[rows["is_distinctive"]])) or len(np.unique(lines))


def _by_kind(rows: np.ndarray, chosen: np.ndarray) -> list[tuple[int, int, np.ndarray]]:
    """The chosen rows, grouped by which fields their files give and how fine their times are."""
    given, precision = rows["given"][chosen], rows["precision"][chosen]
    kinds = product(np.unique(given).tolist()[::-1], np.unique(precision).tolist())
    return [(bits, unit, chosen[(given == bits) & (precision == unit)]) for bits, unit in kinds]
