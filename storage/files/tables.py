"""Files that hold several named tables: a workbook's sheets, or a database's tables."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from storage.files.header import Header
from yingping.core.errors import YingpingError
from yingping.tabular.names import read_names
from yingping.tabular.sources import (
    Chunk,
    ColumnTypes,
    Source,
    UnclearFileError,
    in_batches,
    unique_names,
)


class Table(NamedTuple):
    name: str
    header: Header
    rows: Callable[[], Iterator[Sequence[Any]]]


def chosen_name(path: Path, kind: str, names: Sequence[str], wanted: str) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise YingpingError(
        f"{path} has no {kind} {wanted!r}. Give --sheet one of: {', '.join(names)}."
    )


def open_tables(
    path: Path, form: str, kind: str, tables: list[Table], expected: Sequence[str]
) -> Source:
    """Tables with the same columns are read as one. One with no texts, such as a cover, is not."""
    if not tables:
        raise YingpingError(f"{path} is empty. Give a file that holds reviews.")
    chosen = [
        table
        for table in tables
        if any(name.role == "text" for name in read_names(table.header.names))
        or set(expected) & set(table.header.names)
    ] or tables
    header = chosen[0].header
    if any(table.header.names != header.names for table in chosen):
        raise UnclearFileError(
            f"{path} has several {kind}s that may hold reviews, with different columns: "
            f"{', '.join(table.name for table in chosen)}",
            f"Choose one, as in --sheet {chosen[0].name!r}",
        )
    # Their names may be films or ratings, so they are a column like any other.
    names = unique_names([*header.names, "sheet"]) if len(chosen) > 1 else header.names

    def rows() -> Iterator[list[Any]]:
        for table in chosen:
            for row in islice(table.rows(), table.header.body_start, None):
                cells = [None if cell == "" else cell for cell in row]
                filled = any(cell is not None for cell in cells)
                yield [*cells, table.name if filled else None][: len(names)]

    types = ColumnTypes()
    types.see((name, None) for name in names)
    for row in rows():
        types.see(zip(names, row, strict=True))

    def chunks() -> Iterator[Chunk]:
        return (Chunk(types.table(batch)) for batch in in_batches(rows(), len))

    form = f"{form}, {kind} {', '.join(table.name for table in chosen)}"
    above = max(header.body_start - 1, 0)
    passed = [f"{kind} {table.name}" for table in tables if table not in chosen]
    return Source(path, form, names, header.present, chunks, above, left_out=passed)
