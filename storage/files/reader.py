"""The one reader of review files, for `import`, `predict --input` and `evaluate`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

import pyarrow as pa
import pyarrow.compute as pc

from storage.files import limits
from storage.files.cells import DateOrder, read_film
from storage.files.choosing import Choices, quoted
from storage.files.formats import open_source
from storage.files.layout import Layout, choose_layout
from storage.files.scales import SCALES, on_scale, scale_in_words
from storage.files.sources import Chunk, Source
from storage.files.survey import as_text, flat_text
from storage.files.writers import unguard_formulas
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home

EMPTY_ROW = "empty row"
EMPTY_TEXT = "empty text"
UNREADABLE_RATING = "unreadable rating"
# What scripts write for a missing text. `无` and `-` are things that people really say.
_MISSING_TEXT = pa.array(["", "nan", "NaN", "None", "null", "NULL", "\\N", "#N/A"])
_SITES_WORDS = r"^[\s\pZ]*这篇.评可能有剧透|[(（][\s\pZ]*(展开|收起)[\s\pZ]*[)）][\s\pZ]*$"


@dataclass(frozen=True)
class ReviewBatch:
    """Some rows of a file. Everything here but `lines` has one entry for each of them."""

    rows: pa.Table
    """As the file has them, with all its columns. Every batch has the same schema."""
    text: list[str]
    """Trimmed; empty where the row has none."""
    stars: list[float | None]
    label: list[int | None]
    """1 or 0, only where the file gives a label and not stars."""
    problems: list[str | None]
    """Why the row is no usable review, or None."""
    lines: dict[int, int]
    """For a row that stands for a broken line, that line's number in the file."""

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

    def films(self, rows: pa.Table) -> pa.Array:
        """Each row's film: its id, or else its title."""
        layout = self.layout
        if layout.film and layout.own_export:
            films = as_text(rows[layout.film])
            return pc.if_else(pc.equal(films, ""), None, films)
        names = filter(None, (layout.film, layout.title))
        keys = (each_cell(rows[name], read_film, pa.string()) for name in names)
        return pc.coalesce(*keys, pa.nulls(len(rows), pa.string()))

    def columns(self) -> dict[str, Any]:
        """What was taken and what was left out, for `--json`."""
        keys = ("text", "rating", "scale", "film", "title", "time", "votes", "left_out")
        return {key: getattr(self.layout, key) for key in keys}

    def describe(self) -> str:
        """What was taken, as a sentence."""
        source, layout = self.source, self.layout
        facts = [source.form]
        if not source.has_header:
            facts.append("no header")
        if source.lines_above_header:
            facts.append(f"header in row {source.lines_above_header + 1}")
        if layout.own_export:
            return f"{source.path.name}: {', '.join(facts)}; a yingping export."
        taken = [f"text from {' or else '.join(map(quoted, self._text_columns()))}"]
        if layout.rating and layout.scale:
            taken.append(f"rating from {quoted(layout.rating)} ({scale_in_words(layout.scale)})")
        else:
            taken.append("no rating")
        for role in ("film", "title", "time", "votes"):
            if name := getattr(layout, role):
                taken.append(f"{role} from {quoted(name)}")
        return f"{source.path.name}: {', '.join(facts)}; {', '.join(taken)}."

    def _text_columns(self) -> list[str]:
        return list(filter(None, (self.layout.text, self.layout.excerpt)))

    def _interpret(self, chunk: Chunk, before: int) -> ReviewBatch:
        rows, layout = chunk.rows, self.layout
        if layout.own_export and self.source.delimited:
            rows = unguard_formulas(rows)
        text = self._text(rows, before)
        problems: list[str | None] = [None] * len(rows)
        stars: list[float | None] = [None] * len(rows)
        label: list[int | None] = [None] * len(rows)
        if layout.rating and layout.scale:
            cells = flat_text(rows[layout.rating]).dictionary_encode()
            known = [on_scale(cell, layout.scale) for cell in cells.dictionary.to_pylist()]
            verdicts = [known[place] for place in cells.indices.to_pylist()]
            stars, label = [v.stars for v in verdicts], [v.label for v in verdicts]
            problems = [None if verdict.readable else UNREADABLE_RATING for verdict in verdicts]
        if layout.own_export:
            labels = each_cell(rows["label"], lambda cell: on_scale(cell, "label").label, pa.int8())
            label = labels.to_pylist()
        for place, written in enumerate(text):
            if not written or written == layout.text:
                problems[place] = self._not_a_review(rows, place, written) or problems[place]
        for place, problem in chunk.problems.items():
            problems[place], stars[place], label[place] = problem.reason, None, None
        lines = {place: problem.line for place, problem in chunk.problems.items()}
        return ReviewBatch(rows, text, stars, label, problems, lines)

    def _text(self, rows: pa.Table, before: int) -> list[str]:
        if self.layout.own_export:
            cells = as_text(rows[self.layout.text])
        else:
            cells, *others = (plain_reviews(flat_text(rows[n])) for n in self._text_columns())
            cells = pc.if_else(pc.equal(cells, ""), others[0], cells) if others else cells
        too_long = pc.index(pc.greater(pc.utf8_length(cells), limits.TEXT_CHARACTERS), True).as_py()
        if too_long >= 0:
            raise YingpingError(
                f"Review {before + too_long + 1:,} of {self.source.path} has over "
                f"{limits.TEXT_CHARACTERS:,} characters, which is the limit. Shorten or delete it."
            )
        text: list[str] = cells.to_pylist()
        return text

    def _not_a_review(self, rows: pa.Table, place: int, text: str) -> str | None:
        cells = [column[place].as_py() for column in rows.columns]
        written = ["" if cell is None else str(cell).strip() for cell in cells]
        if not text:
            return EMPTY_TEXT if any(written) else EMPTY_ROW
        repeats = sum(cell == name for cell, name in zip(written, rows.column_names, strict=True))
        lone_header = len(cells) == 1 and self.source.delimited
        return "repeated header" if repeats > 1 or lone_header else None


