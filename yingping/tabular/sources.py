"""A source is a table of any format, as named columns that can be read more than once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa


class BadLine(list[Any]):
    """The cells of a line that cannot be read as a review."""

    def __init__(self, cells: Iterable[Any], line: int, reason: str) -> None:
        super().__init__(cells)
        self.line, self.reason = line, reason


class Chunk(NamedTuple):
    rows: pa.Table
    bad_lines: Mapping[int, BadLine] = {}
    """The bad lines, by their index in `rows`."""


@dataclass(frozen=True)
class Source:
    path: Path
    """For a table in memory, this is only a name to use in messages."""
    form: str
    """The format in words, for the user."""
    names: list[str]
    has_header: bool
    chunks: Callable[[], Iterator[Chunk]]
    """This yields at least one chunk, so that a table with no rows still has columns."""
    header_row: int = 1
    delimited: bool = False
    joined: Set[int] = frozenset()
    """Reading fills this with the lines where a text was joined from several cells or lines."""
    left_out: Sequence[str] = ()
    """Descriptions of the parts of the file that are not read."""
    unpaired: Sequence[str] = ()
    """Keys of lists that are left out because they are not as long as the list of texts."""


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    # JSON can spell half of an emoji, which Arrow refuses.
    units = str("" if value is None else value).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")


def unique_names(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name or f"#{place}"
        while name in found:
            name = f"{name} #{place}"
        found[name] = None
    return list(found)
