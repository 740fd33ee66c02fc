"""The split's artifact, as later stages read it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from storage.shards import read_table
from yingping.columns import Flags, Floats, Integers
from yingping.corpus.labels import NO_LABEL


@dataclass(frozen=True)
class Sides:
    """A row for each cleaned review. Validation and test hold trusted labels only."""

    films: NDArray[np.object_]
    keys: NDArray[np.uint64]
    labels: Integers
    stars: Floats
    weights: Floats
    is_doubtful: Flags
    train: Flags
    validation: Flags
    test: Flags

    @classmethod
    def read(cls, split: Path) -> "Sides":
        table = read_table(split / "sides.parquet")
        names = ("film", "key", "label", "stars", "weight", "is_doubtful")
        films, keys, labels, stars, weights, is_doubtful = (table[n].to_numpy() for n in names)
        train, validation, test = (
            pc.equal(table["side"], side).to_numpy() for side in ("train", "validation", "test")
        )
        can_judge = (labels != NO_LABEL) & ~is_doubtful
        validation, test = validation & can_judge, test & can_judge
        return cls(films, keys, labels, stars, weights, is_doubtful, train, validation, test)


def texts_of(clean: Path, rows: Flags, column: str = "text") -> list[str]:
    texts: list[str] = (
        read_table(clean / "reviews.parquet", [column])[column].filter(rows).to_pylist()
    )
    return texts
