"""One film's reviews as one run of characters, in which terms are found by array arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Columns, Flags, Integers, bounds_of
from yingping.core.keys import find
from yingping.text.words import Words

Hashes = NDArray[np.uint64]
# The bundled counts are stored by these hashes, so they depend on this exact value.
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_OPENINGS, _SHIFT = 1 << 16, np.uint64(48)
_LONGEST_TITLE = 20


class Characters:
    """A text, any stretch of which can be hashed in constant time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")

    def hashes(self, starts: Integers, ends: Integers) -> Hashes:
        sums, inverses = self._prefixes
        result: Hashes = (sums[ends] - sums[starts]) * inverses[starts]
        return result

    def at(self, places: Integers) -> Integers:
        """Give the code points at these offsets, clipping those beyond either end."""
        return self.points.take(places, mode="clip")

    @cached_property
    def is_letter(self) -> Flags:
        is_digit = (self.points >= ord("0")) & (self.points <= ord("9"))
        result: Flags = self.is_latin | is_digit | (self.points >= 0x3400) & (self.points <= 0x9FFF)
        return result

    @cached_property
    def is_latin(self) -> Flags:
        return (self.points >= ord("a")) & (self.points <= ord("z"))

    @cached_property
    def _prefixes(self) -> tuple[Hashes, Hashes]:
        size = len(self.points) + 1
        powers, inverses = (np.full(size, each, np.uint64).cumprod() for each in (_BASE, _INVERSE))
        sums = np.zeros(size, np.uint64)
        np.cumsum(self.points * powers[1:], out=sums[1:])
        return sums, inverses


def hashes_of(terms: Sequence[str]) -> Hashes:
    bounds = bounds_of(list(map(len, terms)))
    return Characters("".join(terms)).hashes(bounds[:-1], bounds[1:])


class Terms:
    """Normalised terms to search for, with two hash filters that rule out most offsets."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = terms
        self.given_hashes = hashes = hashes_of(terms)
        self.order = np.argsort(hashes, kind="stable")
        self.hashes = hashes[self.order]
        self.buckets = np.zeros(_OPENINGS, bool)
        self.buckets[hashes >> _SHIFT] = True
        self.lengths = sorted(set(map(len, terms)))
        self.single = [ord(term) for term in terms if len(term) == 1]
        pairs = Characters("".join(term[:2] for term in terms if len(term) > 1)).points
        self.openings = np.zeros(_OPENINGS, bool)
        self.openings[_opening(pairs[::2], pairs[1::2])] = True


@dataclass(frozen=True)
class Hits(Columns):
    """Where terms stand in a `FilmText`."""

    term: Integers
    start: Integers
    end: Integers

    def renumbered(self, first: int) -> "Hits":
        """Number the terms from `first`, so that these hits can join those of other terms."""
        return Hits(self.term + first, self.start, self.end)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return super().join(parts or [cls(*np.zeros((3, 0), int))])

    def outermost(self) -> "Hits":
        """Sort the hits, and drop those inside a longer one, as 旋律 is inside 主旋律."""
        hits = self[np.lexsort((-self.end, self.start))]
        return hits[hits.end > np.append(0, np.maximum.accumulate(hits.end))[:-1]]


class FilmText(Characters):
    def __init__(self, words: Words, typed: Sequence[str] = ()) -> None:
        """`typed` has the reviews as they were written."""
        self.typed = typed
        super().__init__("".join(np.array(words.word.distinct, object)[words.word.codes].tolist()))
        self.words = words
        self.lengths = words.word.map(len, np.int64)
        self.edges = bounds_of(self.lengths)
        """Word `i` runs from character `edges[i]` to `edges[i + 1]`."""
        self.word_at = np.repeat(np.arange(len(words.start)), self.lengths)
        self.review_of_word = words.per_item(np.arange(len(words)))

    def review_at(self, places: Integers) -> Integers:
        return self.review_of_word[self.word_at[places]]

    def search(self, terms: Terms, is_strict: bool = True) -> Hits:
        """Find the terms. A strict search finds 科幻 in 科幻片, but not 人性 in 女人/性感.

        jieba segments names unreliably, so a loose search respects only Latin words' boundaries.
        """
        may_open = np.isin(self.points, terms.single)
        may_open[:-1] |= terms.openings[_opening(self.points[:-1], self.points[1:])]
        places, parts = np.flatnonzero(may_open), []
        for length in terms.lengths:
            starts = places[places + length <= len(self.points)]
            hashes = self.hashes(starts, starts + length)
            is_likely = terms.buckets[hashes >> _SHIFT]
            starts, rows = starts[is_likely], find(terms.hashes, hashes[is_likely])
            starts = starts[rows >= 0]
            parts.append(Hits(terms.order[rows[rows >= 0]], starts, starts + length))
        hits = Hits.join(parts)
        first, last = self.word_at[hits.start], self.word_at[hits.end - 1]
        opens, closes = self.edges[first] == hits.start, self.edges[last + 1] == hits.end
        is_kept = self.review_of_word[first] == self.review_of_word[last]
        is_kept &= (opens | ~self.is_latin[hits.start]) & (closes | ~self.is_latin[hits.end - 1])
        if is_strict:
            is_kept &= opens & closes | (first == last) & (opens | closes)
        return hits[is_kept]

    def as_typed(self, hits: Hits) -> tuple[Integers, Integers]:
        """Give the hits' starts and ends as offsets into their reviews' original texts."""
        first, last = self.word_at[hits.start], self.word_at[hits.end - 1]
        starts = self.words.start[first] + hits.start - self.edges[first]
        starts = np.minimum(starts, self.words.end[first] - 1)
        ends = self.words.end[last] - (self.edges[last + 1] - hits.end)
        return starts, np.maximum(ends, starts + 1)

    def shown(self, hit: Hits) -> str:
        """Give the first hit's text, with its capitals and spaces if it has Latin letters."""
        start, end = int(hit.start[0]), int(hit.end[0])
        if not self.is_latin[start:end].any():
            return self.text[start:end]
        starts, ends = self.as_typed(hit[:1])
        return " ".join(self.typed[self.review_at(hit.start)[0]][starts[0] : ends[0]].split())

    def is_in_title(self, places: Integers) -> Flags:
        """Flag the offsets that lie between 《 and 》."""
        marks = np.flatnonzero((self.points == ord("《")) | (self.points == ord("》")))
        last = np.append(-_LONGEST_TITLE, marks)[np.searchsorted(marks, places)]
        result: Flags = (self.at(last) == ord("《")) & (places - last < _LONGEST_TITLE)
        return result

    def covered_by(self, hits: Hits) -> Flags:
        """Flag each character that lies inside a hit."""
        size = len(self.points) + 1
        steps = np.bincount(hits.start, minlength=size) - np.bincount(hits.end, minlength=size)
        return steps.cumsum()[:-1] > 0

    def count_reviews(self, groups: Integers, places: Integers, size: int) -> Integers:
        """For each of `size` groups, count the reviews that its offsets fall in."""
        pairs = distinct(groups.astype(np.int64) * len(self.words) + self.review_at(places))
        return np.bincount(pairs // max(len(self.words), 1), minlength=size)


def distinct(values: Integers) -> Integers:
    """Sort and deduplicate. `np.unique` hashes, which is several times as slow."""
    ordered = np.sort(values)
    result: Integers = ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]
    return result


def _opening(first: Integers, second: Integers) -> Integers:
    return (first * 40_503 + second) % _OPENINGS
