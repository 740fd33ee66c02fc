"""Reads Parquet files in chunks, with nested columns flattened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from storage.files import chunks, limits
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.sources import Chunk, Source, unique_names


def open_parquet(path: Path) -> Source:
    with _opened(path) as file:
        empty = _flat(file.schema_arrow.empty_table())
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if any(group.total_byte_size > limits.UNPACKED_BYTES for group in groups):
            raise UnclearFileError("too_large", path, limit=limits.UNPACKED_BYTES >> 20)

    def read() -> Iterator[Chunk]:
        with _opened(path) as file:
            if file.metadata.num_rows == 0:
                yield Chunk(empty)
            for batch in file.iter_batches(chunks.ROWS, use_threads=False):
                batch.validate(full=True)
                yield Chunk(_flat(pa.table(batch)))

    return Source(path, "Parquet", empty.column_names, True, read)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return pa.table(table.columns, unique_names(table.column_names))


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as file:
        try:
            yield pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise UnclearFileError("damaged_file", path, cause=str(error).strip()) from None
