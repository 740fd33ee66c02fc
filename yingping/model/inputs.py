"""What a network reads: a row for each word, with the features of the pair that it depends in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers, Ragged, bounds_of
from yingping.core.catalogue import Design
from yingping.hmm.features import Features
from yingping.hmm.polarity import FEATURES
from yingping.text.clauses import Clauses
from yingping.text.normalise import is_punctuation
from yingping.text.words import Words

# Columns of `Inputs.ids`. In each, 0 stands for unknown or absent.
WORD, FIRST_CHARACTER, LAST_CHARACTER, RELATION, SYMBOL = range(5)
# And which of its text's clauses holds the word, from 0.
CLAUSE = 5


@dataclass(frozen=True)
class Inputs(Ragged):
    ids: Integers
    polarity: Floats

    def distinct_words(self) -> tuple["Inputs", "Inputs"]:
        """Return one text of the distinct words, and these texts with each word's place in it."""
        ids = np.pad(self.ids.astype(np.int64), ((1, 0), (0, 0)))
        keys = ids[:, WORD] << 40 | ids[:, FIRST_CHARACTER] << 20 | ids[:, LAST_CHARACTER]
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        one_text = Inputs(bounds_of([len(firsts)]), ids[firsts], np.zeros((len(firsts), 1)))
        ids[:, WORD] = places
        return one_text, Inputs(self.bounds, ids[1:], self.polarity)


class Lexicon:
    """The words and characters that have vectors, numbered from 1."""

    def __init__(self, words: Sequence[str], characters: str) -> None:
        self.words = {word: row for row, word in enumerate(words, start=1)}
        self.characters = {char: row for row, char in enumerate(characters, start=1)}

    def knows_any(self, words: Words) -> Flags:
        """Whether each text has a word, or a Chinese character, that training met."""
        return words.where(words.word.map(self._knows, bool)).lengths > 0

    def _knows(self, word: str) -> bool:
        if word in self.words:
            return not (is_punctuation(word) or word.isdigit())
        return not self._chinese_met.isdisjoint(word)

    @cached_property
    def _chinese_met(self) -> frozenset[str]:
        return frozenset(char for char in set("".join(self.words)) if "㐀" <= char <= "鿿")


def build_inputs(
    words: Words, clauses: Clauses, features: Features | None, lexicon: Lexicon, design: Design
) -> Inputs:
    ids = np.zeros((words.bounds[-1], 6), np.int32)
    ids[:, CLAUSE] = clauses.holding(words, words.start)
    polarity = np.zeros((len(ids), len(FEATURES)), np.float16)
    character = lexicon.characters.get
    ids[:, WORD] = words.word.map(lambda word: lexicon.words.get(word, 0), np.int32)
    ids[:, FIRST_CHARACTER] = words.word.map(lambda word: character(word[0], 0), np.int32)
    ids[:, LAST_CHARACTER] = words.word.map(lambda word: character(word[-1], 0), np.int32)
    if features is not None:
        rows = features.per_item(words.bounds[:-1]) + features.position
        ids[rows, RELATION] = features.relation + 1
        ids[rows, SYMBOL] = features.symbol + 1
        polarity[rows] = features.polarity
    # Two bytes are mostly enough, and inputs are most of a large run's memory.
    inputs = Inputs(words.bounds, ids.astype(np.min_scalar_type(ids.max(initial=0))), polarity)
    # With no word vectors to read, the network steps over pairs alone, as in the paper.
    return inputs if design.words else inputs.where(ids[:, SYMBOL] > 0)
