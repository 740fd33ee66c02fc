"""Finds the row that names a table's columns, if there is one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from storage.files import limits
from storage.files.chunks import Row
from yingping.tabular.cells import SENTENCE_MARK, is_time, is_value
from yingping.tabular.names import read_names
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.sources import cell_text, unique_names

_HEADER_SEARCH_ROWS = 30
_CELL_TESTS_BY_ROLE: dict[str, Callable[[str], bool]] = {
    "time": is_time,
    "text": lambda cell: not is_value(cell),
    **dict.fromkeys(("stars", "rating", "votes"), lambda cell: bool(cell) and is_value(cell)),
}


class Header(NamedTuple):
    names: list[str]
    present: bool
    body_start: int


def find_header(path: Path, rows: Iterable[Row], expected: Sequence[str], width: int = 0) -> Header:
    """Looks past any title above the header. `expected` holds column names that the user gave."""
    sample = [[cell_text(cell).strip() for cell in row] for row in islice(rows, 300)]
    filled = [place for place, row in enumerate(sample) if any(row)]
    if not filled:
        raise UnclearFileError("empty", path)
    widths = Counter(len(sample[place]) for place in filled)
    width = width or max(widths, key=lambda each: (widths[each], each))
    if max(map(len, sample)) > limits.COLUMNS:
        raise UnclearFileError("many_columns", path, limit=limits.COLUMNS)
    place = _named_row(sample, filled, expected)
    if place is None:
        place = _row_unlike_the_rest(sample, filled, width)
    if place is None:
        return Header(unique_names([""] * width), False, 0)
    below = [sample[row] for row in filled if row > place]
    names = _widened(sample[place], below)
    if names[0] == sample[place][0]:
        _refuse_shifted_columns(path, sample[place], below, len(names) - len(sample[place]))
    return Header(unique_names(names), True, place + 1)


def _refuse_shifted_columns(
    path: Path, names: list[str], rows: list[list[str]], extra: int
) -> None:
    """Refuses a short header whose missing names would put values under the wrong columns."""
    rows = [row for row in rows if extra and len(row) == len(names) + extra]
    for place, name in enumerate(read_names(names) if rows else ()):
        if fits := _CELL_TESTS_BY_ROLE.get(str(name.role)):
            here, later = (sum(fits(row[at]) for row in rows) for at in (place, place + extra))
            if here < len(rows) / 10 and later > len(rows) / 2:
                raise UnclearFileError(
                    "short_header", path, extra=extra, column=f'"{names[place]}"'
                )


def _widened(names: list[str], rows: list[list[str]]) -> list[str]:
    """Adds a blank name for each column that the header omits, but none for commas in a text."""
    widths = Counter(len(row) for row in rows if len(row) > len(names))
    width, count = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    wide = [row for row in rows if len(row) == width]
    if count < 3:
        return names
    hints, unnamed = read_names(names), [""] * (width - len(names))
    numbered = all(row[0] == str(number) for number, row in enumerate(rows, 1))
    if numbered and count == len(rows) and hints[0].role not in ("id", "other", "count"):
        # R leaves the column of row numbers out of the header.
        return ["", *names, *unnamed[1:]]
    text = next((place for place, name in enumerate(hints) if name.is_text), len(names) - 1)
    words = {
        row[text + 1] for row in wide if not (row[text + 1].isascii() or is_value(row[text + 1]))
    }
    more_text = len(words) > count / 2 and not any(n.role == "user" for n in hints[text + 1 :])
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
        # A name like `热门短评` only hints at a role, but a first row of such names is a header.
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
    """Takes the first full row as the header if it has words above numbers, dates or ratings."""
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
