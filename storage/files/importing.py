"""Imports files and saved pages into the review store, and exports the store."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.formats import PAGE_SUFFIXES, TABLE_SUFFIXES, is_page
from storage.files.imported import printable, remember_imported
from storage.files.platform_column import UnnamedSources
from storage.files.reader import open_reviews
from storage.files.saved_pages import read_saved_page
from storage.files.table_rows import ImportReport, Request, TableRows
from storage.reviews import ReviewStore
from storage.reviews.identity import StoredRows, Versions
from storage.reviews.page_rows import review_rows
from storage.reviews.parts import SCHEMA, Notes, Part
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.core.platforms import platform_name
from yingping.core.progress import onlooker
from yingping.douban.addresses import film_id
from yingping.douban.pages import read_page
from yingping.douban.refusals import Refusal, read_refusal
from yingping.tabular.cells import read_film
from yingping.tabular.choosing import without
from yingping.tabular.questions import UnclearFileError

_PAGES_A_TABLE = 500
_SHOWN_ROWS = 5
# Hidden files, Excel's locks, SQLite's journals, and what Windows and macOS leave in a folder.
_PROGRAMS_FILE = re.compile(r"(\.|~\$).*|.*-(wal|shm|journal)|Thumbs\.db|desktop\.ini|__MACOSX")


def import_files(
    store: ReviewStore,
    paths: Sequence[Path],
    *,
    film: str | None = None,
    platform: str | None = None,
    same_films: Sequence[str] = (),
    skip_bad_lines: bool = False,
    dry_run: bool = False,
    tell: Callable[[str], None] = lambda message: None,
    **reading: Any,
) -> ImportReport:
    """Store everything in the files and folders, or nothing. `reading` goes to `open_reviews`.

    `film` is the film of reviews that name none. Each of `same_films` is `ID=TITLE`.
    """
    names = [printable(path.name) for path in paths]
    more = [f"and {len(names) - 3} more"] if len(names) > 3 else []
    notes = Notes(", ".join([*names[:3], *more, *same_films]))
    notes.aliases.update(map(_alias, same_films))
    files = [file for path in paths for file in _files_in(expand_home(path), tell)]
    request = Request(
        given_film(film), platform_name(platform or ""), skip_bad_lines, tell, reading
    )
    report = ImportReport()

    def tables() -> Iterator[pa.Table]:
        # The store is read only now, when no other import can change it.
        importer = Importer(request, Stored(store.snapshot().parts), report, notes)
        films: set[str | None] = set()
        rows = 0
        for table in importer.tables(files, Versions(titles=notes.titles)):
            films.update(table["film"].unique().to_pylist())
            onlooker.get()("rows", rows := rows + len(table), 0)
            yield table
        _refuse_unused_film(request.film, files, films, store, notes)

    if dry_run:
        for table in tables():
            report.read += len(table)
            shown = table.select(["film", "text", "stars", "label", "time", "votes"])
            report.first_rows += shown[: _SHOWN_ROWS - len(report.first_rows)].to_pylist()
    else:
        stored = store.add_import(tables(), notes)
        remember_imported(files, store.workspace)
        report.added, report.duplicates = stored.added, stored.duplicates
        report.updated, report.number = stored.updated, stored.number
        report.read = report.added + report.duplicates
    report.read += report.skipped.total()
    return report


def export_tables(store: ReviewStore) -> Iterator[pa.Table]:
    """The stored reviews with their films' titles, in a form that imports back unchanged."""
    snapshot = store.snapshot()
    films = pa.array(snapshot.titles.keys(), pa.string())
    titles = pa.array(snapshot.titles.values(), pa.string())
    for table in snapshot.tables():
        yield table.append_column("film_title", titles.take(pc.index_in(table["film"], films)))


def _refuse_unused_film(
    film: str | None, files: list[Path], films: set[str | None], store: ReviewStore, notes: Notes
) -> None:
    """`--film` is only for reviews that name none, and must not be ignored in silence."""
    if not (film and films) or film in films:
        return
    stored = store.snapshot()
    titles, aliases = stored.titles | notes.titles, stored.aliases | notes.aliases
    keys = {aliases.get(key, key) for key in films if key}
    known_as = {*keys, *filter(None, map(titles.get, keys))}
    if known_as.isdisjoint({aliases.get(film, film), titles.get(film)}):
        values = {"file": notes.about, "film": film, "example": min(keys)}
        one_film = len(keys) == 1 and not any(map(is_page, files))
        raise UnclearFileError("film_unused", values, [without("film")] if one_film else [])


