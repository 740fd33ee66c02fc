"""Describes what each column holds, from a sample of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from yingping.tabular.cells import SENTENCE_MARK, is_blank, is_time, read_list, read_rating
from yingping.tabular.names import NameHint, read_names
from yingping.tabular.sources import Chunk, Source

_SAMPLE_CELLS = 500
_COUNTED_VALUES = 20_000
_CHANGES_OF_RATING = 5_000
_NOT_WORDS = re.compile(r"(https?://|www\.)\S+|[-+\d.,:/ eE%]+|[0-9a-f-]{16,}")
_HANDLE = re.compile(r"[\w.@-]*[0-9_A-Za-z][\w.@-]*")
_VERDICTS = ("sentiment", "stars", "p_stars", "stars_by_words")


@dataclass(eq=False)
class Column:
    place: int
    name: str
    hint: NameHint
    first: pa.Array
    """The column's cells in the table's first rows."""
    holds_lists: bool
    counts: Counter[str] = field(default_factory=Counter)
    """Filled by `count_values`."""

    @cached_property
    def cells(self) -> list[str]:
        """The first cells, trimmed. A cell such as `nan` or `N/A` becomes empty."""
        cells = pc.utf8_trim_whitespace(self.first).to_pylist()
        return ["" if is_blank(cell) or cell == self.name else cell for cell in cells]

    @cached_property
    def sample(self) -> list[str]:
        return list(filter(None, self.cells))[:_SAMPLE_CELLS]

    @cached_property
    def has_words(self) -> bool:
        """Whether it holds words, rather than only numbers, links, dates or ratings."""
        values = self.share(lambda c: _NOT_WORDS.fullmatch(c) or read_rating(c) or is_time(c))
        return bool(self.sample) and values < 0.8

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.sample)) / max(len(self.sample), 1)

    @cached_property
    def is_varied(self) -> bool:
        return len(set(self.sample)) > len(self.sample) / 2

    @cached_property
    def has_sentences(self) -> bool:
        """Whether it holds sentences, rather than names or titles."""
        return self.has_words and (
            self.share(SENTENCE_MARK.search) >= 0.25
            or (self.mean_length >= 15 and not self.has_user_names)
        )

    @cached_property
    def has_user_names(self) -> bool:
        """User names are one short word each, and many have digits or Latin letters."""
        return self.share(lambda cell: len(cell) < 30 and _HANDLE.fullmatch(cell)) > 0.5

    @cached_property
    def has_dates(self) -> bool:
        return self.share(is_time) > 0.5

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(cell)) for cell in self.sample) / max(len(self.sample), 1)

    def depends_on(self, other: "Column") -> bool:
        """Whether rows that agree in `other` agree in this column too."""
        pairs = {pair for pair in zip(other.cells, self.cells, strict=True) if all(pair)}
        return len(pairs) == len(dict(pairs))


def sample_columns(source: Source) -> list[Column]:
    rows = _good_rows(next(source.chunks()))
    names = read_names(source.names)
    if "p_positive" in source.names:
        # What `predict` added is a model's verdict, and not the reviewer's.
        for place in range(source.names.index("p_positive"), len(names)):
            names[place] = (
                NameHint("unrelated") if source.names[place] in _VERDICTS else names[place]
            )
    cells = [(flat_text(column), as_text(column)) for column in rows.columns]
    return [
        Column(place, source.names[place], names[place], flat, not flat.equals(written))
        for place, (flat, written) in enumerate(cells)
    ]


def count_values(source: Source, columns: Sequence[Column]) -> None:
    """Counts each column's values in the whole file, since a sorted file's first rows mislead.

    It stops early once a column named as a rating has changed value often, so is not sorted.
    """
    unsorted = 0
    for rows in map(_good_rows, source.chunks() if columns else ()):
        for column in columns:
            if len(column.counts) < _COUNTED_VALUES:
                cells = flat_text(rows.column(column.place))
                if column.hint.role in ("stars", "rating") and len(cells) > 1:
                    unsorted += pc.sum(pc.not_equal(cells[1:], cells[:-1])).as_py()
                counted = pc.value_counts(cells)
                values, counts = (part.to_pylist() for part in counted.flatten())
                column.counts.update(dict(zip(values, counts, strict=True)))
        if unsorted > _CHANGES_OF_RATING:
            break
    for column in columns:
        column.counts.pop(column.name, None)


def flat_text(cells: pa.ChunkedArray, always: bool = False) -> pa.Array:
    """Gives the cells as text, and unwraps printed lists such as ['力荐'].

    A review may itself look like a list, so most cells must be lists, unless `always` is set.
    """
    text = as_text(cells)
    if not pc.starts_with(text, "[").true_count:
        return text
    lists = pc.sum(pc.match_substring_regex(text, r"""^\[(u?['"]|[\d.]*\]$)""")).as_py()
    if not (always or lists * 2 > pc.sum(pc.not_equal(text, "")).as_py()):
        return text
    return _each_text(text, read_list, pa.string())


def each_cell(cells: pa.ChunkedArray, read: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    return _each_text(flat_text(cells), read, kind)


def _each_text(texts: pa.Array, read: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    """Applies `read` to every text, calling it once for each different one."""
    encoded = texts.dictionary_encode()
    return pa.array(map(read, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def as_text(cells: pa.ChunkedArray) -> pa.Array:
    """A column of any type as text with no nulls."""
    try:
        text = pa.chunked_array(cells.cast(pa.string())).combine_chunks()
        return text.fill_null("") if text.null_count else text
    except pa.ArrowException:
        return pa.array(["" if cell is None else str(cell) for cell in cells.to_pylist()], "string")


def _good_rows(chunk: Chunk) -> pa.Table:
    if not chunk.bad_lines:
        return chunk.rows
    return chunk.rows.filter([place not in chunk.bad_lines for place in range(len(chunk.rows))])
