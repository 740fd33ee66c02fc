"""Stores film summaries as five Parquet tables: films, topics, periods, reviews and mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import date, datetime
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.shards import list_of, read_table, write_table
from yingping.core.arrays import bounds_of
from yingping.core.sides import GRADES, SIDES
from yingping.summary.tables import Film, FilmSummary, Mentions, Period, Reviews, Topic

TABLES = ("films", "topics", "periods", "reviews", "mentions")
_QUICK_TO_WRITE = {"row_group_size": None, "compression": "lz4", "use_dictionary": ["film"]}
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
    films, parts = _from_rows(Film, [each.film for each in summaries]), map(_tables, summaries)
    tables = [films]
    for own in zip(*parts, strict=True):
        owners = np.repeat(np.arange(len(own)), list(map(len, own)))
        table = pa.concat_tables(own, promote_options="permissive")
        tables.append(table.add_column(0, "film", films["film"].take(owners)))
    # With no film, there is only the first table.
    for name, table in zip(TABLES, tables, strict=False):
        write_table(folder / f"{name}.parquet", table, **_QUICK_TO_WRITE)


def read_summaries(folder: Path) -> list[FilmSummary]:
    films, parts = read_table(folder / "films.parquet"), []
    for name in TABLES[1:] if len(films) else ():
        table = read_table(folder / f"{name}.parquet")
        owners = pc.index_in(table["film"], films["film"].combine_chunks()).to_numpy()
        bounds = bounds_of(np.bincount(owners, minlength=len(films))).tolist()
        table = table.drop_columns("film")
        parts.append([table[start:end] for start, end in pairwise(bounds)])
    rows = zip(films.to_pylist(), *parts, strict=True)
    return [_StoredSummary(Film(**film), tables) for film, *tables in rows]


class _StoredSummary(FilmSummary):
    """A table is converted only when it is read. Most outputs read few, and a copy reads none."""

    tables: list[pa.Table]

    def __init__(self, film: Film, tables: list[pa.Table]) -> None:
        vars(self).update(film=film, tables=tables)

    @cached_property
    def topics(self) -> list[Topic]:
        return _to_rows(Topic, self.tables[0])

    @cached_property
    def periods(self) -> list[Period]:
        return _to_rows(Period, self.tables[1])

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(*_to_columns(self.tables[2]))

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(*_to_columns(self.tables[3]))


def _tables(summary: FilmSummary) -> list[pa.Table]:
    """Return one film's topics, periods, reviews and mentions as tables."""
    if isinstance(summary, _StoredSummary):
        return summary.tables
    rows = _from_rows(Topic, summary.topics), _from_rows(Period, summary.periods)
    return [*rows, _from_columns(summary.reviews), _from_columns(summary.mentions)]


def _from_rows(kind: type, rows: Sequence[Any]) -> pa.Table:
    return pa.Table.from_pylist(list(map(vars, rows)), _schema(kind))


def _to_rows(kind: type, table: pa.Table) -> list[Any]:
    return [kind(*row) for row in zip(*table.to_pydict().values(), strict=True)]


def _from_columns(columns: Reviews | Mentions) -> pa.Table:
    return pa.table({name: _as_arrow(name, column) for name, column in vars(columns).items()})


def _to_columns(table: pa.Table) -> Iterator[Any]:
    for name, column in zip(table.column_names, table.columns, strict=True):
        numbers = pc.index_in(column, pa.array(_NAMES[name])) if name in _NAMES else column
        yield numbers.to_numpy()


def _as_arrow(name: str, column: Any) -> pa.Array:
    if name in _NAMES:
        return pa.array(_NAMES[name]).take(column)
    return pa.array(column, pa.string() if column.dtype == object else None, from_pandas=True)


@cache
def _schema(kind: type) -> pa.Schema:
    hints = get_type_hints(kind)
    return pa.schema({field.name: _arrow_type(hints[field.name]) for field in fields(kind)})


def _arrow_type(hint: Any) -> pa.DataType:
    """Map a type hint to an Arrow type, so that the dataclasses alone declare the columns."""
    if is_typeddict(hint):
        return pa.struct({name: _arrow_type(own) for name, own in get_type_hints(hint).items()})
    if get_origin(hint) is list:
        return list_of(_arrow_type(get_args(hint)[0]))
    if get_origin(hint) is Literal:
        return pa.string()
    # What is left is a plain type, or one that may be None.
    return _TYPES[hint] if hint in _TYPES else _arrow_type(get_args(hint)[0])
