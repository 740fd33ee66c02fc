"""Stores reviews. Each import or crawl keeps its own copy of every row that it brought."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.atomic import PARTIAL_PREFIX, replacing
from storage.reviews.parts import Notes, Part, PartName, conform, part_names, write_part
from storage.reviews.snapshot import Snapshot
from storage.workspace import Workspace
from yingping.core.errors import YingpingError

_LOCK_WAIT_SECONDS = 600
_CRAWL_PART_ROWS = 2_000


@dataclass(frozen=True)
class Added:
    number: int | None
    """`remove` takes this number to undo the import. It is None if nothing was stored."""
    added: int
    duplicates: int
    """This many rows were already stored, or came twice."""
    updated: int
    """This many stored reviews came with a changed value. They count as duplicates too."""


@dataclass(frozen=True)
class Addition:
    """Describes one import or crawl."""

    number: int
    kind: str
    started: str
    about: str
    rows: int


class ReviewStore:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._folder = workspace.reviews
        self.removed_folder = workspace.root / "removed"

    def snapshot(self) -> Snapshot:
        """Return a view of the store that stays consistent while a crawl appends to it."""
        while True:
            names = part_names(self._folder)
            try:
                # Only the newest part ever changes, so the listed parts are consistent.
                return Snapshot(_revised([Part(self._folder / str(name), name) for name in names]))
            except FileNotFoundError:
                if names == part_names(self._folder):
                    raise

    def count(self) -> int:
        return len(self.snapshot().ids)

    def read(self) -> pa.Table:
        return self.snapshot().table

    def append(self, table: pa.Table, about: str = "a table") -> Added:
        """Store a table with `text` and any other columns of SCHEMA, as one import."""
        return self.add_import([table], Notes(about))

    def add_import(self, tables: Iterable[pa.Table], notes: Notes) -> Added:
        """Store all the tables, or nothing if making one of them fails."""
        with self.importing():
            before = self.snapshot()
            with self._pending(tables, notes) as pending:
                added = _compare(pending, before)
                if not (added.added or added.updated):
                    if not (added.duplicates or notes.aliases or notes.titles or notes.shares):
                        return added
                    if repeated := _same_import(before, notes):
                        return replace(added, number=repeated)
                return replace(added, number=self._commit(pending))

    def add_watched(self, tables: Iterable[pa.Table], notes: Notes) -> int:
        """Store a watched file's version, even if it adds nothing. Hold `importing` meanwhile.

        Nothing is compared with the store, so that many files take linear time.
        """
        with self._pending(tables, notes) as pending:
            return self._commit(pending)

    def importing(self) -> AbstractContextManager[None]:
        """No other import or removal runs while this is held."""
        return self.workspace.lock("import", wait=_LOCK_WAIT_SECONDS)

    def imported_parts(self) -> list[Part]:
        """Return the readable parts of all imports, including those that were undone."""
        parts = []
        for folder in (self._folder, self.removed_folder):
            for name in part_names(folder):
                with suppress(YingpingError, FileNotFoundError):
                    parts += [Part(folder / str(name), name)] if name.kind == "import" else []
        return parts

    def additions(self) -> list[Addition]:
        names = sorted(part_names(self._folder), key=lambda name: name.number)
        found = []
        for (number, kind), group in groupby(names, lambda name: (name.number, name.kind)):
            try:
                parts = [Part(self._folder / str(name), name) for name in group]
            except YingpingError:
                found.append(Addition(number, kind, "", "(cannot be read)", 0))
                continue
            first = parts[0].notes
            rows = sum(part.rows for part in parts)
            found.append(Addition(number, kind, first.started, first.about, rows))
        return found

    def remove(self, number: int) -> int | None:
        """Undo one import or crawl. Its files are set aside, as a crawl may not be repeatable.

        Returns how many reviews left the store, or None if a damaged part hides that.
        """
        kinds = {name.kind for name in part_names(self._folder) if name.number == number}
        if not kinds:
            raise YingpingError(
                f"There is no import or crawl {number}. `yingping remove` alone lists them."
            )
        no_crawl = self.workspace.lock("crawl") if "crawl" in kinds else nullcontext()
        with no_crawl, self.importing(), self._changing():
            before = self._count_if_readable()
            self.removed_folder.mkdir(exist_ok=True)
            # Remove the newest first, so that a kill leaves an earlier state of the crawl.
            for name in reversed(part_names(self._folder)):
                if name.number == number:
                    (self._folder / str(name)).replace(self.removed_folder / str(name))
            return None if before is None else before - self.count()

    def add_crawled(self, number: int | None, table: pa.Table, notes: Notes) -> int:
        """Add conformed rows to a crawl, or to a new one, and return the crawl's number."""
        with self._changing():
            name = self._next_name("crawl", number)
            tables = [table]
            newest = part_names(self._folder)[-1:]
            if newest and newest[0].number == number:
                # A file for each page would leave thousands, so the newest one grows for a while.
                part = Part(self._folder / str(newest[0]), newest[0])
                if part.rows < _CRAWL_PART_ROWS and part.notes.started == notes.started:
                    name, tables = part.name, [pa.concat_tables([part.read(), table])]
            with replacing(self._folder / str(name)) as partial:
                write_part(partial, tables, notes)
            return name.number

    @contextmanager
    def _pending(self, tables: Iterable[pa.Table], notes: Notes) -> Iterator[Path]:
        self._folder.mkdir(exist_ok=True)
        # Every import uses this name, so it overwrites what a killed import left.
        pending = self._folder / f"{PARTIAL_PREFIX}import"
        try:
            write_part(pending, _conformed(tables, notes), notes)
            yield pending
        finally:
            pending.unlink(missing_ok=True)

    def _commit(self, pending: Path) -> int:
        with pending.open("rb+") as written:
            os.fsync(written.fileno())
        with self._changing():
            name = self._next_name("import")
            pending.replace(self._folder / str(name))
        return name.number

    def _count_if_readable(self) -> int | None:
        try:
            return self.count()
        except YingpingError:
            return None

    def _changing(self) -> AbstractContextManager[None]:
        return self.workspace.lock("reviews-change", wait=_LOCK_WAIT_SECONDS)

    def _next_name(self, kind: str, number: int | None = None) -> PartName:
        used = part_names(self._folder) + part_names(self.removed_folder)
        place = max((name.place for name in used), default=0) + 1
        return PartName(place, kind, number or max((name.number for name in used), default=0) + 1)