def open_reviews(
    path: str | Path,
    text_column: str | int | None = None,
    rating_column: str | int | None = None,
    *,
    ratings: bool = True,
    details: bool = False,
    scale: str | None = None,
    film_column: str | None = None,
    time_column: str | None = None,
    votes_column: str | None = None,
    date_order: str | None = None,
    film_is_known: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> ReviewFile:
    """Work out a file's format, columns and scale, or refuse it and name the flag to add.

    Without `ratings`, no rating column is looked for, so an unclear one is no error.
    With `details`, the film, time and votes columns are looked for too.
    """
    if scale not in (None, *SCALES):
        raise YingpingError(f"--scale takes 5, 10, 50 or label. It got {scale!r}.")
    if date_order not in (None, *get_args(DateOrder)):
        raise YingpingError(f"--date-order takes dmy, mdy or ymd. It got {date_order!r}.")
    if separator is not None and not re.fullmatch(r'[^"\r\n]+', separator):
        raise YingpingError(f"--separator takes what parts a line's fields. It got {separator!r}.")
    separator = "\t" if separator in ("\\t", "tab") else separator
    columns = (text_column, rating_column, film_column, time_column, votes_column)
    text, rating, film, time, votes = (None if c is None else str(c) for c in columns)
    order = cast(DateOrder | None, date_order)
    choices = Choices(text, rating, film, time, votes, scale, order, film_is_known)
    source = open_source(expand_home(path), [text] if text else [], sheet, encoding, separator)
    return ReviewFile(source, choose_layout(source, choices, ratings, details))


def plain_reviews(cells: pa.Array) -> pa.Array:
    """What the reviewers wrote, without what the site or a script put around it."""
    cells = pc.replace_substring(pc.replace_substring_regex(cells, "\r+\n?", "\n"), "\0", "")
    if pc.any(pc.match_substring_regex(cells, "剧透|展开|收起")).as_py():
        cells = pc.replace_substring_regex(cells, _SITES_WORDS, "")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _MISSING_TEXT), "", cells)


def each_cell(cells: pa.ChunkedArray, read: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    """`read` of every cell, called once for each different value."""
    encoded = flat_text(cells).dictionary_encode()
    return pa.array(map(read, encoded.dictionary.to_pylist()), kind).take(encoded.indices)
