"""Reads files that hold several named tables: a workbook's sheets, or a database's tables."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from storage.files.chunks import Row, typed_chunks
from storage.files.header import Header
from yingping.core.errors import YingpingError
from yingping.douban.addresses import subject_in_url
from yingping.tabular.names import read_names
from yingping.tabular.questions import Choice, UnclearFileError
from yingping.tabular.sources import Source, unique_names

# A Douban account backup also has sheets with these names, which hold no film reviews.
_NOT_FILM_REVIEWS = re.compile("想[看读听玩]|在[读听玩]|[读听玩]过|书评|乐评|游戏评论.*")


class Table(NamedTuple):
    name: str
    header: Header
    rows: Callable[[], Iterator[Row]]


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
    """Reads tables with the same columns as one, and leaves out those with no texts."""
    if not tables:
        raise UnclearFileError("empty", path)
    chosen = [
        table
        for table in tables
        if any(name.role == "text" for name in read_names(table.header.names))
        or set(expected) & set(table.header.names)
    ] or tables
    header, listed = chosen[0].header, ", ".join(table.name for table in chosen)
    of_films = [table.name for table in chosen if len(chosen) == 1 or _may_review_films(table)]
    if len(of_films) < len(chosen) or any(table.header.names != header.names for table in chosen):
        choices = [Choice("sheet", {"sheet": name}, {"sheet": name}) for name in of_films]
        raise UnclearFileError("which_sheet", path, choices, sheets=listed)
    # Table names may be films or ratings, so they become a `sheet` column.
    names = unique_names([*header.names, "sheet"]) if len(chosen) > 1 else header.names

    def rows() -> Iterator[list[Any]]:
        for table in chosen:
            for row in islice(table.rows(), table.header.body_start, None):
                cells = [None if cell == "" else cell for cell in row]
                filled = any(cell is not None for cell in cells)
                yield [*cells, table.name if filled else None][: len(names)]

    form, chunks = f"{form}, {kind} {listed}", typed_chunks(rows, names)
    passed = [f"{kind} {table.name}" for table in tables if table not in chosen]
    return Source(path, form, names, header.present, chunks, header.body_start, left_out=passed)


def _may_review_films(table: Table) -> bool:
    cells = (str(cell) for row in islice(table.rows(), 20) for cell in row)
    subjects = {subject_in_url(cell) for cell in cells if cell.startswith("http")}
    return subjects <= {None, "film"} and not _NOT_FILM_REVIEWS.fullmatch(table.name)
