"""Logistic regression over the TF-IDF of character 1- to 3-grams."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from yingping.classifiers.logistic import fit_logistic
from yingping.columns import Floats, Integers, consecutive_batches
from yingping.keys import Keys, combine, commonest, find
from yingping.labels import NO_LABEL, balanced_weights

_MIN_TEXTS = 2
_MAX_NGRAMS = 350_000
_PULL = 0.3
_CHARACTERS_PER_BATCH = 1_000_000


@dataclass(frozen=True)
class NgramModel:
    keys: Keys
    rarity: Floats
    coefficients: Floats
    """One for each key, then the intercept."""

    def log_odds(self, texts: Sequence[str]) -> Floats:
        """`texts` are normalised."""
        odds = [
            np.bincount(rows, values * self.coefficients[columns], size)
            for size, rows, columns, values in _tf_idf(texts, self.keys, self.rarity)
        ]
        result: Floats = np.concatenate([np.zeros(0), *odds]) + float(self.coefficients[-1])
        return result

    def save(self, path: Path) -> None:
        save_file(asdict(self), path)

    @classmethod
    def load(cls, path: Path) -> "NgramModel":
        return cls(**load_file(path))


def fit_ngrams(
    texts: Sequence[str], labels: Integers, weights: Floats, base: NgramModel | None = None
) -> NgramModel:
    """With a `base`, its n-grams are kept and its coefficients are the prior."""
    from scipy import sparse

    rated = np.flatnonzero(labels != NO_LABEL)
    texts, labels, weights = [texts[row] for row in rated], labels[rated], weights[rated]
    keys, rarity = _common_ngrams(texts)
    prior = np.zeros(len(keys) + 1)
    if base:
        keys, firsts = np.unique(np.concatenate([base.keys, keys]), return_index=True)
        rarity = np.concatenate([base.rarity, rarity])[firsts]
        prior = np.append(np.append(base.coefficients[:-1], prior)[firsts], base.coefficients[-1])
    matrix = sparse.vstack(
        [
            sparse.csr_array((values, (rows, columns)), (size, len(keys)), np.float32)
            for size, rows, columns, values in _tf_idf(texts, keys, rarity)
        ],
        format="csr",
    )
    coefficients, _ = fit_logistic(matrix, labels, balanced_weights(labels, weights), prior, _PULL)
    return NgramModel(keys, rarity, coefficients.astype(np.float16))


def _common_ngrams(texts: Sequence[str]) -> tuple[Keys, Floats]:
    keys = np.concatenate([keys for _, _, keys, _ in _counted_ngrams(texts)])
    keys, counts = np.unique(keys, return_counts=True)
    kept = commonest(counts, _MIN_TEXTS, _MAX_NGRAMS)
    return keys[kept], (1 + np.log((1 + len(texts)) / (1 + counts[kept]))).astype(np.float16)


def _tf_idf(
    texts: Sequence[str], known: Keys, rarity: Floats
) -> Iterator[tuple[int, Integers, Integers, Floats]]:
    for size, rows, keys, counts in _counted_ngrams(texts):
        columns = find(known, keys)
        rows, counts, columns = (each[columns >= 0] for each in (rows, counts, columns))
        values = (1 + np.log(counts)) * rarity[columns]
        yield size, rows, columns, values / np.sqrt(np.bincount(rows, values**2))[rows]


def _counted_ngrams(texts: Sequence[str]) -> Iterator[tuple[int, Integers, Keys, Integers]]:
    """For a batch at a time: its size, and each (text, n-gram) in it with its count."""
    for batch in consecutive_batches(map(len, texts), _CHARACTERS_PER_BATCH):
        points = np.frombuffer("".join(texts[batch]).encode("utf-32-le"), "<u4")
        lengths = list(map(len, texts[batch]))
        rows = np.repeat(np.arange(len(lengths), dtype=np.uint64), lengths)
        keys, cells = np.zeros_like(points), []
        for extra in range(3):
            keys = combine(keys[: len(points[extra:])], points[extra:])
            first = rows[: len(keys)]
            cells.append((first << np.uint64(32) | keys)[first == rows[extra:]])
        found, counts = np.unique(np.concatenate(cells), return_counts=True)
        owners = (found >> np.uint64(32)).astype(np.int32)
        yield len(lengths), owners, found.astype(np.uint32), counts
