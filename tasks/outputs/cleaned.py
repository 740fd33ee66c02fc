"""The cleaned reviews and their split, as later stages read them."""

from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from safetensors.numpy import load_file

from storage.artifacts import Artifact
from storage.shards import read_table
from yingping.core.arrays import Flags
from yingping.core.folders import TRAINED_KEYS
from yingping.corpus.labels import NO_LABEL
from yingping.corpus.partition import Partition


def read_partition(split: Artifact) -> Partition:
    table = read_table(split / "sides.parquet")
    names = ("film", "key", "label", "stars", "weight", "is_doubtful")
    films, keys, labels, stars, weights, is_doubtful = (table[n].to_numpy() for n in names)
    train, validation, test = (
        pc.equal(table["side"], side).to_numpy() for side in ("train", "validation", "test")
    )
    can_judge = (labels != NO_LABEL) & ~is_doubtful
    held_out = validation & can_judge, test & can_judge, validation & (stars == 3) & ~is_doubtful
    known = films, keys, labels, stars, weights, is_doubtful
    return Partition(*known, train, *held_out, table["is_corrected"].to_numpy())


def trained_keys(model: Path | None) -> NDArray[np.uint64]:
    """Hashes of the texts that the model in a folder has learned from."""
    return load_file(model / TRAINED_KEYS)["keys"] if model else np.zeros(0, np.uint64)


def texts_of(cleaned: Artifact, rows: Flags | None, column: str = "text") -> list[str]:
    """Return the texts of the chosen rows, or all texts if `rows` is None."""
    texts = read_table(cleaned / "reviews.parquet", [column])[column]
    chosen: list[str] = (texts if rows is None else texts.filter(rows)).to_pylist()
    return chosen
