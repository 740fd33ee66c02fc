"""Turns a table's rows into reviews, once its layout is known."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yingping.core.platforms import known_site, platform_name
from yingping.core.texts import MAX_TEXT_CHARACTERS
from yingping.tabular.cells import (
    is_blank,
    read_clock,
    read_film,
    read_time,
    read_title,
    read_votes,
)
from yingping.tabular.choosing import quoted
from yingping.tabular.columns import as_text, each_cell, flat_text
from yingping.tabular.layout import Layout
from yingping.tabular.questions import UnclearFileError, worded
from yingping.tabular.scales import on_scale
from yingping.tabular.sources import Chunk, Source
from yingping.text.normalise import without_html

EMPTY_ROW = "empty row"
UNREADABLE_RATING = "unreadable rating"
_TIME = pa.timestamp("ms")
_RATING = pa.struct({"stars": pa.float32(), "label": pa.int8(), "readable": pa.bool_()})
_PLAIN_TIME = r"^20\d\d-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?$"
# Scripts write these for a missing text. `无` and `-` are absent, since people write them.
_MISSING_TEXT = pa.array(["", "nan", "NaN", "None", "null", "NULL", "\\N", "#N/A"])
_BOILERPLATE = r"^[\s\pZ]*这篇.评可能有剧透|[(（][\s\pZ]*(展开|收起)[\s\pZ]*[)）][\s\pZ]*$"


@dataclass(frozen=True)
class ReviewBatch:
    """A chunk of a file's rows, and the reviews read from them."""

    chunk: Chunk
    """The rows as the file has them. Every batch has the same schema."""
    text: pa.Array
    """Each row's trimmed text, which is empty where the row has none."""
    problems: dict[int, str]
    """The reason why each unusable row is skipped, by the row's index."""
    rows: pa.Table
    """The usable rows."""
    reviews: pa.Table
    """The usable rows' text, stars, label, film, title, time, votes, platform and user."""
    unreadable_times: int


