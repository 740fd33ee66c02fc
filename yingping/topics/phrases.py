"""Runs of words that several of a film's reviews share."""

import numpy as np

from yingping.core.arrays import Integers, bounds_of, ranges
from yingping.topics.text import FilmText, Hits

_MOST_WORDS = 6
_LONGEST = 10


class Phrases:
    """Repeated phrases, compared by characters however jieba cut them. None has punctuation."""

    def __init__(self, text: FilmText, fewest_reviews: int) -> None:
        self.text = text
        starts, ends = _runs(text)
        hashes = text.hashes(starts, ends)
        order = np.argsort(hashes)
        is_new = np.append(True, np.diff(hashes[order]) != 0)[: len(order)]
        phrase = np.cumsum(is_new) - 1
        reviews = text.count_reviews(phrase, starts[order], int(is_new.sum()))
        is_kept = reviews >= fewest_reviews
        self.hashes = hashes[order[is_new]][is_kept]
        self.reviews = reviews[is_kept]
        self.uses = np.bincount(phrase)[is_kept]
        self._bounds = bounds_of(self.uses)
        rows = order[is_kept[phrase]]
        self.hits = Hits(np.repeat(np.arange(len(self.uses)), self.uses), starts[rows], ends[rows])
        self.first_use = self.hits[:0]
        if len(rows):
            places = np.minimum.reduceat(self.hits.start, self._bounds[:-1])
            lengths = (self.hits.end - self.hits.start)[self._bounds[:-1]]
            self.first_use = Hits(np.arange(len(places)), places, places + lengths)

    def __len__(self) -> int:
        return len(self.hashes)

    def spellings(self, phrases: Integers) -> list[str]:
        own = self.first_use[phrases]
        spans = zip(own.start.tolist(), own.end.tolist(), strict=True)
        return [self.text.text[start:end] for start, end in spans]

    def words(self, phrase: int) -> list[str]:
        """Give a phrase's words, as they were segmented at its first use."""
        text, start, end = self.text, self.first_use.start[phrase], self.first_use.end[phrase]
        return text.words.word[text.word_at[start] : text.word_at[end - 1] + 1].tolist()

    def hits_of(self, phrases: Integers) -> Hits:
        """Give the hits of these phrases, with `term` as an index into `phrases`."""
        uses = self.uses[phrases]
        own = self.hits[ranges(self._bounds[phrases], uses)]
        return Hits(np.repeat(np.arange(len(phrases)), uses), own.start, own.end)


def _runs(text: FilmText) -> tuple[Integers, Integers]:
    """Find the starts and ends of runs of words, extending only those that occur twice."""
    is_word = text.is_letter[text.edges[:-1]]
    goes_on = np.append(is_word[1:] & (np.diff(text.review_of_word) == 0), False)
    first, starts, ends = np.flatnonzero(is_word), [], []
    for words in range(1, _MOST_WORDS + 1):
        first = first[text.edges[first + words] - text.edges[first] <= _LONGEST]
        start, end = text.edges[first], text.edges[first + words]
        starts.append(start[end - start > 1])
        ends.append(end[end - start > 1])
        # Runs that share a bucket by chance only cost a little time.
        bits = len(first).bit_length() + 3
        buckets = (text.hashes(start, end) >> np.uint64(64 - bits)).astype(np.int64)
        first = first[(np.bincount(buckets)[buckets] > 1) & goes_on[first + words - 1]]
    return np.concatenate(starts), np.concatenate(ends)
