"""The `distil` stage's artifact: shards with a row of soft labels for each cleaned review."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import from_table, read_table, shard_paths, to_table, write_table
from yingping.model.training.soft_labels import ClauseLabels, SoftLabels
from yingping.opinions.links import Links


def write_soft_labels(path: Path, labels: SoftLabels) -> None:
    columns = {"has_links": pa.array(labels.has_links)} | {
        name: pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])
        for name, matrix in (("verdicts", labels.verdicts), ("ratings", labels.ratings))
    }
    for ragged in (labels.clauses, labels.links):
        table = to_table(ragged)
        columns |= dict(zip(table.column_names, table.columns, strict=True))
    write_table(path, pa.table(columns))


def read_soft_labels(artifact: Artifact) -> SoftLabels:
    table = pa.concat_tables(map(read_table, shard_paths(artifact.folder)))
    verdicts, ratings = (
        np.asarray(table[name].combine_chunks().flatten()).reshape(len(table), -1)
        for name in ("verdicts", "ratings")
    )
    ragged = from_table(ClauseLabels, table), from_table(Links, table)
    return SoftLabels(verdicts, ratings, *ragged, table["has_links"].to_numpy())
