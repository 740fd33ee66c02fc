"""Turns files and saved pages into rows of the store, and counts all that it leaves out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.imported import printable
from storage.files.json_file import BROKEN_JSON
from storage.files.reader import is_page, open_reviews
from storage.files.row_mending import UNPLACED
from storage.files.saved_pages import NoReviewsError, film_page
from storage.reviews.identity import StoredRows, Versions
from storage.reviews.page_rows import review_rows
from storage.reviews.parts import LISTINGS, SCHEMA, Notes, notes_of
from storage.reviews.unnamed_sources import UnnamedSources, signature_of
from yingping.core.errors import YingpingError
from yingping.tabular.choosing import Options, without
from yingping.tabular.columns import as_text
from yingping.tabular.layout import OWN_ID
from yingping.tabular.questions import Choice, UnclearFileError
from yingping.tabular.reviews import EMPTY_ROW, UNREADABLE_RATING, ReviewBatch, ReviewFile

SHOWN = 5
_PAGES_A_TABLE = 500
_REPORTED = ("text", "rating", "scale", "film", "title", "time", "votes", "platform", "left_out")
# These columns are read only from our own exports, and a value must match its pattern.
_EXPORTED = {"id": OWN_ID.pattern, "listing": "|".join(LISTINGS)}
_EXPORTED |= dict.fromkeys(("kind", "source", "platform"), ".+")


@dataclass
class ImportReport:
    read: int = 0
    """This is the sum of the added, duplicate and skipped rows."""
    added: int = 0
    duplicates: int = 0
    updated: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable_times: int = 0
    """This many reviews were kept without a time, because it could not be parsed."""
    number: int | None = None
    files: list[dict[str, Any]] = field(default_factory=list)
    first_rows: list[dict[str, Any]] = field(default_factory=list)
    """A dry run puts a few reviews here, as they would be stored."""


@dataclass
class Importer:
    """Reads the files of one import, and fills in its report and notes."""

    options: Options
    notes: Notes
    tell: Callable[[str], None] = lambda message: None
    report: ImportReport = field(default_factory=ImportReport)

    def tables(
        self, files: list[Path], stored: StoredRows, sources: UnnamedSources, versions: Versions
    ) -> Iterator[pa.Table]:
        refused: list[NoReviewsError] = []
        for are_pages, paths in groupby(files, is_page):
            while are_pages and (pages := list(islice(paths, _PAGES_A_TABLE))):
                yield pa.concat_tables(self._page(path, refused) for path in pages)
            for path in paths:
                file = open_reviews(path, details=True, **vars(self.options))
                tables = self.read(file, sources)
                yield from stored.identify(tables, printable(path.name), self.notes, versions)
        if files and len(refused) == len(files):
            cause = refused[0] if len(files) == 1 else "None of these pages holds a film's reviews."
            raise YingpingError(
                f"{cause} Open the film's comments in your browser, wait until you see them, and "
                "save the page again."
            )
        for error in refused:
            self.tell(f"Skipped: {error}")

    def read(self, file: ReviewFile, sources: UnnamedSources) -> Iterator[pa.Table]:
        """Yields a file's reviews with their `user` column. Only our own exports supply ids."""
        source, layout = file.source, file.layout
        self.tell(file.describe())
        if layout.left_out and not layout.own_export:
            self.tell(f"  Left out: {', '.join(layout.left_out)}.")
        if source.form == "Parquet" and (notes := notes_of(source.path)):
            self.notes.take_facts(notes)
        skipped: Counter[str] = Counter()
        lines: dict[str, list[int]] = defaultdict(list)
        kept, filmless, platforms, signature = 0, 0, set(), ""
        for batch in file:
            skipped.update(reason for reason in batch.problems.values() if reason != EMPTY_ROW)
            for line in batch.chunk.bad_lines.values():
                lines[line.reason].append(line.line)
            signature = signature or _signature(file, batch)
            table = self._rows(file, batch, sources, signature)
            platforms.update(table["platform"].drop_null().unique().to_pylist())
            kept, filmless = kept + len(table), filmless + table["film"].null_count
            yield table
        if platforms:
            self.tell(f"  Platform: {', '.join(sorted(platforms)[:SHOWN])}.")
        if not self.options.skip_bad_lines:
            _refuse_losses(file, skipped, lines, kept)
        self.report.skipped.update(skipped)
        columns = {name: getattr(layout, name) for name in _REPORTED}
        self.report.files.append({"file": str(source.path), **columns, "skipped": dict(lines)})
        for reason, numbers in lines.items():
            self.tell(f"  Skipped {_lines(numbers)}: {reason}.")
        if joined := source.joined:
            self.tell(f"  Joined texts that a separator or a break cut, at {_lines(joined)}.")
        if filmless and not layout.own_export:
            which = "It names no film" if filmless == kept else f"{filmless:,} reviews name no film"
            self.tell(f"  {which}. To give one, import it with --film ID or --film TITLE.")

    def _rows(
        self, file: ReviewFile, batch: ReviewBatch, sources: UnnamedSources, signature: str
    ) -> pa.Table:
        reviews, name = batch.reviews, printable(file.source.path.name)
        columns = dict(zip(reviews.column_names, reviews.columns, strict=True))
        titled = pa.table([columns["film"], columns.pop("title")], ["film", "title"]).drop_null()
        pairs = zip(*titled.to_pydict().values(), strict=True)
        self.notes.titles |= {film: title for film, title in pairs if title and film != title}
        self.report.unreadable_times += batch.unreadable_times
        columns["film"] = pc.coalesce(columns["film"], pa.scalar(self.options.film, pa.string()))
        columns["source"] = pa.repeat(name, len(reviews))
        for own in (
            _EXPORTED.keys() & set(batch.rows.column_names) if file.layout.own_export else ()
        ):
            cells = as_text(batch.rows[own])
            is_valid = pc.match_substring_regex(cells, f"(?s)^({_EXPORTED[own]})$")
            columns[own] = pc.if_else(is_valid, cells, None)
        if platform := self.options.platform:
            columns["platform"] = pa.repeat(platform, len(reviews))
            self.notes.platforms[signature] = platform
        elif columns["platform"].null_count and not file.layout.own_export:
            unnamed = sources.name(signature, name, self.notes)
            columns["platform"] = columns["platform"].fill_null(unnamed)
        return pa.table(columns)

    def _page(self, path: Path, refused: list[NoReviewsError]) -> pa.Table:
        try:
            page = film_page(path, self.options.encoding)
        except NoReviewsError as error:
            refused.append(error)
            self.report.skipped[error.kind] += 1
            self.report.files.append({"file": str(path), "page": error.kind})
            return SCHEMA.empty_table()
        film = page.film or self.options.film or page.titles.get("")
        titles = {key or film or "": title for key, title in page.titles.items() if title}
        self.notes.titles |= {key: title for key, title in titles.items() if key != title}
        if film and page.shares:
            self.notes.shares[film] = page.shares
        if film:
            self.notes.add_people(film, page.people)
        self.report.skipped.update("excerpt, not the whole review" for _ in page.excerpts)
        self.report.files.append({"file": str(path), "page": page.kind, "films": list(titles)})
        if page.kind == "top250":
            self.tell(f"{path.name}: a list of {len(titles)} films. It gives titles, no reviews.")
        elif page.kind == "reviews" and not page.reviews:
            self.tell(f"{path.name}: a list of long reviews' excerpts. Save each review's page.")
        else:
            title = titles.get(film or "", film or "an unnamed film")
            self.tell(f"{path.name}: a saved page of {title}, with {len(page.reviews)} reviews.")
        rows = review_rows(page.reviews, film, page.listing, printable(path.name))
        # A review with no number on its page is identified by its content.
        numbered = pc.match_substring_regex(rows["id"], r"\d$")
        return rows.set_column(0, "id", pc.if_else(numbered, rows["id"], None))


