"""The split's artifact, as later stages read it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from storage.shards import read_table
from yingping.columns import Flags, Floats, Integers
from yingping.labels import NO_LABEL


@dataclass(frozen=True)
class Sides:
    """A row for each cleaned review. Validation and test hold labelled reviews only."""

    films: NDArray[np.object_]
    keys: NDArray[np.uint64]
    labels: Integers
    stars: Floats
    weights: Floats
    train: Flags
    validation: Flags
    test: Flags

    @classmethod
    def read(cls, split: Path) -> "Sides":
        table = read_table(split / "sides.parquet")
        films, keys, labels, stars, weights = (
            table[name].to_numpy() for name in ("film", "key", "label", "stars", "weight")
        )
        train, validation, test = (
            pc.equal(table["side"], side).to_numpy() for side in ("train", "validation", "test")
        )
        has_label = labels != NO_LABEL
        return cls(
            films, keys, labels, stars, weights, train, validation & has_label, test & has_label
        )


def texts_of(clean: Path, rows: Flags, column: str = "text") -> list[str]:
    texts: list[str] = (
        read_table(clean / "reviews.parquet", [column])[column].filter(rows).to_pylist()
    )
    return texts
