"""Files and saved pages into the review store, as one import; and the store out to a file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.files.cells import BLANKS, read_film, read_time, read_votes
from storage.files.formats import PAGE_SUFFIXES, is_page
from storage.files.imported import printable, remember_imported
from storage.files.layout import OWN_ID
from storage.files.reader import EMPTY_ROW, ReviewBatch, ReviewFile, each_cell, open_reviews
from storage.files.saved_pages import read_saved_page
from storage.reviews import ReviewStore
from storage.reviews.page_rows import review_rows
from storage.reviews.parts import LISTINGS, SCHEMA, Notes
from yingping.douban.addresses import film_id
from yingping.douban.pages import read_page
from yingping.douban.refusals import Refusal, read_refusal
from yingping.errors import YingpingError
from yingping.folders import expand_home

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".json", ".jsonl", ".parquet")
_PAGES_A_TABLE = 500


@dataclass
class ImportReport:
    read: int = 0
    """Always added + duplicates + skipped."""
    added: int = 0
    duplicates: int = 0
    updated: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable_times: int = 0
    """Reviews that were kept without their time."""
    number: int | None = None
    files: list[dict[str, Any]] = field(default_factory=list)


def import_files(
    store: ReviewStore,
    paths: Sequence[Path],
    *,
    film: str | None = None,
    same_films: Sequence[str] = (),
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
    importer = _Importer(notes, read_film(film or ""), tell, reading)
    stored = store.add_import(importer.tables(files), notes)
    remember_imported(files, store.workspace)
    report = importer.report
    report.added, report.duplicates = stored.added, stored.duplicates
    report.updated, report.number = stored.updated, stored.number
    report.read = report.added + report.duplicates + report.skipped.total()
    return report


def export_tables(store: ReviewStore) -> Iterator[pa.Table]:
    """The stored reviews with their films' titles, in a form that imports back unchanged."""
    snapshot = store.snapshot()
    films = pa.array(snapshot.titles.keys(), pa.string())
    titles = pa.array(snapshot.titles.values(), pa.string())
    for table in snapshot.tables():
        yield table.append_column("film_title", titles.take(pc.index_in(table["film"], films)))


class _Importer:
    def __init__(
        self, notes: Notes, film: str | None, tell: Callable[[str], None], reading: dict[str, Any]
    ) -> None:
        self.report = ImportReport()
        self._notes = notes
        self._film = film
        self._tell = tell
        self._reading = reading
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
            file = open_reviews(path, details=True, **self._reading)
            self._tell(file.describe())
            self.report.files.append({"file": str(path), **file.columns()})
            yield from (self._rows(file, batch) for batch in file)
        if files and len(self._refused) == len(files):
            cause = self._refused[0] if len(files) == 1 else "None of these pages holds reviews."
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
            if not alone:
                self._tell(f"Skipped: {self._refused[-1]}")
            self.report.skipped[reason] += 1
            self.report.files.append({"file": str(path), "page": reason})
            return SCHEMA.empty_table()
        film = page.film or self._film or page.titles.get("")
        titles = {key or film or "": title for key, title in page.titles.items() if title}
        self._notes.titles.update({key: title for key, title in titles.items() if key != title})
        if film and page.shares:
            self._notes.shares[film] = page.shares
        if page.excerpts:
            self.report.skipped["excerpt, not the whole review"] += len(page.excerpts)
        self.report.files.append({"file": str(path), "page": page.kind, "films": list(titles)})
        if page.kind == "top250":
            self._tell(f"{path.name}: a list of {len(titles)} films. It gives titles, no reviews.")
        else:
            title = titles.get(film or "", film or "an unnamed film")
            self._tell(f"{path.name}: a saved page of {title}, with {len(page.reviews)} reviews.")
        rows = review_rows(page.reviews, film, page.listing, printable(path.name))
        # A review whose page does not give its number is known by its content.
        numbered = pc.match_substring_regex(rows["id"], r"\d$")
        return rows.set_column(0, "id", pc.if_else(numbered, rows["id"], None))

    def _rows(self, file: ReviewFile, batch: ReviewBatch) -> pa.Table:
        layout = file.layout
        usable = pa.array([problem is None for problem in batch.problems], pa.bool_())
        self.report.skipped.update(p for p in batch.problems if p not in (None, EMPTY_ROW))
        rows = batch.rows.filter(usable)

        def column(name: str | None, read: Callable[[str], Any]) -> list[Any]:
            return each_cell(rows[name], read) if name in rows.column_names else [None] * len(rows)

        exact = layout.own_export
        films = column(layout.film, (lambda cell: cell or None) if exact else read_film)
        for film, title in zip(films, column(layout.title, str.strip), strict=True):
            if film and title:
                self._notes.titles[film] = title
        times = column(layout.time, lambda cell: read_time(cell.strip(), layout.date_order))
        if layout.time and None in times:
            written = column(layout.time, lambda cell: cell.strip().casefold() not in BLANKS)
            self.report.unreadable_times += sum(written) - len(times) + times.count(None)
        columns = {
            "film": [film or self._film for film in films],
            "time": times,
            "votes": column(layout.votes, read_votes),
            "source": [printable(file.source.path.name)] * len(rows),
        }
        if exact:
            columns |= {
                "id": column("id", lambda cell: cell if OWN_ID.fullmatch(cell) else None),
                "kind": column("kind", lambda cell: cell or None),
                "source": column("source", lambda cell: cell or None),
                "listing": column("listing", lambda cell: cell if cell in LISTINGS else None),
            }
        arrays = {name: pa.array(cells, SCHEMA.field(name).type) for name, cells in columns.items()}
        for name in ("text", "stars", "label"):
            arrays[name] = pa.array(getattr(batch, name), SCHEMA.field(name).type).filter(usable)
        return pa.table(arrays)


def _files_in(path: Path, tell: Callable[[str], None]) -> list[Path]:
    """A file itself; or a folder's pages; or, if it has none, its tables."""
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.rglob("*")) if _is_users_own(file, path)]
    pages = [file for file in files if file.suffix.lower() in PAGE_SUFFIXES]
    tables = [file for file in files if file.suffix.lower() in _TABLE_SUFFIXES]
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
    if refusal is Refusal.MISSING:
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