def _signature(file: ReviewFile, batch: ReviewBatch) -> str:
    """Hashes the file's column names or, with no header, its text and time positions."""
    source, layout = file.source, file.layout
    names = source.names if source.has_header else [f"{layout.text} {layout.time} {source.names}"]
    return signature_of(source.path.name, names, layout.scale, batch.reviews["stars"])


def _refuse_losses(
    file: ReviewFile, skipped: Counter[str], lines: dict[str, list[int]], kept: int
) -> None:
    """Refuses a file with any misaligned row, or with many broken JSON lines or bad ratings."""
    path, a_few = file.source.path, max(2, kept // 10)
    skip = Choice("skip_bad_lines", {"skip_bad_lines": True})
    if skipped[UNPLACED]:
        raise UnclearFileError("misplaced_lines", path, [skip], lines=_listed(lines[UNPLACED]))
    if skipped[BROKEN_JSON] > a_few:
        raise UnclearFileError("broken_json", path, [skip], lines=_listed(lines[BROKEN_JSON]))
    if (count := skipped[UNREADABLE_RATING]) > a_few:
        choices, column = [without("rating"), skip], f'"{file.layout.rating}"'
        raise UnclearFileError("unreadable_ratings", path, choices, count=count, column=column)


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:SHOWN])) + "…" * (len(numbers) > SHOWN)


def _lines(numbers: Iterable[int]) -> str:
    numbers = sorted(numbers)
    more = f" and {len(numbers) - SHOWN:,} more" if len(numbers) > SHOWN else ""
    return f"line{'s' * (len(numbers) > 1)} {_listed(numbers[:SHOWN])}{more}"
