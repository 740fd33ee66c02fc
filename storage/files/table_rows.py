"""Turns a file's rows into rows of the store, and counts all that it leaves out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.imported import printable
from storage.files.platform_column import PlatformColumn, UnnamedSources, columns_key
from storage.reviews.parts import LISTINGS, SCHEMA, Notes, in_schema, notes_of
from yingping.tabular.cells import BLANKS, read_title
from yingping.tabular.choosing import quoted, without
from yingping.tabular.columns import as_text, flat_text
from yingping.tabular.layout import OWN_ID
from yingping.tabular.questions import Choice, UnclearFileError
from yingping.tabular.reviews import (
    EMPTY_ROW,
    UNREADABLE_RATING,
    ReviewBatch,
    ReviewFile,
    each_cell,
)
from yingping.tabular.sources import BROKEN_JSON, UNPLACED

_SHOWN = 5


@dataclass
class ImportReport:
    read: int = 0
    """The sum of the rows added, the duplicates and the rows skipped."""
    added: int = 0
    duplicates: int = 0
    updated: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable_times: int = 0
    """Reviews that were kept without their time."""
    number: int | None = None
    files: list[dict[str, Any]] = field(default_factory=list)
    first_rows: list[dict[str, Any]] = field(default_factory=list)
    """In a dry run, a few reviews as they would be stored."""


@dataclass
class Request:
    """What one import is asked to do."""

    film: str | None = None
    """The film of reviews that name none."""
    platform: str | None = None
    skip_bad_lines: bool = False
    tell: Callable[[str], None] = lambda message: None
    reading: dict[str, Any] = field(default_factory=dict)
    """The options of `open_reviews`."""


class TableRows:
    """Serves all the files of one import, and fills in its report and notes."""

    def __init__(
        self, request: Request, sources: UnnamedSources, report: ImportReport, notes: Notes
    ) -> None:
        self._request, self._tell = request, request.tell
        self._sources = sources
        self._report = report
        self._notes = notes

    def read(self, file: ReviewFile) -> Iterator[tuple[pa.Table, pa.Array]]:
        """Each table comes with its rows' users, which are empty where the file names none."""
        source, layout = file.source, file.layout
        self._tell(file.describe())
        if source.form == "Parquet" and (notes := notes_of(source.path)):
            self._notes.take_facts(notes)
        skipped: Counter[str] = Counter()
        lines: dict[str, list[int]] = {}
        kept = filmless = 0
        column, platforms = None, set()
        for batch in file:
            column = column or PlatformColumn(file, batch.rows)
            skipped.update(p for p in batch.problems if p and p != EMPTY_ROW)
            for place, line in batch.lines.items():
                lines.setdefault(str(batch.problems[place]), []).append(line)
            table, users = self._rows(file, batch, column)
            platforms.update(table["platform"].drop_null().unique().to_pylist())
            kept, filmless = kept + len(table), filmless + table["film"].null_count
            yield table, users
        taken = quoted(column.name) if column and column.name else None
        left_out = [name for name in layout.left_out if name != taken]
        if left_out and not layout.own_export:
            self._tell(f"  Left out: {', '.join(left_out)}.")
        if platforms:
            self._tell(f"  Platform: {', '.join(sorted(platforms)[:_SHOWN])}.")
        if not self._request.skip_bad_lines:
            _refuse_losses(file, skipped, lines, kept)
        self._report.skipped.update(skipped)
        self._report.files.append({"file": str(source.path), **file.columns(), "skipped": lines})
        for reason, numbers in lines.items():
            self._tell(f"  Skipped {_lines(numbers)}: {reason}.")
        if source.joined:
            self._tell(
                f"  Joined texts that a separator or a break cut, at {_lines(source.joined)}."
            )
        if filmless and not layout.own_export:
            which = "It names no film" if filmless == kept else f"{filmless:,} reviews name no film"
            self._tell(f"  {which}. To give one, import it with --film ID or --film TITLE.")

    def _rows(
        self, file: ReviewFile, batch: ReviewBatch, column: PlatformColumn
    ) -> tuple[pa.Table, pa.Array]:
        layout = file.layout
        usable = pa.array([problem is None for problem in batch.problems], pa.bool_())
        rows = batch.rows.filter(usable)
        films = file.films(rows)
        columns = {
            name: pa.array(getattr(batch, name), SCHEMA.field(name).type).filter(usable)
            for name in ("text", "stars", "label")
        }
        columns["film"] = pc.coalesce(films, pa.scalar(self._request.film, pa.string()))
        columns["source"] = pa.repeat(printable(file.source.path.name), len(rows))
        if layout.title in rows.column_names:
            titles = each_cell(
                rows[layout.title], str if layout.own_export else _title, pa.string()
            )
            pairs = zip(films.to_pylist(), titles.to_pylist(), strict=True)
            self._notes.titles.update(
                {f: title for f, title in pairs if f and title and f != title}
            )
        columns["time"], unreadable_times = file.times(rows)
        self._report.unreadable_times += unreadable_times
        columns["votes"] = file.votes(rows)
        if layout.own_export:
            patterns = {"id": OWN_ID.pattern, "listing": "|".join(LISTINGS)}
            for name in {"id", "kind", "source", "listing", "platform"} & set(rows.column_names):
                cells = as_text(rows[name])
                valid = pc.match_substring_regex(cells, f"(?s)^({patterns.get(name, '.+')})$")
                columns[name] = pc.if_else(valid, cells, None)
        if platform := self._request.platform:
            columns["platform"] = pa.repeat(platform, len(rows))
            self._notes.platforms[columns_key(file)] = platform
        elif not layout.own_export:
            columns["platform"] = column.platforms(rows)
            if columns["platform"].null_count:
                unnamed = self._sources.name(file, self._notes)
                columns["platform"] = columns["platform"].fill_null(unnamed)
        users = flat_text(rows[layout.user]) if layout.user else pa.repeat("", len(rows))
        return in_schema(pa.table(columns)), pc.utf8_trim_whitespace(users)


def _refuse_losses(
    file: ReviewFile, skipped: Counter[str], lines: dict[str, list[int]], kept: int
) -> None:
    """One broken line or odd rating is that row's fault. Many mean that the file is misread."""
    path, a_few = str(file.source.path), max(2, kept // 10)
    skip = Choice("skip_bad_lines", {"skip_bad_lines": True})
    for key, reason, allowed in (
        ("misplaced_lines", UNPLACED, 0),
        ("broken_json", BROKEN_JSON, a_few),
    ):
        if skipped[reason] > allowed:
            shown = ", ".join(map(str, lines[reason][:_SHOWN])) + "…" * (skipped[reason] > _SHOWN)
            raise UnclearFileError(key, {"file": path, "lines": shown}, [skip])
    if (count := skipped[UNREADABLE_RATING]) > a_few:
        values = {"file": path, "count": count, "column": f'"{file.layout.rating}"'}
        raise UnclearFileError("unreadable_ratings", values, [without("rating"), skip])


def _title(cell: str) -> str | None:
    return None if cell.strip().casefold() in BLANKS else read_title(cell)


def _lines(numbers: Iterable[int]) -> str:
    numbers = sorted(numbers)
    more = f" and {len(numbers) - _SHOWN:,} more" if len(numbers) > _SHOWN else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_SHOWN]))}{more}"