class Stored:
    """What importing needs to know of the store. It learns from each file that is read."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self.sources = UnnamedSources(parts)

    @cached_property
    def rows(self) -> StoredRows:
        return StoredRows(self._parts)


class Importer:
    """Reads the files of one import, and fills in its report and notes."""

    def __init__(
        self, request: Request, stored: Stored, report: ImportReport, notes: Notes
    ) -> None:
        self._film, self._tell = request.film, request.tell
        self._reading: dict[str, Any] = request.reading | {
            "details": True,
            "film_is_known": bool(request.film),
        }
        self._stored, self._report, self._notes = stored, report, notes
        self._table_rows = TableRows(request, stored.sources, report, notes)
        self._refused: list[str] = []

    def tables(self, files: list[Path], versions: Versions) -> Iterator[pa.Table]:
        pages: list[pa.Table] = []
        for path in files:
            page = is_page(path, self._reading.get("encoding"))
            if pages and (not page or len(pages) == _PAGES_A_TABLE):
                yield pa.concat_tables(pages)
                pages = []
            if page:
                pages.append(self._page(path, alone=len(files) == 1))
                continue
            batches = self._table_rows.read(open_reviews(path, **self._reading))
            yield from self._stored.rows.identify(batches, printable(path.name), versions)
        if files and len(self._refused) == len(files):
            cause = (
                self._refused[0]
                if len(files) == 1
                else "None of these pages holds a film's reviews."
            )
            raise YingpingError(
                f"{cause} Open the film's comments in your browser, wait until you see them, and "
                "save the page again."
            )
        if pages:
            yield pa.concat_tables(pages)

    def _page(self, path: Path, alone: bool) -> pa.Table:
        html = read_saved_page(path, self._reading.get("encoding"))
        page = read_page(html)
        if page is None:
            reason, what = _why_no_reviews(read_refusal(html))
            self._refused.append(f"{path} is {what}.")
            return SCHEMA.empty_table() if alone else self._skip(path, reason)
        if page.subject != "film":
            cause = f"{path} is Douban's page of a {page.subject}, not of a film."
            if alone:
                raise YingpingError(f"{cause} Only reviews of films and series can be imported.")
            self._refused.append(cause)
            return self._skip(path, f"page of a {page.subject}")
        film = page.film or self._film or page.titles.get("")
        titles = {key or film or "": title for key, title in page.titles.items() if title}
        self._notes.titles.update({key: title for key, title in titles.items() if key != title})
        if film and page.shares:
            self._notes.shares[film] = page.shares
        if film:
            self._notes.add_people(film, page.people)
        if page.excerpts:
            self._report.skipped["excerpt, not the whole review"] += len(page.excerpts)
        self._report.files.append({"file": str(path), "page": page.kind, "films": list(titles)})
        if page.kind == "top250":
            self._tell(f"{path.name}: a list of {len(titles)} films. It gives titles, no reviews.")
        elif page.kind == "reviews" and not page.reviews:
            self._tell(f"{path.name}: a list of long reviews' excerpts. Save each review's page.")
        else:
            title = titles.get(film or "", film or "an unnamed film")
            self._tell(f"{path.name}: a saved page of {title}, with {len(page.reviews)} reviews.")
        rows = review_rows(page.reviews, film, page.listing, printable(path.name))
        # A review whose page does not give its number is known by its content.
        numbered = pc.match_substring_regex(rows["id"], r"\d$")
        return rows.set_column(0, "id", pc.if_else(numbered, rows["id"], None))

    def _skip(self, path: Path, reason: str) -> pa.Table:
        self._tell(f"Skipped: {self._refused[-1]}")
        self._report.skipped[reason] += 1
        self._report.files.append({"file": str(path), "page": reason})
        return SCHEMA.empty_table()


def given_film(written: str | None) -> str | None:
    return film_id(written) if written and "douban.com/" in written else read_film(written or "")


def users_files(folder: Path) -> list[Path]:
    """All that the user put in a folder, at any depth, without what programs keep beside it."""
    paths = sorted(folder.rglob("*"))
    pages = [path.with_suffix("") for path in paths if path.suffix.lower() in PAGE_SUFFIXES]
    # A browser saves a page's pictures and frames in a folder that is named after it.
    beside_pages = {Path(f"{page}{ending}") for page in pages for ending in ("_files", ".files")}
    return [
        path
        for path in paths
        if (path.is_symlink() or not path.is_dir()) and beside_pages.isdisjoint(path.parents)
        if not any(map(_PROGRAMS_FILE.fullmatch, path.relative_to(folder).parts))
    ]


def _files_in(path: Path, tell: Callable[[str], None]) -> list[Path]:
    """A folder gives its saved pages or, if it has none, its tables."""
    if not path.is_dir():
        return [path]
    files = users_files(path)
    pages = [file for file in files if file.suffix.lower() in PAGE_SUFFIXES]
    tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
    if not (pages or tables):
        raise YingpingError(f"{path} holds no saved pages or review files. Check the path.")
    if pages and tables:
        tell(f"Only the pages in {path} are read. Name a file such as {tables[0].name} to add it.")
    return pages or tables


def _why_no_reviews(refusal: Refusal | None) -> tuple[str, str]:
    if refusal is None:
        return "page not recognised", "not recognised as a Douban page of reviews"
    if refusal in (Refusal.MISSING, Refusal.UNDER_REVIEW):
        return "missing-film page", refusal.value
    return "block page", f"a block page ({refusal.value}) that Douban sent in place of reviews"


def _alias(declaration: str) -> tuple[str, str]:
    written, _, title = declaration.partition("=")
    if not title.strip():
        raise YingpingError(
            f"--same-film takes ID=TITLE, as in --same-film 1292052=肖申克的救赎. "
            f"It got {declaration!r}."
        )
    return title.strip(), film_id(written)
