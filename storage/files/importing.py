"""Imports files and saved pages into the review store, and exports the store."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.files import chunks
from storage.files.imported import printable, remember_imported
from storage.files.importer import SHOWN, Importer, ImportReport
from storage.files.reader import PAGE_SUFFIXES, TABLE_SUFFIXES, is_page
from storage.reviews import ReviewStore
from storage.reviews.identity import StoredRows, Versions
from storage.reviews.parts import Notes
from storage.reviews.snapshot import Snapshot
from storage.reviews.unnamed_sources import UnnamedSources
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.core.platforms import platform_name
from yingping.core.progress import onlooker
from yingping.douban.addresses import film_id, film_in_url, is_douban_id
from yingping.tabular.cells import read_film
from yingping.tabular.choosing import Options, without
from yingping.tabular.questions import UnclearFileError

# This matches hidden files, Excel locks, SQLite journals, and Windows and macOS metadata.
_SYSTEM_FILE = re.compile(r"(\.|~\$).*|.*-(wal|shm|journal)|Thumbs\.db|desktop\.ini|__MACOSX")


def import_files(
    store: ReviewStore,
    paths: Sequence[Path],
    *,
    film: str | None = None,
    platform: str | None = None,
    same_films: Sequence[str] = (),
    dry_run: bool = False,
    tell: Callable[[str], None] = lambda message: None,
    **chosen: Any,
) -> ImportReport:
    """Imports the files and folders atomically. `chosen` holds fields of `Options`.

    `film` is assigned to reviews that name no film. Each of `same_films` is `ID=TITLE`, or two
    stored films' titles.
    """
    names = [printable(path.name) for path in paths]
    more = [f"and {len(names) - 3} more"] if len(names) > 3 else []
    notes = Notes(", ".join([*names[:3], *more, *same_films]))
    notes.aliases.update(_alias(each, store) for each in same_films)
    files = [file for path in paths for file in _files_in(expand_home(path), tell)]
    film = given_film(film)
    importer = Importer(
        Options(film=film, platform=platform_name(platform or ""), **chosen), notes, tell
    )
    report = importer.report

    def tables() -> Iterator[pa.Table]:
        # The store is read only now, when no other import can change it.
        stored = store.snapshot()
        films: set[str] = set()
        for table in importer.tables(
            files, StoredRows(stored.parts), UnnamedSources(stored.parts), Versions()
        ):
            films.update(table["film"].drop_null().unique().to_pylist())
            report.read += len(table)
            onlooker.get()("rows", report.read, 0)
            yield table
        if film and films and film not in films:
            _refuse_unused_film(film, files, films, stored, notes)

    if dry_run:
        for table in tables():
            shown = table.select(["film", "text", "stars", "label", "time", "votes"])
            report.first_rows += shown[: SHOWN - len(report.first_rows)].to_pylist()
    else:
        stored = store.add_import(tables(), notes)
        remember_imported(files, store.workspace)
        report.added, report.duplicates = stored.added, stored.duplicates
        report.updated, report.number = stored.updated, stored.number
    report.read += report.skipped.total()
    return report


def join_films(store: ReviewStore, one: str, other: str) -> None:
    """Declares two stored films the same. Like an import, this can be undone."""
    stored = store.snapshot()
    notes = Notes("=".join(stored.titles.get(key, key) for key in (one, other)))
    notes.aliases.update([_of_stored(stored, one, other)])
    store.add_import(iter(()), notes)


def export_tables(store: ReviewStore) -> Iterator[pa.Table]:
    """Yields the stored reviews with film titles, in a form that imports back unchanged."""
    snapshot = store.snapshot()
    films = pa.array(snapshot.titles.keys(), pa.string())
    titles = pa.array(snapshot.titles.values(), pa.string())
    for table in map(pa.table, snapshot.table.to_batches(chunks.ROWS)):
        yield table.append_column("film_title", titles.take(pc.index_in(table["film"], films)))


def _refuse_unused_film(
    film: str, files: list[Path], films: set[str], stored: Snapshot, notes: Notes
) -> None:
    """Refuses a `--film` that would be ignored because every review names another film."""
    titles, aliases = stored.titles | notes.titles, stored.aliases | notes.aliases
    keys = {aliases.get(key, key) for key in films}
    known_as = {*keys, *filter(None, map(titles.get, keys))}
    if known_as.isdisjoint({aliases.get(film, film), titles.get(film)}):
        choices = [without("film")] if len(keys) == 1 and not any(map(is_page, files)) else []
        raise UnclearFileError("film_unused", notes.about, choices, film=film, example=min(keys))


def given_film(written: str | None) -> str | None:
    return film_id(written) if written and "douban.com/" in written else read_film(written or "")


def users_files(folder: Path) -> list[Path]:
    """Lists a folder's files recursively, without system files or saved pages' assets."""
    paths = sorted(folder.rglob("*"))
    pages = [path.with_suffix("") for path in paths if path.suffix.lower() in PAGE_SUFFIXES]
    # A browser saves a page's pictures and frames in a folder that is named after it.
    beside_pages = {Path(f"{page}{ending}") for page in pages for ending in ("_files", ".files")}
    return [
        path
        for path in paths
        if (path.is_symlink() or not path.is_dir()) and beside_pages.isdisjoint(path.parents)
        if not any(map(_SYSTEM_FILE.fullmatch, path.relative_to(folder).parts))
    ]


def _files_in(path: Path, tell: Callable[[str], None]) -> list[Path]:
    """Expands a folder to its saved pages or, if it has none, to its tables."""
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


def _alias(declaration: str, store: ReviewStore) -> tuple[str, str]:
    written, _, title = declaration.partition("=")
    if not title.strip():
        raise YingpingError(
            f"--same-film takes ID=TITLE, as in --same-film 1292052=肖申克的救赎. "
            f"It got {declaration!r}."
        )
    if written.strip().isdecimal() or film_in_url(written.strip()):
        return title.strip(), film_id(written)
    return _of_stored(store.snapshot(), written.strip(), title.strip())


def _of_stored(stored: Snapshot, *names: str) -> tuple[str, str]:
    """Finds two stored films, and gives the key that is to go and the key that is kept."""
    known = Counter(stored.table["film"].drop_null().to_pylist())
    by_title = {title: key for key, title in stored.titles.items() if key in known}
    keys = [n if n in known else stored.aliases.get(n, by_title.get(n)) for n in names]
    for name in (name for name, key in zip(names, keys, strict=True) if key not in known):
        raise YingpingError(
            f"No stored film is called {name!r}. --same-film takes a Douban id or URL and a title, "
            "or the titles of two stored films."
        )
    # A Douban id is kept, because crawls go on using it. Otherwise the larger film keeps its key.
    kept, other = sorted(map(str, keys), key=lambda key: (not is_douban_id(key), -known[key]))
    return other, kept
