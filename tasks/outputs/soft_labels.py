"""The `distil` stage's artifact: a row for each cleaned review, null where it has no label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import read_table, to_table, write_table
from yingping.core.arrays import Floats, Integers, bounds_of
from yingping.core.sides import SIDES
from yingping.model.training.soft_labels import ClauseLabels, SoftLabels
from yingping.text.clauses import Clauses

_FILE = "labels.parquet"


def label_table(
    rows: list[int], texts: Sequence[str], stars: Floats, sides: Floats, aspects: Floats
) -> pa.Table:
    bounds = Clauses.of([texts[row] for row in rows]).bounds
    columns = {"row": pa.array(rows, pa.int64()), "stars": _fixed(stars)}
    table = to_table(ClauseLabels(bounds, sides), columns)
    return table.append_column("aspects", to_table(ClauseLabels(bounds, aspects))["sides"])


def write_soft_labels(
    folder: Path, reviews: int, labelled: pa.Table, rows: Integers, scores: Floats
) -> None:
    """`rows` got their `scores` while the teacher was tuned. Those of `labelled` are later."""
    stars = np.full((reviews, 5), np.nan, np.float32)
    stars[rows] = scores
    own, later = labelled["row"].to_numpy(), _matrix(labelled["stars"].combine_chunks(), 5)
    stars[own] = np.where(np.isnan(later), stars[own], later)
    places = np.full(reviews, -1)
    places[own] = np.arange(len(own))
    clauses = labelled.select(["sides", "aspects"]).take(pa.array(places, mask=places < 0))
    write_table(folder / _FILE, clauses.append_column("stars", _fixed(stars)))


def read_soft_labels(artifact: Artifact) -> SoftLabels:
    table = read_table(artifact / _FILE, ["stars", "sides"])
    sides = table["sides"].combine_chunks()
    bounds = bounds_of(sides.value_lengths().fill_null(0).to_numpy())
    clauses = ClauseLabels(bounds, _matrix(sides.flatten(), len(SIDES)))
    return SoftLabels.of_scores(_matrix(table["stars"].combine_chunks(), 5), clauses)


def _fixed(matrix: Floats) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def _matrix(rows: pa.Array, width: int) -> Floats:
    return np.asarray(rows.flatten()).reshape(-1, width)
