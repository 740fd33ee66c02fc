"""The gist of a text: a short vector that lies near those of texts that make the same claim.

It is a weighted sum of the text's word vectors, after a projection that was fitted to labelled
claims. So it also relates words that no list holds.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.text.clauses import Clauses
from yingping.topics.networks import all_layers
from yingping.topics.text import FilmText, Hits
from yingping.topics.vectors import known_words, vectors_at, word_numbers


class Bags:
    """Bags of words, [text, word of the bundled model], for some reviews and for their clauses."""

    def __init__(self, text: FilmText, clauses: Clauses, names: Hits) -> None:
        numbers = word_numbers(text.words.word.distinct)[text.words.word.codes]
        # Names count as unknown words, so that 达叔 and 吴孟达 have the same gist.
        numbers[text.word_at[text.covered_by(names)]] = 0
        # A review of punctuation alone has words, but no clause to hold them.
        has_clause = text.words.per_item(clauses.lengths > 0)
        self._words, self._numbers = text.words.where(has_clause), numbers[has_clause]
        self._clause = clauses.rows_holding(self._words, self._words.start)
        self.of_reviews = _bags(self._numbers, text.review_of_word[has_clause], len(clauses))
        self.of_clauses = _bags(self._numbers, self._clause, len(clauses.start))

    @cached_property
    def gists(self) -> tuple[Floats, Floats]:
        """Give the gists of the clauses, and those of the reviews."""
        return gists(self.of_clauses), gists(self.of_reviews)

    def of_parts(self, clauses: Integers, starts: Integers, ends: Integers) -> sparse.csr_array:
        """Build a bag for each clause from its words between two offsets in its review."""
        spans = np.zeros((2, self.of_clauses.shape[0]), int)
        spans[:, clauses] = starts, ends
        first, last = spans[:, self._clause]
        is_inside = (self._words.start >= first) & (self._words.end <= last)
        return _bags(self._numbers[is_inside], self._clause[is_inside], spans.shape[1])[clauses]


def gists(bags: sparse.csr_array) -> Floats:
    """[text, dimension]. A text that says much has a length near one, and an empty one zero."""
    used, places = np.unique(bags.indices, return_inverse=True)
    bags = sparse.csr_array((bags.data, places, bags.indptr), (bags.shape[0], len(used)))
    # The projection's first output says how much a word matters, and the rest is its direction.
    [(weights, bias)] = all_layers()["gists"]
    outputs = vectors_at(used) @ weights + bias
    sums = bags @ (sigmoid(outputs[:, :1]) * outputs[:, 1:])
    return np.asarray(sums / np.sqrt(np.square(sums).sum(1, keepdims=True) + 1))


def _bags(words: Integers, owners: Integers, size: int) -> sparse.csr_array:
    cells = np.ones(len(words), np.float32), words, np.searchsorted(owners, np.arange(size + 1))
    return sparse.csr_array(cells, (size, known_words()))
