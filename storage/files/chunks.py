"""Gathers a file's rows into Arrow tables of a bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from operator import length_hint
from typing import Any

import pyarrow as pa

from yingping.tabular.sources import BadLine, Chunk, cell_text

ROWS = 10_000
_CHARACTERS = 16_000_000
# Each entry holds a column's allowed Python types, their Arrow type, and the conversion.
_TYPES: list[tuple[set[type], pa.DataType, Callable[[Any], Any]]] = [
    ({int}, pa.int64(), int),
    ({int, float}, pa.float64(), float),
    ({bool}, pa.bool_(), bool),
    ({date}, pa.date32(), lambda day: day),
    ({date, datetime}, pa.timestamp("ms"), lambda time: datetime.fromisoformat(time.isoformat())),
]

Row = Sequence[Any]


def text_chunks(rows: Iterable[Row], names: list[str]) -> Iterator[Chunk]:
    for columns, bad_lines in _batches(rows, len(names)):
        yield Chunk(pa.table([pa.array(cells, pa.string()) for cells in columns], names), bad_lines)


def typed_chunks(
    rows: Callable[[], Iterable[Row]], names: list[str]
) -> Callable[[], Iterator[Chunk]]:
    """Numbers and dates keep their type where a whole column agrees. Other columns are text.

    The rows are scanned once up front. That may extend `names`, so short rows are padded.
    """
    seen = {
        (place, _type_of(cell))
        for row in rows()
        for place, cell in enumerate(row)
        if cell is not None
    }
    types = [
        _column_type({kind for at, kind in seen if at == place}) for place in range(len(names))
    ]

    def chunks() -> Iterator[Chunk]:
        for columns, bad_lines in _batches(rows(), len(names)):
            arrays = [
                pa.array([None if cell is None else convert(cell) for cell in cells], kind)
                for cells, (kind, convert) in zip(columns, types, strict=True)
            ]
            yield Chunk(pa.table(arrays, names), bad_lines)

    return chunks


def _column_type(kinds: set[type]) -> tuple[pa.DataType, Callable[[Any], Any]]:
    fitting = ((kind, convert) for held, kind, convert in _TYPES if kinds and kinds <= held)
    return next(fitting, (pa.string(), cell_text))


def _type_of(cell: Any) -> type:
    if isinstance(cell, int | float) and abs(cell) >= 2**53:
        return str
    return int if isinstance(cell, float) and cell.is_integer() else type(cell)


def _batches(rows: Iterable[Row], width: int) -> Iterator[tuple[list[Row], dict[int, BadLine]]]:
    """Yields each batch's columns and bad lines. An empty input gives one empty batch."""
    # One flat list saves the garbage collector from scanning thousands of row objects.
    cells: list[Any] = []
    bad_lines: dict[int, BadLine] = {}
    characters = 0
    for row in rows:
        if len(cells) == ROWS * width or characters > _CHARACTERS:
            yield [cells[place::width] for place in range(width)], bad_lines
            cells, bad_lines, characters = [], {}, 0
        if type(row) is BadLine:
            bad_lines[len(cells) // width] = row
        cells += row if len(row) == width else [*row, *[None] * (width - len(row))]
        characters += sum(map(length_hint, row))
    yield [cells[place::width] for place in range(width)], bad_lines
