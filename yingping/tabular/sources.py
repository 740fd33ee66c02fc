"""A source is a table of any format, as named columns that can be read more than once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

BATCH_ROWS = 10_000
UNPLACED = "cells that do not fit the columns"
BROKEN_JSON = "not valid JSON"
_BATCH_CHARACTERS = 16_000_000

Row = Sequence[Any]


class Problem(NamedTuple):
    """Why a line of the file is no review."""

    line: int
    reason: str


class Chunk(NamedTuple):
    rows: pa.Table
    problems: Mapping[int, Problem] = {}
    """Each key is the position of the row that stands for the bad line."""


@dataclass(frozen=True)
class Source:
    path: Path
    """For a table in memory, this is only a name to use in messages."""
    form: str
    """The format in words, for the user."""
    names: list[str]
    has_header: bool
    chunks: Callable[[], Iterator[Chunk]]
    lines_above_header: int = 0
    delimited: bool = False
    joined: Set[int] = frozenset()
    """Reading fills this with the lines where a text was joined from several cells or lines."""
    left_out: Sequence[str] = ()
    """What else the file holds, in words."""
    unpaired: Sequence[str] = ()
    """Keys of lists that are left out because they are not as long as the list of texts."""


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)


def unique_names(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name or f"#{place}"
        while name in found:
            name = f"{name} #{place}"
        found[name] = None
    return list(found)


def in_batches(rows: Iterable[Any], size: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Yields at least one batch, so that a file with no rows still has columns."""
    batch: list[Any] = []
    characters = 0
    for row in rows:
        full = len(batch) >= BATCH_ROWS or characters > _BATCH_CHARACTERS
        if full and not isinstance(batch[-1], Problem):
            yield batch
            batch, characters = [], 0
        batch.append(row)
        characters += 0 if type(row) is Problem else size(row)
    yield batch


def text_table(rows: Sequence[Sequence[str]], names: list[str]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.table([pa.array(column, pa.string()) for column in columns], names)


def separate_problems(batch: list[Any]) -> tuple[list[Any], dict[int, Problem]]:
    """Separates the Problems from the rows, and keys each by the position of its row."""
    places = [place for place, row in enumerate(batch) if type(row) is Problem]
    problems = {place - before: batch[place] for before, place in enumerate(places)}
    return [row for row in batch if type(row) is not Problem] if places else batch, problems


class ColumnTypes:
    """Numbers and dates keep their type where a whole column agrees. Other columns are text."""

    def __init__(self) -> None:
        self._seen: dict[str, set[type]] = {}

    @property
    def names(self) -> list[str]:
        return list(self._seen)

    def see(self, cells: Iterable[tuple[str, Any]]) -> None:
        for name, value in cells:
            kinds = self._seen.setdefault(name, set())
            if isinstance(value, int | float) and abs(value) >= 2**53:
                kinds.add(str)
            elif value is not None:
                kinds.add(int if isinstance(value, float) and value.is_integer() else type(value))

    def table(self, rows: Sequence[Row]) -> pa.Table:
        columns = {}
        for place, (name, kinds) in enumerate(self._seen.items()):
            kind, convert = _TYPES.get(frozenset(kinds), (pa.string(), valid_text))
            values = [None if row[place] is None else convert(row[place]) for row in rows]
            columns[name] = pa.array(values, kind)
        return pa.table(columns)


def valid_text(value: Any) -> str:
    # JSON can spell half of an emoji, which Arrow refuses.
    return cell_text(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _as_datetime(value: date) -> datetime:
    return value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)


_TYPES: dict[frozenset[type], tuple[pa.DataType, Callable[[Any], Any]]] = {
    frozenset([int]): (pa.int64(), int),
    frozenset([float]): (pa.float64(), float),
    frozenset([int, float]): (pa.float64(), float),
    frozenset([bool]): (pa.bool_(), bool),
    frozenset([date]): (pa.date32(), lambda value: value),
    frozenset([datetime]): (pa.timestamp("ms"), _as_datetime),
    frozenset([date, datetime]): (pa.timestamp("ms"), _as_datetime),
}
