"""Finds a file's format, from its contents first and then from its name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from storage.files import limits
from storage.files.databases import open_database
from storage.files.delimited import open_delimited
from storage.files.json_file import open_json
from storage.files.text_file import BYTE_ORDER_MARK, TextFile
from storage.files.workbooks import open_sheets
from yingping.core.errors import YingpingError
from yingping.tabular.sources import BATCH_ROWS, Chunk, Source, unique_names

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".webarchive")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jl")
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".sqlite", ".sqlite3", ".db"),
    *_JSON_SUFFIXES,
)
_PARQUET_MARK = b"PAR1"
_SQLITE_MARK = b"SQLite format 3\0"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PAGE_STARTS = ("<!doctype", "<html", "<!--", "<?xml", "<head", "<script", "<table", "<meta")


def open_source(
    path: Path,
    expected: Sequence[str],
    sheet: str | None,
    encoding: str | None,
    separator: str | None,
) -> Source:
    mark = _mark(path)
    if mark == _PARQUET_MARK:
        return _open_parquet(path)
    if mark == _SQLITE_MARK:
        return open_database(path, sheet, expected)
    if mark in _WORKBOOK_MARKS:
        return open_sheets(path, sheet, expected)
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".xlsx"):
        raise YingpingError(f"{path} is empty or damaged: it is not {suffix[1:]}. Save it again.")
    file = TextFile.open(path, encoding)
    if is_page(path, encoding):
        raise YingpingError(
            f"{path} is a web page, not a table. Import it, then use `yingping export` for a table."
        )
    if suffix in _JSON_SUFFIXES or _start(file).startswith(('{"', '[{"', '[[{"')):
        return open_json(file, expected)
    return open_delimited(file, expected, separator)


def is_page(path: Path, encoding: str | None = None) -> bool:
    if _mark(path) in (_PARQUET_MARK, _SQLITE_MARK, *_WORKBOOK_MARKS):
        return False
    if path.suffix.lower() in PAGE_SUFFIXES:
        return True
    return _start(TextFile.open(path, encoding)).lower().startswith(_PAGE_STARTS)


def _mark(path: Path) -> bytes:
    if not path.is_file():
        problem = "is not a plain file" if path.exists() else "does not exist"
        raise YingpingError(f"{path} {problem}. Check the path, and give a file of reviews.")
    with path.open("rb") as file:
        start = file.read(len(_SQLITE_MARK))
    return start if start == _SQLITE_MARK else start[:4]


def _start(file: TextFile) -> str:
    with file.path.open(encoding=file.encoding, errors="replace") as text:
        return "".join(text.read(1000).lstrip(BYTE_ORDER_MARK).split())


def _open_parquet(path: Path) -> Source:
    with _parquet(path) as file:
        empty = _flat(file.schema_arrow.empty_table())
        names = unique_names(empty.column_names)
        groups = [file.metadata.row_group(place) for place in range(file.num_row_groups)]
        if any(group.total_byte_size > limits.UNPACKED_BYTES for group in groups):
            raise YingpingError(
                f"A row group of {path} unpacks to over {limits.UNPACKED_BYTES >> 20:,} MB, which "
                "is the limit. Write it again with smaller row groups."
            )

    def chunks() -> Iterator[Chunk]:
        with _parquet(path) as file:
            if file.metadata.num_rows == 0:
                yield Chunk(empty.rename_columns(names))
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                batch.validate(full=True)
                yield Chunk(_flat(pa.Table.from_batches([batch])).rename_columns(names))

    return Source(path, "Parquet", names, True, chunks)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table.replace_schema_metadata()


@contextmanager
def _parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as file:
            yield pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
    except PermissionError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise YingpingError(
            f"{path} is damaged or cut short ({str(error).strip()}). Copy or save it again."
        ) from None
