"""Texts as the opinion network reads them: passages of bounded length, and their clauses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yingping.core.arrays import Integers, padded_batches
from yingping.opinions.grammar import DEGREES, Phrases, Role
from yingping.text.clauses import Clauses
from yingping.text.words import Words

# Every word of a passage is scored against every other. The cap keeps a long review's cost linear.
MAX_PASSAGE_WORDS = 128
# Columns of `Passages.ids`. In the first three, 0 stands for unknown.
WORD, FIRST_CHARACTER, LAST_CHARACTER, KIND = range(4)
KINDS = len(Role) * len(DEGREES) * 2 * 2


class Vocabulary:
    """The words and characters that have vectors, commonest first and numbered from 1."""

    def __init__(self, words: Sequence[str], characters: str) -> None:
        self.words = {word: row for row, word in enumerate(words, start=1)}
        self.characters = {char: row for row, char in enumerate(characters, start=1)}


class Batch(NamedTuple):
    rows: Tensor
    """[passage, step]: each word's row among all words. Padding repeats the last word."""
    is_word: Tensor
    """[passage, step]: false for padding."""
    ids: Tensor
    clause: Tensor
    """[passage, step]: the word's row in `clauses`."""
    clauses: Tensor
    """The batch's clauses, as rows among all clauses."""


@dataclass(frozen=True)
class Passages:
    words: Words
    phrases: Phrases
    bounds: Integers
    """Passage `i` has the words from `bounds[i]` up to `bounds[i + 1]`."""
    ids: Integers
    clause: Integers
    """For each word, numbered through all the texts. None runs on into the next passage."""
    written_clause: Integers
    """For each of those clauses, its place in `clause_spans` of its text."""

    @classmethod
    def of(cls, texts: Sequence[str], words: Words, vocabulary: Vocabulary) -> "Passages":
        clauses = Clauses.of(texts)
        words = words.where(words.per_item(clauses.lengths > 0))
        written = clauses.holding(words, words.start)
        bounds = _passage_bounds(words)
        opens = np.diff(written, prepend=-1) > 0
        opens[bounds[:-1]] = True
        phrases = Phrases.of(words)
        kind = phrases.role.astype(np.int32) * len(DEGREES) + phrases.degree
        columns = [
            words.word.map(lambda word: vocabulary.words.get(word, 0), np.int32),
            words.word.map(lambda word: vocabulary.characters.get(word[0], 0), np.int32),
            words.word.map(lambda word: vocabulary.characters.get(word[-1], 0), np.int32),
            (kind * 2 + phrases.is_negated) * 2 + opens,
        ]
        ids = np.stack(columns, axis=1)
        return cls(words, phrases, bounds, ids, np.cumsum(opens) - 1, written[opens])

    def batches(self, chosen: Integers, words: int, padding: float = inf) -> Iterator[Batch]:
        """The chosen passages, those of like length together, with about `words` in a batch."""
        lengths = np.diff(self.bounds)
        order = chosen[np.argsort(lengths[chosen], kind="stable")]
        for rows in padded_batches(order, lengths, words, padding=padding):
            yield self._batch(self.bounds[rows], lengths[rows])

    def _batch(self, starts: Integers, lengths: Integers) -> Batch:
        # A link needs two steps.
        steps = np.arange(max(lengths.max(), 2))
        rows = starts[:, None] + np.minimum(steps, lengths[:, None] - 1)
        clauses, clause = np.unique(self.clause[rows], return_inverse=True)
        arrays = rows, steps < lengths[:, None], self.ids[rows], clause, clauses
        return Batch(*map(torch.from_numpy, arrays))


def _passage_bounds(words: Words) -> Integers:
    """A short text is one passage. A long one is cut between sentences."""
    sentences = words.sentence_bounds()
    cuts = []
    for text in np.flatnonzero(words.lengths > MAX_PASSAGE_WORDS):
        start, end = words.bounds[text : text + 2]
        while end - start > MAX_PASSAGE_WORDS:
            start = sentences[np.searchsorted(sentences, start + MAX_PASSAGE_WORDS, "right") - 1]
            cuts.append(start)
    return np.union1d(words.bounds, np.array(cuts, np.int64))
