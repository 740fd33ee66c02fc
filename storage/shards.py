"""Stores words, pairs and features as Parquet, with a row per review and a list in each cell."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from yingping.core.arrays import Ragged, Strings, bounds_of

ROWS_PER_SHARD = 2000
# Below this many shards, array work on them all is faster than starting processes.
MANY_SHARDS = 50
R = TypeVar("R", bound=Ragged)


def shard_path(folder: Path, index: int) -> Path:
    return folder / f"part-{index:05}.parquet"


def shard_paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("part-*.parquet"))


def shard_rows(index: int) -> slice:
    """Shard `index` of every stage holds these rows of the cleaned reviews."""
    return slice(index * ROWS_PER_SHARD, (index + 1) * ROWS_PER_SHARD)


def list_of(kind: pa.DataType) -> pa.DataType:
    """Name a list's items as Parquet does, so that rows read back are written as the same bytes."""
    return pa.list_(pa.field("element", kind))


def to_table(ragged: Ragged, extra: Mapping[str, Any] | None = None) -> pa.Table:
    offsets = pa.array(ragged.bounds, pa.int32())
    columns = dict(extra or {})
    for name, column in ragged.columns().items():
        if isinstance(column, Strings):
            values = pa.array(column.distinct, pa.string()).take(column.codes)
        elif column.ndim == 2:
            values = pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])
        else:
            values = pa.array(column, pa.int32())
        columns[name] = pa.ListArray.from_arrays(offsets, values, list_of(values.type))
    return pa.table(columns)


def from_table(kind: type[R], table: pa.Table) -> R:
    lists = {field.name: table[field.name].combine_chunks() for field in fields(kind)[1:]}
    columns = {name: _column(cells.flatten()) for name, cells in lists.items()}
    return kind(bounds_of(next(iter(lists.values())).value_lengths().to_numpy()), **columns)


def write_table(path: Path, table: pa.Table, **options: Any) -> None:
    options = {"compression": "zstd", "row_group_size": ROWS_PER_SHARD} | options
    with arrow_file(path, "wb") as file:
        pq.write_table(table.combine_chunks(), file, **options)


def read_table(path: Path, columns: list[str] | None = None, shard: int | None = None) -> pa.Table:
    """Read a Parquet file or, given `shard`, only that shard's rows of a file of all reviews."""
    # Unlike pq.read_table, this does not import pyarrow.dataset, and with it pandas.
    with arrow_file(path, "rb") as source, pq.ParquetFile(source) as file:
        return file.read(columns) if shard is None else file.read_row_group(shard, columns)


def read_shard(kind: type[R], path: Path) -> R:
    return from_table(kind, read_table(path, [field.name for field in fields(kind)[1:]]))


def read_shards(kind: type[R], folder: Path) -> Iterator[tuple[slice, R]]:
    """Yield each shard with the slice of the cleaned reviews that it describes."""
    for index, path in enumerate(shard_paths(folder)):
        yield shard_rows(index), read_shard(kind, path)


def arrow_file(path: Path, mode: str = "rb") -> pa.OSFile:
    """Open a file by its path's bytes, as Arrow would encode it as UTF-8 in any locale."""
    return pa.OSFile(os.fsencode(path), mode)


def _column(values: pa.Array) -> Any:
    if pa.types.is_string(values.type):
        return Strings.of_arrow(values)
    if pa.types.is_fixed_size_list(values.type):
        return np.asarray(values.flatten()).reshape(-1, values.type.list_size)
    return values.to_numpy()
