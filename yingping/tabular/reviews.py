"""Turns a table's rows into reviews, once its layout is known."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from yingping.core.errors import YingpingError
from yingping.core.texts import MAX_TEXT_CHARACTERS
from yingping.tabular.cells import BLANKS, DateOrder, read_clock, read_film, read_time, read_votes
from yingping.tabular.choosing import quoted
from yingping.tabular.columns import as_text, flat_text
from yingping.tabular.layout import Layout
from yingping.tabular.questions import worded
from yingping.tabular.scales import on_scale
from yingping.tabular.sources import Chunk, Source
from yingping.text.normalise import without_html

EMPTY_ROW = "empty row"
EMPTY_TEXT = "empty text"
UNREADABLE_RATING = "unreadable rating"
_TIME = pa.timestamp("ms")
_PLAIN_TIME = r"^20\d\d-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?$"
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

    def times(self, rows: pa.Table) -> tuple[pa.Array, int]:
        """Each row's time, and the number of times that could not be read."""
        if not self.layout.time:
            return pa.nulls(len(rows), _TIME), 0
        cells = pc.utf8_trim_whitespace(flat_text(rows[self.layout.time]))
        times = _read_times(cells, self.layout.date_order)
        if self.layout.clock:
            clocks = each_cell(rows[self.layout.clock], read_clock, pa.duration("ms"))
            times = pc.coalesce(pc.add(pc.floor_temporal(times, unit="day"), clocks), times)
        unread = cells.filter(times.is_null()).to_pylist()
        return times, sum(cell.casefold() not in BLANKS for cell in unread)

    def votes(self, rows: pa.Table) -> pa.Array:
        if not self.layout.votes:
            return pa.nulls(len(rows), pa.int64())
        return each_cell(rows[self.layout.votes], read_votes, pa.int64())

    def columns(self) -> dict[str, Any]:
        """What was taken and what was left out, for `--json`."""
        keys = ("text", "rating", "scale", "film", "title", "time", "votes", "left_out")
        return {key: getattr(self.layout, key) for key in keys}

    def describe(self) -> str:
        """Says in a sentence which columns were taken."""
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
            scale = worded(f"scale_{layout.scale}")
            taken.append(f"rating from {quoted(layout.rating)} ({scale})")
        else:
            taken.append("no rating")
        for role in ("film", "title", "time", "clock", "votes"):
            if name := getattr(layout, role):
                taken.append(f"{role} from {quoted(name)}")
        return f"{source.path.name}: {', '.join(facts)}; {', '.join(taken)}."

    def _text_columns(self) -> list[str]:
        return list(filter(None, (self.layout.text, self.layout.excerpt)))

    def _interpret(self, chunk: Chunk, before: int) -> ReviewBatch:
        rows, layout = chunk.rows, self.layout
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
        too_long = pc.index(pc.greater(pc.utf8_length(cells), MAX_TEXT_CHARACTERS), True).as_py()
        if too_long >= 0:
            raise YingpingError(
                f"Review {before + too_long + 1:,} of {self.source.path} has over "
                f"{MAX_TEXT_CHARACTERS:,} characters, which is the limit. Shorten or delete it."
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


def plain_reviews(cells: pa.Array) -> pa.Array:
    """Removes what a site or a script put around the texts, such as HTML and spoiler notices."""
    if pc.any(pc.match_substring_regex(cells, r"[\r\0]")).as_py():
        cells = pc.replace_substring(pc.replace_substring_regex(cells, "\r+\n?", "\n"), "\0", "")
    has_tags = pc.match_substring_regex(cells, "(?i)</[a-z]|<(br|p|div|img)\\b")
    if pc.any(has_tags).as_py():
        texts = pa.array(map(without_html, cells.filter(has_tags).to_pylist()), cells.type)
        cells = pc.replace_with_mask(cells, has_tags, texts)
    if pc.any(pc.match_substring_regex(cells, "剧透|展开|收起")).as_py():
        cells = pc.replace_substring_regex(cells, _SITES_WORDS, "")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _MISSING_TEXT), "", cells)


def _read_times(cells: pa.Array, order: DateOrder) -> pa.Array:
    if pc.all(pc.match_substring_regex(cells, _PLAIN_TIME)).as_py():
        with suppress(pa.ArrowInvalid):
            return cells.cast(_TIME)
    return each_cell(pa.chunked_array([cells]), lambda cell: read_time(cell, order), _TIME)


def each_cell(cells: pa.ChunkedArray, read: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    """Applies `read` to every cell, calling it once for each different value."""
    encoded = flat_text(cells).dictionary_encode()
    return pa.array(map(read, encoded.dictionary.to_pylist()), kind).take(encoded.indices)
