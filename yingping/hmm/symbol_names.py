"""Names for the HMM's symbols. It stores only their hashes, so names are found by hashing words."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.core.keys import Keys, combine, find, word_key
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import LEVELS, PolarityHmm
from yingping.parser.pairs import NO_HEAD, Pairs

ANY_WORD = "*"
# Two words are tried as a pair if their ranks by frequency multiply to no more than this.
_RANK_PRODUCT = 6_000_000
_FILTER_BITS = 24


def names_from_pairs(hmm: Hmm, batches: Iterable[Pairs]) -> list[str]:
    """Name the symbols from pairs. The pairs that the HMM was fitted to name all of them."""
    found: dict[int, str] = {}
    for pairs in batches:
        anything = [ANY_WORD] * len(pairs.position)
        dependents, heads = pairs.dependent.tolist(), pairs.head.tolist()
        words = ((dependents, heads), (dependents, anything), (anything, heads))
        levels = Observations.of(pairs, hmm.relations).backoff_keys()
        for keys, (first, second) in zip(levels, words, strict=True):
            symbols, rows = np.unique(find(hmm.symbol_keys, keys), return_index=True)
            for symbol, row in zip(symbols.tolist(), rows.tolist(), strict=True):
                found.setdefault(symbol, pair_name(first[row], second[row]))
    return _all_names(hmm, found)


def names_from_words(hmm: Hmm, polarity: PolarityHmm, vocabulary: Sequence[str]) -> list[str]:
    """Name the symbols from a vocabulary, commonest word first. Some rare ones stay unnamed."""
    words = [NO_HEAD, *vocabulary]
    keys = np.fromiter(map(word_key, words), np.uint32)
    found: dict[int, str] = {}
    alone = Observations(np.array([0, len(keys)]), keys, keys, np.zeros(len(keys), np.int16))
    _, as_dependent, as_head = (find(hmm.symbol_keys, each) for each in alone.backoff_keys())
    for row in np.flatnonzero(as_dependent >= 0):
        found.setdefault(int(as_dependent[row]), pair_name(words[row], ANY_WORD))
    for row in np.flatnonzero(as_head >= 0):
        found.setdefault(int(as_head[row]), pair_name(ANY_WORD, words[row]))

    dependents, heads = np.concatenate(list(_likely_pairs(keys, hmm.symbol_keys)), axis=1)
    symbols = find(hmm.symbol_keys, combine(keys[dependents], keys[heads]))
    fits = (symbols >= 0) & _share_a_relation(hmm, polarity, symbols, keys[dependents], keys[heads])
    order = np.argsort((dependents + 1) * (heads + 1), kind="stable")
    for row in order[fits[order]]:
        found.setdefault(int(symbols[row]), pair_name(words[dependents[row]], words[heads[row]]))
    return _all_names(hmm, found)


def pair_name(dependent: str, head: str) -> str:
    return f"{dependent}→{head or 'ROOT'}"


def _likely_pairs(keys: Keys, wanted: Keys) -> Iterator[Integers]:
    """Yield [2, pair]: the rows of dependents and heads whose hash starts as a wanted one does."""
    is_wanted = np.zeros(1 << _FILTER_BITS, bool)
    is_wanted[wanted >> (32 - _FILTER_BITS)] = True
    for dependent in range(len(keys)):
        joint = combine(keys[dependent : dependent + 1], keys[: _RANK_PRODUCT // (dependent + 1)])
        heads = np.flatnonzero(is_wanted[joint >> (32 - _FILTER_BITS)])
        yield np.stack([np.full_like(heads, dependent), heads])


def _share_a_relation(
    hmm: Hmm, polarity: PolarityHmm, symbols: Integers, dependents: Keys, heads: Keys
) -> Flags:
    """Among millions of guesses, some match a 32-bit hash by chance. This weeds them out.

    The polarity MHMM has met both words of a true pair in a relation that emits the pair.
    """
    relations, rows = np.nonzero(hmm.emissions[:, symbols + len(hmm.relations)])
    is_met = np.ones(len(rows), bool)
    for level, words in (("dependent_relation", dependents), ("head_relation", heads)):
        is_met &= find(polarity.keys[LEVELS.index(level)], combine(words[rows], relations)) >= 0
    return np.bincount(rows[is_met], minlength=len(symbols)) > 0


def _all_names(hmm: Hmm, found: dict[int, str]) -> list[str]:
    hashed = [found.get(row, f"#{key:08x}") for row, key in enumerate(hmm.symbol_keys.tolist())]
    return [*(f"({relation})" for relation in hmm.relations), *hashed]