class CrawlLog:
    """Stores each crawled page atomically, together with the crawl's progress."""

    def __init__(self, store: ReviewStore, notes: Notes, number: int | None = None) -> None:
        # A resumed crawl gets a new start time, which dates the rest of its reviews.
        notes.started = Notes().started
        self.notes = notes
        self.number = number
        self._store = store
        self._earlier = store.snapshot()
        self._versions: dict[str, int] = {}

    def add(self, table: pa.Table) -> None:
        """Store the rows, and the notes as they are now."""
        self.number = self._store.add_crawled(self.number, conform(table), self.notes)

    def compare(self, table: pa.Table) -> tuple[int, int]:
        """Count the rows that are new and that changed, against the store and earlier calls."""
        table = conform(table)
        stored = np.flatnonzero(pc.is_in(self._earlier.ids, table["id"].combine_chunks()))
        ids, versions = self._earlier.ids.take(stored), self._earlier.versions[stored]
        for review, version in zip(ids.to_pylist(), versions.tolist(), strict=True):
            self._versions.setdefault(review, version)
        added = updated = 0
        for review, version in zip(table["id"].to_pylist(), _versions(table).tolist(), strict=True):
            added += review not in self._versions
            updated += self._versions.get(review, version) != version
            self._versions[review] = version
        return added, updated


def _revised(parts: list[Part]) -> list[Part]:
    """Apply the withdrawals and film renamings of watched files to their earlier imports."""
    withdrawn: dict[int, list[str]] = defaultdict(list)
    for place, part in enumerate(parts):
        if not (file := part.notes.watched):
            continue
        for number in file.earlier if file.withdrawn else ():
            withdrawn[number] += file.withdrawn
        for other in parts[:place] if file.renamed_from else ():
            was = other.notes.watched
            if file.renamed_from and ((was and was.film) or other.name.number in file.earlier):
                other.rename_film(file.renamed_from, file.film)
    for part in parts:
        if part.name.number in withdrawn:
            part.withdraw(withdrawn[part.name.number])
    return parts


def _conformed(tables: Iterable[pa.Table], notes: Notes) -> Iterator[pa.Table]:
    digest = hashlib.sha256()
    for table in tables:
        table = conform(table)
        digest.update(_versions(table).tobytes())
        for name in ("listing", "platform"):
            digest.update(json.dumps(pc.value_counts(table[name]).to_pylist()).encode())
        yield table
    digest.update(json.dumps([notes.titles, notes.shares, notes.aliases]).encode())
    if notes.people:
        digest.update(json.dumps(notes.people).encode())
    notes.digest = digest.hexdigest()


def _compare(pending: Path, before: Snapshot) -> Added:
    part = Part(pending, PartName(0, "import", 0))
    added, updated = Snapshot([*before.parts, part]).news_in_last_part()
    return Added(None, added, part.rows - added, updated)


def _same_import(before: Snapshot, notes: Notes) -> int | None:
    if not notes.aliases.items() <= before.aliases.items():
        return None
    same = (part.name.number for part in before.parts if part.notes.digest == notes.digest)
    return next(same, None)


def _versions(table: pa.Table) -> np.ndarray:
    return np.asarray(table["version"].combine_chunks().view(pa.uint64()), dtype=np.uint64)
