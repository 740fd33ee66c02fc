"""Keeps the store in step with the watched folder as its files change, grow and move."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path, PurePosixPath

import pyarrow as pa

from storage.files.imported import printable
from storage.files.importer import Importer
from storage.files.importing import given_film, users_files
from storage.reviews import ReviewStore
from storage.reviews.identity import StoredRows, Versions
from storage.reviews.parts import Notes, WatchedFile
from storage.reviews.unnamed_sources import UnnamedSources
from storage.reviews.withdrawals import Row, withdrawn
from yingping.core.platforms import known_site
from yingping.tabular.choosing import Options


class StillWrittenError(Exception):
    """The file changed while it was being read."""


class FileVersions:
    """Tracks the imported versions of a folder's files. Hold `store.importing()` while using it.

    `listed` maps full paths to `state_of` for files whose imports record only a file name,
    as those in workspaces from before 0.5.0 do.
    """

    def __init__(
        self, store: ReviewStore, folder: Path, listed: Mapping[str, tuple[int, int]]
    ) -> None:
        self._store = store
        self.paths = {printable(p.relative_to(folder).as_posix()): p for p in users_files(folder)}
        parts = store.snapshot().parts
        self._rows, self._sources = StoredRows(parts), UnnamedSources(parts)
        self._parts = {part.name.number: part for part in parts if part.name.kind == "import"}
        self._films_in_place = {_named_by_folders(name)[0] for name in self.paths}
        noted = {n: part.notes.watched for n, part in self._parts.items() if part.notes.watched}
        superseded = {number for file in noted.values() for number in file.earlier}
        self._latest = {f.path: (n, f) for n, f in noted.items() if n not in superseded}
        # A version that was undone still counts, or the next brief would import it again.
        self._digests = {
            part.notes.watched.path: part.notes.watched.digest
            for part in sorted(store.imported_parts(), key=lambda part: part.name)
            if part.notes.watched and part.name.number not in superseded
        }
        self._listed: dict[str, tuple[int, int]] = {}
        renamed = {file.renamed_from for file in noted.values() if file.renamed_from}
        for path in filter(lambda path: path.is_relative_to(folder), map(Path, listed)):
            name = path.relative_to(folder).as_posix()
            film = _named_by_folders(name)[0]
            if name not in self._latest and film not in renamed:
                self._listed[name] = listed[str(path)]
                if numbers := self._imports_named(path.name, film):
                    self._latest[name] = (numbers[-1], WatchedFile(name, 0, "", film, 0, numbers))
        self._gone: dict[str, list[tuple[int, WatchedFile]]] = defaultdict(list)
        """Files that are missing from their path are indexed here by name stem and by digest."""
        for name in set(self._latest) - set(self.paths):
            for sign in (PurePosixPath(name).stem, self._latest[name][1].digest):
                self._gone[sign].append(self._latest[name])
        orphans = (
            each for each in self._latest.values() if each[1].film not in self._films_in_place
        )
        self._orphans = {n: each for each in orphans for n in self._to_compare(*each)}
        """These files' film folder is gone, so they may reappear renamed and edited."""

    def is_new(self, name: str) -> bool:
        if name in self._digests:
            return self._digests[name] != _digest(self.paths[name])
        # A `listed` file's import has no column signature, so it is reread to find its platform.
        return name in self._latest or self._listed.get(name) != state_of(self.paths[name])

    def imported_today(self) -> list[tuple[int, WatchedFile]]:
        """Returns the import number and latest version of each file that was imported today."""
        today = date.today().isoformat()
        return [
            (number, file)
            for number, file in self._latest.values()
            if number not in self._parts or self._parts[number].notes.started >= today
        ]

    def add(self, name: str, state: tuple[int, int]) -> None:
        """Imports the file, or raises StillWrittenError if it no longer matches `state`."""
        path, (film, platform) = self.paths[name], _named_by_folders(name)
        file = WatchedFile(name, state[0], _digest(path), film)
        importer = Importer(Options(film=film, platform=platform), Notes(name, watched=file))
        here = self._latest.get(name)
        namesakes = [here] if here else self._gone[PurePosixPath(name).stem]
        related = [*namesakes, *self._gone[file.digest]]
        earlier = {n: each for each in related for n in self._to_compare(*each)} or self._orphans
        versions = Versions(list(earlier))

        def tables() -> Iterator[pa.Table]:
            rows = []
            for table in importer.tables([path], self._rows, self._sources, versions):
                rows += [table.select(Row._fields)] if earlier else []
                yield table
            # SQLite gives a consistent snapshot, even while the database is being written.
            if state_of(path) != state and not _log_of(path).exists():
                raise StillWrittenError
            file.skipped = importer.report.skipped.total()
            if before := earlier[versions.found] if versions.found else here:
                self._follow(file, *before, versions.found, rows)

        self._latest[name] = (self._store.add_watched(tables(), importer.notes), file)
        self._films_in_place.add(file.renamed_from)

    def _imports_named(self, name: str, film: str | None) -> list[int]:
        """Finds the imports of this file name, preferring those that hold reviews of `film`."""
        numbers = [n for n, part in self._parts.items() if part.notes.about == name]
        films = (self._parts[n].read(["film"])["film"].unique().to_pylist() for n in numbers)
        return [n for n, own in zip(numbers, films, strict=True) if film in own] or numbers

    def _to_compare(self, number: int, file: WatchedFile) -> list[int]:
        """Returns the file's last non-empty import, or all of them if it has no digest."""
        numbers = [n for n in (*file.earlier, number) if n in self._parts and self._parts[n].rows]
        return numbers[-1:] if file.digest else numbers

    def _follow(
        self,
        file: WatchedFile,
        number: int,
        was: WatchedFile,
        found: int | None,
        rows: list[pa.Table],
    ) -> None:
        """Records in `file` its earlier versions, any renamed film and the withdrawn reviews."""
        file.earlier, file.is_rolling = sorted({*was.earlier, number}), was.is_rolling
        if file.film and was.film not in self._films_in_place:
            file.renamed_from = was.film
        # If the old content is a prefix of the new, it may have been read while half written.
        path = self.paths[file.path]
        has_grown = 0 < was.size < file.size and was.digest == _digest(path, was.size)
        if any(map(len, rows)) and (found or (has_grown and number in self._parts)):
            old, new = self._parts[found or number].read(list(Row._fields)), pa.concat_tables(rows)
            lost = set(old["id"].to_pylist()) - set(new["id"].to_pylist())
            gone = lost if has_grown or not lost else withdrawn(old, new, was.is_rolling)
            file.withdrawn, file.is_rolling = sorted(gone), was.is_rolling or gone != lost


def state_of(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


def _named_by_folders(path: str) -> tuple[str | None, str | None]:
    """Returns the film and platform that the subfolders name. A site's name is no film."""
    folders = PurePosixPath(path).parts[:-1]
    film = next((name for name in folders if not known_site(name)), None)
    return given_film(film), next(filter(None, map(known_site, folders)), None)


def _digest(path: Path, size: int | None = None) -> str:
    """Hashes the first `size` bytes, or by default the whole file and any SQLite log."""
    if size is not None:
        with path.open("rb") as file:
            return hashlib.sha256(file.read(size)).hexdigest()
    digests = []
    for each in (path, _log_of(path)) if state_of(_log_of(path))[0] else (path,):
        with each.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return " ".join(digests)


def _log_of(database: Path) -> Path:
    """Returns the path of the write-ahead log, where a live SQLite database keeps new rows."""
    real = database.resolve()
    return real.with_name(f"{real.name}-wal")
