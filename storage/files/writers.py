"""Writes tables to a file, escaping any text that a spreadsheet would run as a formula."""

import csv
import io
import json
import math
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from storage.atomic import replacing
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.core.progress import Progress, no_progress
from yingping.tabular.sources import Chunk

# A formula that follows apostrophes is escaped too, so removing one restores the original.
_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_PLAIN_NUMBER = r"^-\d+(\.\d+)?$"
_XLSX_ROWS = 1_048_576
_XLSX_CELL_CHARACTERS = 32_767


def write_tables(
    path: str | Path, tables: Iterable[pa.Table], progress: Progress = no_progress
) -> int:
    """Write tables of one schema as one file, all or nothing. Returns the number of rows."""
    path = expand_home(path)
    check_writable(path)
    rest = iter(tables)
    first = next(rest, pa.table({}))
    rows = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for table in chain([first], rest):
            progress("rows", rows := rows + len(table), 0)
            yield table

    with replacing(path) as target:
        _WRITERS[path.suffix.lower()](target, first.schema, counted())
    return rows


def check_writable(path: Path) -> None:
    """Lets a command refuse a bad output path before it does any slow work."""
    if path.is_dir():
        raise YingpingError(f"{path} is a folder. Give a file's name, such as reviews.csv.")
    if path.suffix.lower() not in _WRITERS:
        raise YingpingError(
            f"The name {path.name} does not say which format to write. "
            f"End it with one of {', '.join(_WRITERS)}."
        )


def unguard_formulas(chunk: Chunk) -> Chunk:
    """Remove the apostrophe that CSV output puts before cells that look like formulas."""
    columns = [pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1") for cells in chunk.rows]
    return chunk._replace(rows=pa.table(columns, chunk.rows.column_names))


def _guard(cells: list[Any]) -> list[str | None]:
    text = pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())
    guarded = pc.replace_substring_regex(text, f"^({_FORMULA})", r"'\1")
    safe: list[str | None] = pc.if_else(
        pc.match_substring_regex(text, _PLAIN_NUMBER), text, guarded
    ).to_pylist()
    return safe


def _write_delimited(
    separator: str, path: Path, schema: pa.Schema, tables: Iterator[pa.Table]
) -> None:
    # Without the byte-order mark, Excel reads Chinese in the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Text is always quoted: where Excel splits at semicolons, `好;=1+1` must stay one cell.
        csv.writer(file, delimiter=separator).writerow(_guard(schema.names))
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        for table in tables:
            writer.writerows(zip(*(_guard(_values(cells)) for cells in table), strict=True))


def _write_jsonl(path: Path, schema: pa.Schema, tables: Iterator[pa.Table]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8", newline="") as file:
        for table in tables:
            for row in zip(*map(_values, table), strict=True):
                file.write(encode(dict(zip(schema.names, row, strict=True))) + "\n")


def _write_parquet(path: Path, schema: pa.Schema, tables: Iterator[pa.Table]) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table.cast(schema))


@contextmanager
def open_workbook(path: Path, **options: Any) -> Iterator[Any]:
    """Yield an XlsxWriter workbook, and save it at `path` if the block succeeds."""
    import xlsxwriter

    usual = {
        "constant_memory": True,
        "use_zip64": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    # Zip in memory, since an archive left open on a full disk prints a traceback when freed.
    packed = io.BytesIO()
    try:
        with (
            TemporaryDirectory("", path.name, path.parent, ignore_cleanup_errors=True) as scratch,
            xlsxwriter.Workbook(packed, usual | options | {"tmpdir": scratch}) as book,
        ):
            yield book
    except xlsxwriter.exceptions.FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _write_xlsx(path: Path, schema: pa.Schema, tables: Iterator[pa.Table]) -> None:
    body = (row for table in tables for row in zip(*map(_values, table), strict=True))
    with open_workbook(path) as book:
        sheet = book.add_worksheet("reviews")
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([schema.names], body)):
            if number == _XLSX_ROWS:
                raise YingpingError(
                    f"A sheet holds at most {_XLSX_ROWS:,} rows. Write .csv or .parquet."
                )
            for place, value in enumerate(row):
                write_cell(sheet, number, place, value)


def write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if value is None:
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float | Decimal) and abs(float(value)) < 1e15:
        sheet.write_number(row, column, value)
    elif isinstance(value, date):
        sheet.write_datetime(row, column, value)
    elif (text := _text(value)) != fitted_to_cell(text):
        raise YingpingError(
            f"Row {row:,} has a text that is too long for a sheet's cell, which holds at most "
            f"{_XLSX_CELL_CHARACTERS:,} characters and counts an emoji as two. "
            "Write .csv, .jsonl or .parquet instead."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def fitted_to_cell(text: str) -> str:
    """Truncate the text with an ellipsis to fit a cell, whose limit is in UTF-16 units."""
    units, most = text.encode("utf-16-le", "surrogatepass"), 2 * _XLSX_CELL_CHARACTERS
    return text if len(units) <= most else units[: most - 2].decode("utf-16-le", "ignore") + "…"


def _values(cells: pa.ChunkedArray) -> list[Any]:
    if pa.types.is_float32(cells.type):
        # Convert through a string, so that 0.9 does not become 0.8999999761581421.
        cells = cells.cast(pa.string()).cast(pa.float64())
    values: list[Any] = cells.to_pylist()
    if pa.types.is_floating(cells.type):
        return [value if value is not None and math.isfinite(value) else None for value in values]
    return values


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)


_WRITERS: dict[str, Callable[[Path, pa.Schema, Iterator[pa.Table]], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".jsonl": _write_jsonl,
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
}
