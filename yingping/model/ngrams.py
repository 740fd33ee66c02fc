"""Logistic regression over character 1- to 3-grams, scaled by rarity and by one-sidedness."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from yingping.core.arrays import Floats, Integers, consecutive_batches
from yingping.core.keys import Keys, combine, commonest, find
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.model.logistic import fit_logistic

_MIN_TEXTS = 2
_MAX_NGRAMS = 350_000
PULL = 0.3
_CHARACTERS_PER_BATCH = 1_000_000


@dataclass(frozen=True)
class NgramModel:
    keys: Keys
    scale: Floats
    coefficients: Floats
    """One for each key, then the intercept."""

    def log_odds(self, texts: Sequence[str]) -> Floats:
        """Return the log odds of praise for texts that are already normalised."""
        odds = [
            np.bincount(rows, values * self.coefficients[columns], size)
            for size, rows, columns, values in _weighted_ngrams(texts, self.keys, self.scale)
        ]
        return np.concatenate([np.zeros(0), *odds], dtype=float) + float(self.coefficients[-1])

    def save(self, path: Path) -> None:
        path.write_bytes(save(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> "NgramModel":
        return cls(**load_file(path))


def fit_ngrams(
    texts: Sequence[str],
    labels: Integers,
    weights: Floats,
    base: NgramModel | None = None,
    leans: Floats | None = None,
    pull: float = PULL,
) -> NgramModel:
    """Fit with an L2 penalty of strength `pull`, towards zero or the coefficients of a `base`."""
    from scipy import sparse

    rated = np.flatnonzero(labels != NO_LABEL)
    texts, labels = [texts[row] for row in rated.tolist()], labels[rated]
    weights = balanced_weights(labels, weights[rated])
    keys, scale = _common_ngrams(texts, labels, weights)
    prior = np.zeros(len(keys) + 1)
    if base:
        keys, firsts = np.unique(np.concatenate([base.keys, keys]), return_index=True)
        scale = np.concatenate([base.scale, scale])[firsts]
        prior = np.append(np.append(base.coefficients[:-1], prior)[firsts], base.coefficients[-1])
    matrix = sparse.vstack(
        [
            sparse.csr_array((values, (rows, columns)), (size, len(keys)), np.float32)
            for size, rows, columns, values in _weighted_ngrams(texts, keys, scale)
        ],
        format="csr",
    )
    given = 0.0 if leans is None else leans[rated]
    coefficients, _ = fit_logistic(matrix, labels, weights, prior, pull, given_odds=given)
    return NgramModel(keys, scale, coefficients.astype(np.float16))


def _common_ngrams(texts: Sequence[str], labels: Integers, weights: Floats) -> tuple[Keys, Floats]:
    """Return keys, and the geometric mean of each one's IDF and its naive Bayes log ratio."""
    keys = np.concatenate([keys for _, _, keys, _ in _counted_ngrams(texts)])
    keys, counts = np.unique(keys, return_counts=True)
    kept = commonest(counts, _MIN_TEXTS, _MAX_NGRAMS)
    keys, rarity = keys[kept], 1 + np.log((1 + len(texts)) / (1 + counts[kept]))
    masses = np.zeros(2 * len(keys))
    for batch, rows, found, _ in _counted_ngrams(texts):
        columns = find(keys, found)
        rows, columns = rows[columns >= 0] + batch.start, columns[columns >= 0]
        masses += np.bincount(2 * columns + labels[rows], weights[rows], len(masses))
    blame, praise = masses.reshape(-1, 2).T
    ratio = (praise + 2) / (blame + 2) * (blame.sum() + 1) / (praise.sum() + 1)
    return keys, np.sqrt(rarity * (np.abs(np.log(ratio)) + 0.1)).astype(np.float16)


def _weighted_ngrams(
    texts: Sequence[str], known: Keys, scale: Floats
) -> Iterator[tuple[int, Integers, Integers, Floats]]:
    for batch, rows, keys, counts in _counted_ngrams(texts):
        columns = find(known, keys)
        rows, counts, columns = (each[columns >= 0] for each in (rows, counts, columns))
        values = (1 + np.log(counts)) * scale[columns]
        lengths = np.sqrt(np.bincount(rows, values**2))
        yield batch.stop - batch.start, rows, columns, values / lengths[rows]


def _counted_ngrams(texts: Sequence[str]) -> Iterator[tuple[slice, Integers, Keys, Integers]]:
    """Yield each batch's rows, and the text, key and count of every n-gram in it."""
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
        yield batch, owners, found.astype(np.uint32), counts
