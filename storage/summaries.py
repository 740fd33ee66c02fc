"""Films' summaries as five Parquet tables: films, topics, periods, reviews and mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import date, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.shards import list_of, read_table, write_table
from yingping.core.arrays import bounds_of
from yingping.core.sides import GRADES, SIDES
from yingping.summary.tables import Film, FilmSummary, Mentions, Period, Reviews, Topic

_ROWS = {"topics": Topic, "periods": Period}
_COLUMNS: dict[str, type[Reviews | Mentions]] = {"reviews": Reviews, "mentions": Mentions}
TABLES = ("films", *_ROWS, *_COLUMNS)
# These are stored by name, so that the files can be read without this code.
_NAMES = {"side": SIDES, "rating": GRADES, "verdict": GRADES}
_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: pa.timestamp("ms"),
}


def write_summaries(folder: Path, summaries: Sequence[FilmSummary]) -> None:
    """Each table has its films in the given order, and names them in its first column."""
    folder.mkdir(exist_ok=True)
    tables = {"films": _as_table(Film, [each.film for each in summaries])}
    for name in (*_ROWS, *_COLUMNS) if summaries else ():
        parts = [getattr(each, name) for each in summaries]
        if name in _ROWS:
            table = pa.concat_tables(_as_table(_ROWS[name], part) for part in parts)
        else:
            columns = vars(_COLUMNS[name].join(parts))
            table = pa.table({key: _as_arrow(key, column) for key, column in columns.items()})
        owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        tables[name] = table.add_column(0, "film", tables["films"]["film"].take(owners))
    for name, table in tables.items():
        write_table(folder / f"{name}.parquet", table, row_group_size=None, compression="lz4")


def read_summaries(folder: Path) -> list[FilmSummary]:
    films = read_table(folder / "films.parquet")
    parts: list[list[Any]] = [[Film(**row) for row in films.to_pylist()]]
    for name in (*_ROWS, *_COLUMNS) if len(films) else ():
        table = read_table(folder / f"{name}.parquet")
        owners = pc.index_in(table["film"], films["film"].combine_chunks()).to_numpy()
        bounds = bounds_of(np.bincount(owners, minlength=len(films))).tolist()
        spans, table = list(map(slice, bounds, bounds[1:])), table.drop_columns("film")
        if name in _ROWS:
            parts.append([_StoredRows(_ROWS[name], table[span]) for span in spans])
        else:
            whole = _COLUMNS[name](*(_as_numpy(key, table[key]) for key in table.column_names))
            parts.append([whole[span] for span in spans])
    return [FilmSummary(*own) for own in zip(*parts, strict=True)]


class _StoredRows(Sequence[Any]):
    """Rows become objects only if they are read. Most outputs read few of them."""

    def __init__(self, kind: type, table: pa.Table) -> None:
        self._kind, self.table = kind, table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, at: Any) -> Any:
        return self._rows[at]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    @cached_property
    def _rows(self) -> list[Any]:
        return [self._kind(*row) for row in zip(*self.table.to_pydict().values(), strict=True)]


def _as_table(kind: type, rows: Sequence[Any]) -> pa.Table:
    if isinstance(rows, _StoredRows):
        return rows.table
    return pa.Table.from_pylist(list(map(vars, rows)), _schema(kind))


def _as_arrow(name: str, column: Any) -> pa.Array:
    if name in _NAMES:
        return pa.array(_NAMES[name]).take(column)
    return pa.array(column, pa.string() if column.dtype == object else None, from_pandas=True)


def _as_numpy(name: str, column: pa.ChunkedArray) -> Any:
    return (pc.index_in(column, pa.array(_NAMES[name])) if name in _NAMES else column).to_numpy()


@cache
def _schema(kind: type) -> pa.Schema:
    hints = get_type_hints(kind)
    return pa.schema({field.name: _arrow_type(hints[field.name]) for field in fields(kind)})


def _arrow_type(hint: Any) -> pa.DataType:
    """The dataclasses are the one declaration of the tables' columns."""
    if is_typeddict(hint):
        return pa.struct({name: _arrow_type(own) for name, own in get_type_hints(hint).items()})
    if get_origin(hint) is list:
        return list_of(_arrow_type(get_args(hint)[0]))
    if get_origin(hint) is Literal:
        return pa.string()
    # What is left is a plain type, or one that may be None.
    return _TYPES[hint] if hint in _TYPES else _arrow_type(get_args(hint)[0])
