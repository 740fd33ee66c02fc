"""Files and saved pages into the review store, as one import; and the store out to a file."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.formats import PAGE_SUFFIXES, TABLE_SUFFIXES, is_page
from storage.files.imported import printable, remember_imported
from storage.files.reader import open_reviews
from storage.files.saved_pages import read_saved_page
from storage.files.table_rows import ImportReport, TableRows
from storage.reviews import ReviewStore
from storage.reviews.identity import EarlierReading
from storage.reviews.page_rows import review_rows
from storage.reviews.parts import SCHEMA, Notes
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.core.platforms import platform_name
from yingping.douban.addresses import film_id
from yingping.douban.pages import read_page
from yingping.douban.refusals import Refusal, read_refusal
from yingping.tabular.cells import read_film
from yingping.tabular.columns import flat_text
from yingping.tabular.reviews import plain_reviews

_PAGES_A_TABLE = 500
_SHOWN_ROWS = 5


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
    sources = [each for part in store.snapshot().parts for each in part.notes.platforms.items()]
    platform = platform_name(platform or "")
    importer = _Importer(notes, _given_film(film), skip_bad_lines, tell, reading, platform, sources)
    report = importer.report
    if dry_run:
        for table in importer.tables(files):
            report.read += len(table)
            shown = table.select(["film", "text", "stars", "label", "time", "votes"])
            report.first_rows += shown[: _SHOWN_ROWS - len(report.first_rows)].to_pylist()
    else:
        stored = store.add_import(_as_updates(importer.tables(files), store, files, notes), notes)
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


def _as_updates(
    tables: Iterator[pa.Table], store: ReviewStore, files: list[Path], notes: Notes
) -> Iterator[pa.Table]:
    """The same rows, under the ids that an earlier reading of these files gave them."""
    stored = store.snapshot().from_files([printable(file.name) for file in files])
    if not len(stored):
        yield from tables
        return
    films = [film and read_film(film) for film in stored["film"].to_pylist()]
    stored = stored.set_column(1, "film", pa.array(films, pa.string()))
    stored = stored.set_column(2, "text", plain_reviews(flat_text(stored["text"], always=True)))
    earlier = EarlierReading(stored, notes.titles)
    del stored, films
    yield from map(earlier.identify, tables)


class _Importer:
    def __init__(
        self,
        notes: Notes,
        film: str | None,
        skip_bad_lines: bool,
        tell: Callable[[str], None],
        reading: dict[str, Any],
        platform: str | None,
        sources: list[tuple[str, str]],
    ) -> None:
        self.report = ImportReport()
        self._notes = notes
        self._film = film
        self._tell = tell
        self._reading: dict[str, Any] = reading | {"details": True, "film_is_known": bool(film)}
        self._table_rows = TableRows(
            self.report, notes, film, skip_bad_lines, tell, platform, sources
        )
        self._refused: list[str] = []

    def tables(self, files: list[Path]) -> Iterator[pa.Table]:
        pages: list[pa.Table] = []
        for path in files:
            page = is_page(path, self._reading.get("encoding"))
            if pages and (not page or len(pages) == _PAGES_A_TABLE):
                yield pa.concat_tables(pages)
                pages = []
            if page:
                pages.append(self._page(path, alone=len(files) == 1))
                continue
            yield from self._table_rows.read(open_reviews(path, **self._reading))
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
            self.report.skipped["excerpt, not the whole review"] += len(page.excerpts)
        self.report.files.append({"file": str(path), "page": page.kind, "films": list(titles)})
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
        self.report.skipped[reason] += 1
        self.report.files.append({"file": str(path), "page": reason})
        return SCHEMA.empty_table()


def _given_film(written: str | None) -> str | None:
    return film_id(written) if written and "douban.com/" in written else read_film(written or "")


def review_files(folder: Path) -> list[Path]:
    """The saved pages and the tables in a folder, at any depth."""
    suffixes = (*PAGE_SUFFIXES, *TABLE_SUFFIXES)
    files = (file for file in sorted(folder.rglob("*")) if file.suffix.lower() in suffixes)
    return [file for file in files if _is_users_own(file, folder)]


def _files_in(path: Path, tell: Callable[[str], None]) -> list[Path]:
    """A file itself; or a folder's pages; or, if it has none, its tables."""
    if not path.is_dir():
        return [path]
    files = review_files(path)
    pages = [file for file in files if file.suffix.lower() in PAGE_SUFFIXES]
    tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
    if not (pages or tables):
        raise YingpingError(f"{path} holds no saved pages or review files. Check the path.")
    if pages and tables:
        tell(f"Only the pages in {path} are read. Name a file such as {tables[0].name} to add it.")
    return pages or tables


def _is_users_own(file: Path, folder: Path) -> bool:
    """Not hidden, not Excel's lock, and not among the frames that a browser saves beside a page."""
    *folders, name = file.relative_to(folder).parts
    hidden = any(part.startswith((".", "~$")) for part in (*folders, name))
    return (
        file.is_file() and not hidden and not any(f.endswith(("_files", ".files")) for f in folders)
    )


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
