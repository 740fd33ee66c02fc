"""What each column holds: a sample of its cells and, on request, counts over the whole file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.cells import BLANKS, is_time, read_rating
from storage.files.names import Name, read_name
from storage.files.sources import Source

_SAMPLE_CELLS = 500
_COUNTED_VALUES = 20_000
_SENTENCE_MARK = re.compile(r"[，。！？、；…～,!?~]|\.\.|\w \w+ \w+ \w")
_NOT_WORDS = re.compile(r"(https?://|www\.)\S+|[-+\d.,:/ eE%]+|[0-9a-f-]{16,}")
_HANDLE = re.compile(r"[\w.@-]*[0-9_A-Za-z][\w.@-]*")


@dataclass(eq=False)
class Column:
    place: int
    name: str
    says: Name
    sample: list[str]
    """Its first cells that are not blank."""
    counts: Counter[str] = field(default_factory=Counter)
    """Filled by `count_values`."""

    @cached_property
    def wordy(self) -> bool:
        """Mostly words, and not numbers, links, dates or ratings."""
        values = sum(
            bool(_NOT_WORDS.fullmatch(cell) or read_rating(cell) or is_time(cell))
            for cell in self.sample
        )
        return values < 0.8 * len(self.sample)

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.sample)) / max(len(self.sample), 1)

    @cached_property
    def varied(self) -> bool:
        return len(set(self.sample)) > len(self.sample) / 2

    @cached_property
    def prose(self) -> bool:
        """Sentences, and not names or titles."""
        return self.wordy and (
            self._share(_SENTENCE_MARK) >= 0.25 or (self.length >= 15 and not self.handles)
        )

    @cached_property
    def handles(self) -> bool:
        """Like user names: one short word each, many with digits or Latin letters."""
        words = sum(len(cell) < 30 and bool(_HANDLE.fullmatch(cell)) for cell in self.sample)
        return words > len(self.sample) / 2

    @cached_property
    def dates(self) -> bool:
        return sum(map(is_time, self.sample)) > len(self.sample) / 2

    def _share(self, pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(cell)) for cell in self.sample) / max(len(self.sample), 1)


def sample_columns(source: Source) -> tuple[list[Column], pa.Table]:
    """The columns, and the file's first rows."""
    first = next(source.chunks()).rows
    columns = []
    for place, name in enumerate(source.names):
        cells = as_text(first.column(place))
        if len(first) > 2 * _SAMPLE_CELLS:
            cells = cells.filter(pc.not_equal(cells, ""))[: 2 * _SAMPLE_CELLS]
        filled = (cell.strip() for cell in cells.to_pylist())
        sample = [cell for cell in filled if cell.casefold() not in BLANKS and cell != name]
        columns.append(Column(place, name, read_name(name), sample[:_SAMPLE_CELLS]))
    return columns, first


def count_values(source: Source, columns: Sequence[Column]) -> None:
    """One pass over the file. Files come sorted, so their first rows can mislead about a scale."""
    for chunk in source.chunks() if columns else ():
        for column in columns:
            if len(column.counts) < _COUNTED_VALUES:
                counted = pc.value_counts(as_text(chunk.rows.column(column.place)))
                values, counts = (part.to_pylist() for part in counted.flatten())
                column.counts.update(dict(zip(values, counts, strict=True)))
    for column in columns:
        column.counts.pop(column.name, None)


def as_text(cells: pa.ChunkedArray) -> pa.Array:
    """A column of any type as text with no nulls."""
    try:
        return cells.cast(pa.string()).fill_null("").combine_chunks()
    except pa.ArrowException:
        return pa.array(["" if cell is None else str(cell) for cell in cells.to_pylist()], "string")
