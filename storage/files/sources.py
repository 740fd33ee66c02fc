"""Any file as named columns that can be read more than once, whatever its format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from storage.files import limits
from storage.files.cells import SENTENCE_MARK, is_time, read_rating
from storage.files.names import read_names
from yingping.errors import YingpingError

BATCH_ROWS = 10_000
UNPLACED = "cells that do not fit the columns"
BROKEN_JSON = "not valid JSON"
_BATCH_CHARACTERS = 16_000_000
_HEADER_SEARCH_ROWS = 30

Row = Sequence[Any]


class UnclearFileError(YingpingError):
    """A file that can be read in several ways. The advice names the flags that settle it."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}. {self.advice}."


class Problem(NamedTuple):
    """Why a line of the file is no review."""

    line: int
    reason: str


class Chunk(NamedTuple):
    rows: pa.Table
    problems: Mapping[int, Problem] = {}
    """By the place of the row that stands for the line."""


@dataclass(frozen=True)
class Source:
    path: Path
    form: str
    """The format in words, for the user."""
    names: list[str]
    has_header: bool
    chunks: Callable[[], Iterator[Chunk]]
    lines_above_header: int = 0
    delimited: bool = False
    joined: Set[int] = frozenset()
    """Once it is read: the lines where a text was put together from several cells or lines."""
    left_out: Sequence[str] = ()
    """What else the file holds, in words."""


class Header(NamedTuple):
    names: list[str]
    present: bool
    body_start: int


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)


def find_header(path: Path, rows: Iterable[Row], expected: Sequence[str], width: int = 0) -> Header:
    """The row that names the columns, under any title. `expected` are names the user gave."""
    sample = [[cell_text(cell).strip() for cell in row] for row in islice(rows, 300)]
    filled = [place for place, row in enumerate(sample) if any(row)]
    if not filled:
        raise YingpingError(f"{path} is empty. Give a file that holds reviews.")
    widths = Counter(len(sample[place]) for place in filled)
    width = width or max(widths, key=lambda each: (widths[each], each))
    if max(map(len, sample)) > limits.COLUMNS:
        raise YingpingError(
            f"{path} has over {limits.COLUMNS:,} columns, which is the limit. "
            "Save it with one review a row."
        )
    place = _named_row(sample, filled, expected)
    if place is None:
        place = _row_unlike_the_rest(sample, filled, width)
    if place is None:
        return Header(unique_names([""] * width), False, 0)
    below = [sample[row] for row in filled if row > place]
    return Header(unique_names(_widened(sample[place], below)), True, place + 1)


def _widened(names: list[str], rows: list[list[str]]) -> list[str]:
    """With a blank for each column that the header omits. Commas in a text make no column."""
    widths = Counter(len(row) for row in rows if len(row) > len(names))
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    wide = [row for row in rows if len(row) == width]
    if count < 3:
        return names
    says, unnamed = read_names(names), [""] * (width - len(names))
    numbered = all(row[0] == str(number) for number, row in enumerate(rows, 1))
    if numbered and count == len(rows) and says[0].role not in ("id", "other", "count"):
        # R leaves the column of row numbers out of the header.
        return ["", *names, *unnamed[1:]]
    text = next((place for place, name in enumerate(says) if name.is_text), len(names) - 1)
    words = {
        row[text + 1] for row in wide if not (row[text + 1].isascii() or is_value(row[text + 1]))
    }
    more_text = len(words) > count / 2 and not any(n.role == "user" for n in says[text + 1 :])
    if count == len(rows) and not more_text:
        return names + unnamed
    values = sum(bool(row[-1]) and is_value(row[-1]) for row in wide)
    return names + unnamed if text == len(names) - 1 and values > 0.8 * count else names


def _named_row(sample: list[list[str]], filled: list[int], expected: Sequence[str]) -> int | None:
    best, most, records = None, 0, 0
    wanted = {name.casefold() for name in expected if not name.isdigit()}
    for place in filled[:_HEADER_SEARCH_ROWS]:
        cells = [cell for cell in sample[place] if cell]
        roles = read_names([cell for cell in cells if not is_value(cell)])
        known = sum(name.exact for name in roles) + 2 * sum(c.casefold() in wanted for c in cells)
        has_text = any(n.is_text for n in roles) or any(c.casefold() in wanted for c in cells)
        # A review may say just `评论`, but then a rating or a date stands beside it.
        has_text &= place == filled[0] or known > 1 or len(roles) == len(cells)
        # One cell alone is a header only at the very top: further down it is a short review.
        may_name = len(cells) > 1 or place == filled[0]
        only_names = len(roles) == len(cells) > 1 and known > 1
        # `热门短评` is no exact name, but a whole first row of such words is no review.
        hints = (
            place == filled[0]
            and _only_hints(cells)
            and not any(map(_only_hints, sample[place + 1 :][:9]))
        )
        if may_name and (has_text or only_names or hints) and known + hints > most:
            best, most = place, known + hints
        elif len(cells) > 1 and any(map(is_value, cells)):
            records += 1
            if records > 4:
                break
    return best


def _only_hints(cells: list[str]) -> bool:
    roles = [name.role for name in read_names(cells)]
    return len(cells) > 1 and all(roles) and "text" in roles and max(map(len, cells)) < 20


def _row_unlike_the_rest(sample: list[list[str]], filled: list[int], width: int) -> int | None:
    """A first full row with words above columns of numbers, dates or ratings."""
    full = [place for place in filled if sum(map(bool, sample[place])) > max(1, width / 2)]
    if len(full) < 2:
        return None
    first = sample[full[0]]
    if first in ([*map(str, range(width))], ["", *map(str, range(width - 1))]):
        return full[0]
    columns = zip(*(sample[place] for place in full[1:]), strict=False)
    tops = [
        top
        for top, column in zip(first, columns, strict=False)
        if top and any(column) and sum(map(is_value, filter(None, column))) > 0.8 * len(column)
    ]
    is_prose = any(SENTENCE_MARK.search(cell) and not cell.isascii() for cell in first)
    has_values = any(is_value(cell) for cell in first if cell not in ("", "0"))
    return full[0] if tops and not (is_prose or has_values or "0" in tops) else None


def is_value(cell: str) -> bool:
    return read_rating(cell) is not None or is_time(cell)


def unique_names(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name or f"#{place}"
        while name in found:
            name = f"{name} #{place}"
        found[name] = None
    return list(found)


def in_batches(rows: Iterable[Any], size: Callable[[Any], int]) -> Iterator[list[Any]]:
    """At least one batch, so that a file with no rows still has columns."""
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


def part_problems(batch: list[Any]) -> tuple[list[Any], dict[int, Problem]]:
    """The rows, and apart from them each Problem, by the place of the row that followed it."""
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
            kind, convert = _TYPES.get(frozenset(kinds), (pa.string(), _valid_text))
            values = [None if row[place] is None else convert(row[place]) for row in rows]
            columns[name] = pa.array(values, kind)
        return pa.table(columns)


def _valid_text(value: Any) -> str:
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