@dataclass(frozen=True)
class ReviewFile:
    """Iterate over it for batches. There is always at least one, though it may have no rows."""

    source: Source
    layout: Layout

    def __iter__(self) -> Iterator[ReviewBatch]:
        before = 0
        for chunk in self.source.chunks():
            yield self._batch(chunk, before)
            before += len(chunk.rows)

    def describe(self) -> str:
        """Says in a sentence which columns were taken."""
        source, layout = self.source, self.layout
        form = source.form + ", no header" * (not source.has_header)
        form += f", header in row {source.header_row}" * (source.header_row > 1)
        if layout.own_export:
            return f"{source.path.name}: {form}; a yingping export."
        texts = " or else ".join(map(quoted, filter(None, (layout.text, layout.excerpt))))
        taken = [f"text from {texts}", "no rating"]
        if layout.rating:
            taken[1] = f"rating from {quoted(layout.rating)} ({worded(f'scale_{layout.scale}')})"
        for role in ("film", "title", "time", "clock", "votes"):
            if name := getattr(layout, role):
                taken.append(f"{role} from {quoted(name)}")
        return f"{source.path.name}: {form}; {', '.join(taken)}."

    def _batch(self, chunk: Chunk, before: int) -> ReviewBatch:
        layout, text = self.layout, self._text(chunk.rows, before)
        stars, label, is_readable = _ratings(chunk.rows, layout.rating, layout.scale)
        if layout.own_export:
            label = _ratings(chunk.rows, "label", "label")[1]
        problems = dict.fromkeys(_places(pc.invert(is_readable)), UNREADABLE_RATING)
        for place in _places(pc.is_in(text, pa.array(["", layout.text]))):
            if reason := self._why_no_review(chunk.rows, place, text[place].as_py()):
                problems[place] = reason
        problems |= {place: line.reason for place, line in chunk.bad_lines.items()}
        is_usable = pa.array(~np.isin(np.arange(len(text)), list(problems)))
        rows = chunk.rows.filter(is_usable)
        times, unreadable_times = self._times(rows)
        said = {"text": text, "stars": stars, "label": label}
        reviews = {name: cells.filter(is_usable) for name, cells in said.items()}
        reviews |= self._films(rows) | {
            "time": times,
            "votes": each_cell(_cells(rows, layout.votes), read_votes, pa.int64()),
            "platform": each_cell(_cells(rows, layout.platform), self._platform, pa.string()),
            "user": pc.utf8_trim_whitespace(_cells(rows, layout.user)),
        }
        problems = dict(sorted(problems.items()))
        return ReviewBatch(chunk, text, problems, rows, pa.table(reviews), unreadable_times)

    def _text(self, rows: pa.Table, before: int) -> pa.Array:
        if self.layout.own_export:
            cells = as_text(rows[self.layout.text])
        else:
            cells = plain_reviews(_cells(rows, self.layout.text))
        if self.layout.excerpt:
            excerpts = plain_reviews(_cells(rows, self.layout.excerpt))
            cells = pc.if_else(pc.equal(cells, ""), excerpts, cells)
        if too_long := _places(pc.greater(pc.utf8_length(cells), MAX_TEXT_CHARACTERS)):
            number, limit = before + too_long[0] + 1, MAX_TEXT_CHARACTERS
            raise UnclearFileError("long_review", self.source.path, number=number, limit=limit)
        return cells

    def _why_no_review(self, rows: pa.Table, place: int, text: str) -> str | None:
        cells = [column[place].as_py() for column in rows.columns]
        written = ["" if cell is None else str(cell).strip() for cell in cells]
        if not text:
            return "empty text" if any(written) else EMPTY_ROW
        repeats = sum(cell == name for cell, name in zip(written, rows.column_names, strict=True))
        lone_header = len(cells) == 1 and self.source.delimited
        return "repeated header" if repeats > 1 or lone_header else None

    def _films(self, rows: pa.Table) -> dict[str, pa.Array]:
        """Read each row's film and title. The film is its id, or its title if it has no id."""
        films, titles = (_cells(rows, name) for name in (self.layout.film, self.layout.title))
        if self.layout.own_export:
            return {"film": pc.if_else(pc.equal(films, ""), None, films), "title": titles}
        keys = (each_cell(cells, read_film, pa.string()) for cells in (films, titles))
        titles = each_cell(titles, lambda c: None if is_blank(c) else read_title(c), pa.string())
        return {"film": pc.coalesce(*keys), "title": titles}

    def _times(self, rows: pa.Table) -> tuple[pa.Array, int]:
        """Each row's time, and the number of times that could not be read."""
        cells, times = pc.utf8_trim_whitespace(_cells(rows, self.layout.time)), None
        if pc.all(pc.match_substring_regex(cells, _PLAIN_TIME)).as_py():
            with suppress(pa.ArrowInvalid):
                times = cells.cast(_TIME)
        if times is None:
            times = each_cell(cells, lambda cell: read_time(cell, self.layout.date_order), _TIME)
        if self.layout.clock:
            clocks = each_cell(rows[self.layout.clock], read_clock, pa.duration("ms"))
            times = pc.coalesce(pc.add(pc.floor_temporal(times, unit="day"), clocks), times)
        return times, each_cell(cells.filter(times.is_null()), is_blank, pa.bool_()).false_count

    def _platform(self, cell: str) -> str | None:
        if usual := self.layout.usual_site:
            return known_site(cell) or usual
        return None if is_blank(cell) else platform_name(cell)


def plain_reviews(cells: pa.Array) -> pa.Array:
    """Removes what a site or a script put around the texts, such as HTML and spoiler notices."""
    if pc.any(pc.match_substring_regex(cells, r"[\r\0]")).as_py():
        cells = pc.replace_substring(pc.replace_substring_regex(cells, "\r+\n?", "\n"), "\0", "")
    has_tags = pc.match_substring_regex(cells, "(?i)</[a-z]|<(br|p|div|img)\\b")
    if pc.any(has_tags).as_py():
        texts = pa.array(map(without_html, cells.filter(has_tags).to_pylist()), cells.type)
        cells = pc.replace_with_mask(cells, has_tags, texts)
    if pc.any(pc.match_substring_regex(cells, "剧透|展开|收起")).as_py():
        cells = pc.replace_substring_regex(cells, _BOILERPLATE, "")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _MISSING_TEXT), "", cells)


def _cells(rows: pa.Table, name: str | None) -> pa.Array:
    """Return a column as text, or empty strings if the table lacks it."""
    return flat_text(rows[name]) if name in rows.column_names else pa.repeat("", len(rows))


def _ratings(rows: pa.Table, name: str | None, scale: str | None) -> list[pa.Array]:
    """Each row's stars, its label, and whether its rating could be read."""
    ratings = each_cell(_cells(rows, name), lambda cell: on_scale(cell, scale or "5"), _RATING)
    return list(ratings.flatten())


def _places(flags: pa.Array) -> list[int]:
    return list(pc.indices_nonzero(flags).to_pylist())
