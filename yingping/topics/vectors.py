"""The bundled model's word vectors, read without torch."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import islice

import numpy as np
from safetensors import safe_open

from yingping.core.arrays import Floats, Integers
from yingping.core.folders import BUNDLED_MODEL

_COMMON_WORDS = 5000


def word_vectors(words: Iterable[str]) -> Floats:
    """[word, dimension], each of length one. An unknown word's is zero."""
    return vectors_at(word_numbers(words))


def word_numbers(words: Iterable[str]) -> Integers:
    """Give each word's row in the embedding table. Unknown words share row 0."""
    numbers = _bundled()[0]
    return np.array([numbers.get(word, 0) for word in words], int)


def vectors_at(numbers: Integers) -> Floats:
    return unit(_bundled()[1][numbers].astype(np.float32))


def known_words() -> int:
    return len(_bundled()[1])


@cache
def common_characters() -> frozenset[str]:
    """The characters of the commonest words, which come first in the table."""
    return frozenset("".join(islice(_bundled()[0], _COMMON_WORDS)))


def unit(vectors: Floats) -> Floats:
    """Scale each row to a length of one."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-6)
    return np.asarray(vectors / lengths[:, None])


@cache
def _bundled() -> tuple[dict[str, int], Integers]:
    """Load the vocabulary and its quantised vectors. Unit vectors need none of the scales."""
    words = json.loads((BUNDLED_MODEL / "lexicon.json").read_bytes())["words"]
    with safe_open(BUNDLED_MODEL / "network.safetensors", "numpy") as weights:
        table = weights.get_tensor("words.weight")
    table[0] = 0
    return {word: at for at, word in enumerate(words, 1)}, table
