"""Vectors of words and characters that tell what company each one keeps in film reviews."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yingping.columns import Floats, Integers, Strings
from yingping.keys import find, word_key
from yingping.text.words import Words

WORD_WIDTH = 80
CHARACTER_WIDTH = 40
WIDTH = WORD_WIDTH + 2 * CHARACTER_WIDTH
_WORDS = 20_000
_CHARACTERS = 3000
_CONTEXTS = 3000
# Stored as whole numbers of this size.
_STEP = 1 / 32


@dataclass(frozen=True)
class Vocabulary:
    tables: dict[str, NDArray[Any]]
    """Sorted `.keys` and `.vectors` for `words` and `characters`, and each word's `ranks`."""

    def vectors(self, words: Strings) -> NDArray[np.float32]:
        """[word, WIDTH]: the word, then its first and last character. Zeros where unknown."""
        parts = [
            self._look_up(table, "vectors", [word[part] for word in words.distinct])
            for table, part in [
                ("words", slice(None)),
                ("characters", slice(1)),
                ("characters", slice(-1, None)),
            ]
        ]
        result: NDArray[np.float32] = (np.hstack(parts).astype(np.float32) * _STEP)[words.codes]
        return result

    def ranks(self, words: Strings) -> Integers:
        """1 for the commonest word, and 0 for an unknown one."""
        return self._look_up("words", "ranks", words.distinct).astype(np.int64)[words.codes]

    def _look_up(self, table: str, column: str, items: list[str]) -> NDArray[Any]:
        keys = np.fromiter(map(word_key, items), np.uint32, len(items))
        rows = find(self.tables[f"{table}.keys"], keys)
        values: NDArray[Any] = self.tables[f"{table}.{column}"][rows]
        values[rows < 0] = 0
        return values


def fit_vocabulary(words: Words) -> Vocabulary:
    """The leading factors of each word's mutual information with its neighbours, side by side.

    Keeping left apart from right is what sets 剧情 (before 很) apart from 精彩 (after it).
    """
    from scipy import sparse

    distinct = words.word.distinct
    counts = np.bincount(words.word.codes, minlength=len(distinct))
    by_count = np.argsort(-counts, kind="stable")
    rank = np.argsort(by_count)[words.word.codes]
    text = words.per_item(np.arange(len(words)))
    sides = []
    for gaps in [(-1,), (1,), (-2,), (2,), (-5, -4, -3, 3, 4, 5)]:
        side = sparse.csr_array((len(distinct), _CONTEXTS), dtype=np.float32)
        for gap in gaps:
            neighbour = np.roll(rank, -gap)
            used = (text == np.roll(text, -gap)) & (neighbour < _CONTEXTS)
            ones = np.ones(used.sum(), np.float32)
            side += sparse.csr_array((ones, (rank[used], neighbour[used])), side.shape)
        sides.append(side)
    company = sparse.hstack(sides, format="csr")

    ordered = [distinct[code] for code in by_count]
    ends = Strings.of([word[end] for word in ordered for end in (0, -1)])
    # Each kind of word counts for its characters by the root of its frequency.
    shares = np.repeat(np.maximum(counts[by_count], 1) ** -0.5, 2).astype(np.float32)
    spelled = sparse.csr_array((shares, (ends.codes, np.arange(len(shares)) // 2))) @ company
    common = np.argsort(-spelled.sum(axis=1), kind="stable")[:_CHARACTERS]

    tables: dict[str, NDArray[Any]] = {}
    for name, items, rows, width in [
        ("words", ordered[:_WORDS], company[:_WORDS], WORD_WIDTH),
        ("characters", [ends.distinct[row] for row in common], spelled[common], CHARACTER_WIDTH),
    ]:
        keys = np.array(list(map(word_key, items)), np.uint32)
        tables[f"{name}.keys"], order = np.unique(keys, return_index=True)
        steps = (_factors(rows, width)[order] / _STEP).round()
        tables[f"{name}.vectors"] = steps.clip(-127, 127).astype(np.int8)
        if name == "words":
            tables["words.ranks"] = (order + 1).astype(np.uint16)
    return Vocabulary(tables)


def _factors(counts: Any, width: int) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    cells = counts.tocoo()
    contexts = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[cells.row] * (contexts / contexts.sum())[cells.col]
    # Scaled by the count, since information from a single sighting is mostly noise.
    information = np.log(cells.data / expected).clip(min=0) * np.log1p(cells.data) ** 0.5
    lengths = np.sqrt(np.bincount(cells.row, information**2, counts.shape[0])) + 1e-6
    cells.data = (information / lengths[cells.row]).astype(np.float32)
    left, strengths, _ = randomized_svd(cells.tocsr(), width, n_iter=4, random_state=0)
    vectors = np.pad(left * np.sqrt(strengths), ((0, 0), (0, width - len(strengths))))
    vectors -= vectors.mean(axis=0)
    result: Floats = vectors / (vectors.std(axis=1, keepdims=True) + 1e-6)
    return result
