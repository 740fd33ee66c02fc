"""The one reader of review files, for `import`, `predict --input` and `evaluate`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

import pyarrow as pa
import pyarrow.compute as pc

from storage.files import limits
from storage.files.cells import DateOrder
from storage.files.choosing import Choices
from storage.files.formats import open_source
from storage.files.layout import Layout, choose_layout
from storage.files.scales import SCALES, on_scale, scale_in_words
from storage.files.sources import Chunk, Source
from storage.files.survey import as_text
from storage.files.writers import unguard_formulas
from yingping.errors import YingpingError
from yingping.folders import expand_home

EMPTY_ROW = "empty row"
EMPTY_TEXT = "empty text"
# What scripts write for a missing text. `无` and `-` are things that people really say.
_MISSING_TEXT = pa.array(["", "nan", "NaN", "None", "null", "NULL", "\\N", "#N/A"])


@dataclass(frozen=True)
class ReviewBatch:
    """Some rows of a file. Everything here has one entry for each of them."""

    rows: pa.Table
    """As the file has them, with all its columns. Every batch has the same schema."""
    text: list[str]
    """Trimmed; empty where the row has none."""
    stars: list[float | None]
    label: list[int | None]
    """1 or 0, only where the file gives a label and not stars."""
    problems: list[str | None]
    """Why the row is no usable review, or None."""

    def __len__(self) -> int:
        return len(self.text)


@dataclass(frozen=True)
class ReviewFile:
    """Iterate over it for batches. There is always at least one, though it may have no rows."""

    source: Source
    layout: Layout

    @property
    def has_ratings(self) -> bool:
        return self.layout.rating is not None

    def __iter__(self) -> Iterator[ReviewBatch]:
        before = 0
        for chunk in self.source.chunks():
            yield self._interpret(chunk, before)
            before += len(chunk.rows)

    def columns(self) -> dict[str, str | None]:
        """The columns and scale that were taken, for `--json`."""
        keys = ("text", "rating", "scale", "film", "time", "votes")
        return {key: getattr(self.layout, key) for key in keys}

    def describe(self) -> str:
        """The same as a sentence."""
        source, layout = self.source, self.layout
        facts = [source.form]
        if not source.has_header:
            facts.append("no header")
        if source.lines_above_header:
            facts.append(f"header in row {source.lines_above_header + 1}")
        if layout.own_export:
            return f"{source.path.name}: {', '.join(facts)}; a yingping export."
        taken = [f"text from {self._quote(layout.text)}"]
        if layout.rating and layout.scale:
            taken.append(
                f"rating from {self._quote(layout.rating)} ({scale_in_words(layout.scale)})"
            )
        else:
            taken.append("no rating")
        for role in ("film", "time", "votes"):
            if name := getattr(layout, role):
                taken.append(f"{role} from {self._quote(name)}")
        return f"{source.path.name}: {', '.join(facts)}; {', '.join(taken)}."

    def _quote(self, name: str) -> str:
        return f"column {name[1:]}" if name.startswith("#") else f'"{name}"'

    def _interpret(self, chunk: Chunk, before: int) -> ReviewBatch:
        rows, layout = chunk.rows, self.layout
        if layout.own_export and self.source.delimited:
            rows = unguard_formulas(rows)
        text = self._text(rows, before)
        problems: list[str | None] = [None] * len(rows)
        stars: list[float | None] = [None] * len(rows)
        label: list[int | None] = [None] * len(rows)
        if layout.rating and layout.scale:
            scale = layout.scale
            verdicts = each_cell(rows[layout.rating], lambda cell: on_scale(cell, scale))
            stars, label = [v.stars for v in verdicts], [v.label for v in verdicts]
            problems = [None if verdict.readable else "unreadable rating" for verdict in verdicts]
        if layout.own_export:
            label = each_cell(rows["label"], lambda cell: on_scale(cell, "label").label)
        # Unquoted separators in the last column are part of the review, if it is the text.
        for place in chunk.overflowing if layout.text != self.source.names[-1] else ():
            problems[place], stars[place], label[place] = "more cells than columns", None, None
        for place, written in enumerate(text):
            if not written or written == layout.text:
                problems[place] = self._not_a_review(rows, place, written) or problems[place]
        return ReviewBatch(rows, text, stars, label, problems)

    def _text(self, rows: pa.Table, before: int) -> list[str]:
        cells = as_text(rows[self.layout.text])
        too_long = pc.index(pc.greater(pc.utf8_length(cells), limits.TEXT_CHARACTERS), True).as_py()
        if too_long >= 0:
            raise YingpingError(
                f"Review {before + too_long + 1:,} of {self.source.path} has over "
                f"{limits.TEXT_CHARACTERS:,} characters, which is the limit. Shorten or delete it."
            )
        if not self.layout.own_export:
            cells = pc.replace_substring_regex(cells, "\r+\n?", "\n")
            cells = pc.utf8_trim_whitespace(pc.replace_substring(cells, "\0", ""))
            cells = pc.if_else(pc.is_in(cells, _MISSING_TEXT), "", cells)
        text: list[str] = cells.to_pylist()
        return text

    def _not_a_review(self, rows: pa.Table, place: int, text: str) -> str | None:
        cells = [column[place].as_py() for column in rows.columns]
        written = ["" if cell is None else str(cell).strip() for cell in cells]
        if not text:
            return EMPTY_TEXT if any(written) else EMPTY_ROW
        repeats = sum(cell == name for cell, name in zip(written, rows.column_names, strict=True))
        return "repeated header" if repeats > 1 else None


def open_reviews(
    path: str | Path,
    text_column: str | int | None = None,
    rating_column: str | int | None = None,
    *,
    ratings: bool = True,
    details: bool = False,
    scale: str | None = None,
    film_column: str | None = None,
    date_order: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> ReviewFile:
    """Work out a file's format, columns and scale, or refuse it and name the flag to add.

    Without `ratings`, no rating column is looked for, so an unclear one is no error.
    With `details`, the film, time and votes columns are looked for too.
    """
    if scale not in (None, *SCALES):
        raise YingpingError(f"--scale takes 5, 10, 50 or label. It got {scale!r}.")
    if date_order not in (None, *get_args(DateOrder)):
        raise YingpingError(f"--date-order takes dmy, mdy or ymd. It got {date_order!r}.")
    text, rating = (None if c is None else str(c) for c in (text_column, rating_column))
    choices = Choices(text, rating, film_column, scale, cast(DateOrder | None, date_order))
    expected = [name for name in (text,) if name]
    source = open_source(expand_home(path), expected, sheet, encoding)
    return ReviewFile(source, choose_layout(source, choices, ratings, details))


def each_cell(cells: pa.ChunkedArray, read: Callable[[str], Any]) -> list[Any]:
    """`read` of every cell, called once for each different value."""
    encoded = as_text(cells).dictionary_encode()
    values = [read(cell) for cell in encoded.dictionary.to_pylist()]
    return [values[place] for place in encoded.indices.to_pylist()]
