"""Numbers that stand for words, pairs and texts. Stored models depend on these exact values."""

import hashlib
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Integers

Keys = NDArray[np.uint32]


def word_key(word: str) -> int:
    return zlib.crc32(word.encode())


def combine(first: Integers, second: Integers) -> Keys:
    """Hash an ordered pair of keys into one, with the finaliser of SplitMix64."""
    mixed = (first.astype(np.uint64) << np.uint64(32)) | second.astype(np.uint64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed >> np.uint64(32), np.uint32)


def text_keys(texts: Iterable[str]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def find(known: NDArray[Any], keys: NDArray[Any]) -> Integers:
    """Each key's row in the sorted array `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1, np.int32)
    # A binary search is several times as quick when its keys come in order.
    order = np.argsort(keys)
    rows = np.empty(len(keys), np.int32)
    rows[order] = np.searchsorted(known, keys[order]).clip(max=len(known) - 1)
    return np.where(known[rows] == keys, rows, np.int32(-1))


def commonest(counts: NDArray[Any], at_least: int, limit: int) -> Integers:
    """Rows of the `limit` largest counts that reach `at_least`, in their old order."""
    rows = np.flatnonzero(counts >= at_least)
    return np.sort(rows[np.argsort(-counts[rows], kind="stable")[:limit]])
