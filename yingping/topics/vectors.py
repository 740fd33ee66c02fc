"""The bundled model's word vectors, read without torch."""

import json
from collections.abc import Iterable
from functools import cache

import numpy as np
from safetensors import safe_open

from yingping.core.arrays import Floats, Integers
from yingping.core.folders import BUNDLED_MODEL


def word_vectors(words: Iterable[str]) -> Floats:
    """[word, dimension], each of length one. An unknown word's is zero."""
    return unit(_bundled()[1][word_numbers(words)].astype(np.float32))


def word_numbers(words: Iterable[str]) -> Integers:
    """Each word's row in `all_vectors`. Unknown words share row 0."""
    numbers = _bundled()[0]
    return np.array([numbers.get(word, 0) for word in words], int)


def all_vectors() -> Floats:
    # Scaled in place, since copies of so large a table would slow every summary's start.
    vectors = _bundled()[1].astype(np.float32)
    vectors /= _lengths(vectors)
    return vectors


def unit(vectors: Floats) -> Floats:
    """Scale each row to a length of one."""
    return vectors / _lengths(vectors)


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-6)[:, None])


@cache
def _bundled() -> tuple[dict[str, int], Integers]:
    """The table is stored as bytes with a scale for each word, which a direction does not need."""
    words = json.loads((BUNDLED_MODEL / "lexicon.json").read_bytes())["words"]
    with safe_open(BUNDLED_MODEL / "network.safetensors", "numpy") as weights:
        table = weights.get_tensor("words.weight")
    table[0] = 0
    return {word: at for at, word in enumerate(words, 1)}, table
