"""Pairs as numbers, and the symbols that an HMM sees when a pair is rare or new."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yingping.core.arrays import Integers, Ragged
from yingping.core.keys import Keys, combine, commonest, find, word_key
from yingping.parser.pairs import Pairs

# State 0 stands for any relation that training did not meet.
OTHER_RELATION = "?"


@dataclass(frozen=True)
class Observations(Ragged):
    dependent: Keys
    head: Keys
    relation: Integers

    @classmethod
    def of(cls, pairs: Pairs, relations: Sequence[str]) -> "Observations":
        states = {relation: state for state, relation in enumerate(relations)}
        return cls(
            pairs.bounds,
            pairs.dependent.map(word_key, np.uint32),
            pairs.head.map(word_key, np.uint32),
            pairs.relation.map(lambda relation: states.get(relation, 0), np.int16),
        )

    def backoff_keys(self) -> list[Keys]:
        """From the most particular to the least: the pair, its dependent, its head."""
        blank = np.ones_like(self.head)
        return [
            combine(self.dependent, self.head),
            combine(self.dependent, blank),
            combine(blank, self.head),
        ]


def choose_symbols(observations: Observations, min_count: int, limit: int) -> Keys:
    """Choose the frequent pairs as symbols, then the frequent words among the remaining pairs."""
    chosen = []
    uncaught = np.ones(len(observations.head), bool)
    for keys, share in zip(observations.backoff_keys(), (0.6, 0.3, 0.1), strict=True):
        distinct, counts = np.unique(keys[uncaught], return_counts=True)
        chosen.append(distinct[commonest(counts, min_count, int(limit * share))])
        uncaught &= find(chosen[-1], keys) < 0
    return np.unique(np.concatenate(chosen))


def symbols_of(observations: Observations, known: Keys, states: int) -> Integers:
    """Give each pair its most specific symbol. The last resort is its relation, below `states`."""
    symbols = observations.relation.astype(np.int32)
    for keys in reversed(observations.backoff_keys()):
        rows = find(known, keys)
        symbols = np.where(rows < 0, symbols, rows + states)
    return symbols
