"""Gives each imported row the id of the stored review that it matches, or else a new id."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.reviews.matching import Matching, earlier_version, size_of
from storage.reviews.parts import PART_SCHEMA, Notes, Part, content_ids, with_columns
from storage.reviews.repeated_rows import originals
from storage.reviews.row_keys import MAY_BE_MISSING, ROW, complete, row_keys
from yingping.tabular.cells import read_film
from yingping.tabular.columns import each_cell
from yingping.tabular.reviews import plain_reviews

_IN_MEMORY_BYTES, _BATCH_ROWS = 1 << 25, 20_000


@dataclass
class Versions:
    """Names the candidates for a file's earlier version. `found` receives the matching import."""

    imports: Sequence[int] | None = None
    """A watched file lists import numbers here. With None, files of the same name are tried."""
    found: int | None = None


class StoredRows:
    """Indexes imported rows by their first lines. `identify` adds each new file to the index."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self._runs: list[tuple[np.ndarray, np.ndarray]] = []
        self._sizes: dict[int, int] = {}
        self._imports: list[int | None] = []
        self._files: dict[int | str | None, list[int]] = defaultdict(list)
        """This maps an import's number, or a file's name, to the indices of its files."""
        self._films: dict[int, str] = {}
        self._unread = [part for part in parts if part.name.kind == "import" and part.rows]

    def identify(
        self, tables: Iterable[pa.Table], name: str, notes: Notes, versions: Versions
    ) -> Iterator[pa.Table]:
        """Yields one file's tables with their ids. Their `user` is compared and not kept.

        Matching needs the whole file, so the tables are buffered in a temporary file.
        """
        while self._unread:
            self._add_part(self._unread.pop(0))
        pieces, hashed = [], []
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as waiting:
            with pa.ipc.new_stream(waiting, PART_SCHEMA) as writer:
                for table in tables:
                    users, table = table["user"].to_pylist(), with_columns(table, PART_SCHEMA.names)
                    pieces.append(self._keys(table, users))
                    hashed.append(content_ids(table).cast(pa.binary()))
                    writer.write_table(table)
            rows = np.concatenate(pieces)
            del pieces
            if len(rows):
                self._identify(rows, pa.concat_arrays(hashed), name, notes.titles, versions)
            waiting.seek(0)
            for batch in pa.ipc.open_stream(waiting):
                yield self._with_values(batch, rows[: len(batch)])
                rows = rows[len(batch) :]

    def _identify(
        self,
        rows: np.ndarray,
        hashed: pa.Array,
        name: str,
        titles: Mapping[str, str],
        versions: Versions,
    ) -> None:
        complete(rows)
        places = np.arange(len(rows))
        sources = np.where(rows["id"] == b"", originals(rows), places)
        own = np.flatnonzero((sources == places) & (rows["id"] == b""))
        old = self._with_first_lines(rows["first_line"])
        keys = [name] if versions.imports is None else versions.imports
        files = [file for each in keys for file in self._files[each]]
        version = earlier_version(rows, old, self._sizes, files)
        versions.found = None if version is None else self._imports[version]
        if len(old) and len(own):
            if version is not None and titles:
                # An earlier import may have stored the film's title in place of its id.
                ids = {hash(title): hash(film) for film, title in titles.items()}
                old["film"] = [ids.get(film, film) for film in old["film"].tolist()]
            matching = Matching(rows[own], old, self._sizes, version)
            matching.pair_all(film_may_change=versions.imports is not None)
            paired = matching.found >= 0
            _inherit(rows, own[paired], old[matching.found[paired]], version)
            own = own[~paired]
        rows["id"][own] = _unique_ids(hashed.take(own).to_pylist(), old["id"])
        repeats = np.flatnonzero(sources != places)
        rows[repeats] = rows[sources[repeats]]
        complete(rows)
        self._add_file(rows, None, name)

    def _with_values(self, batch: pa.RecordBatch, rows: np.ndarray) -> pa.Table:
        columns = dict(zip(PART_SCHEMA.names, batch.columns, strict=True))
        columns["id"] = pa.array(rows["id"].copy()).cast(pa.string())
        columns["film"] = pa.array(map(self._films.get, rows["film"].tolist()), pa.string())
        columns["time"] = pa.array(rows["time"].copy(), mask=rows["time"] == 0)
        stars = pa.array(rows["stars"] / np.float32(100), mask=rows["stars"] == 0)
        columns["stars"] = pc.coalesce(columns["stars"], stars)
        columns["label"] = pa.array(rows["label"] - 1, mask=rows["label"] == 0)
        columns["writer"] = pa.array(rows["writer"].copy(), mask=rows["writer"] == 0)
        return pa.table(columns).cast(PART_SCHEMA)

    def _keys(self, table: pa.Table, users: list[str] | None = None) -> np.ndarray:
        self._films |= {hash(film): film for film in table["film"].unique().to_pylist() if film}
        return row_keys(table, users)

    def _add_part(self, part: Part) -> None:
        stored, pieces = part.read(), []
        for table in map(pa.table, stored.to_batches(_BATCH_ROWS)):
            if part.format == 1:
                # Format 1 may hold uncleaned texts and film names, so they are cleaned here.
                texts = plain_reviews(table["text"].combine_chunks())
                films = each_cell(table["film"], read_film, pa.string())
                table = table.set_column(1, "film", films).set_column(2, "text", texts)
            pieces.append(self._keys(table))
        rows = np.concatenate(pieces)
        names = stored["source"].fill_null("").combine_chunks().dictionary_encode()
        order = np.argsort(names.indices, kind="stable")
        files = np.split(rows.take(order), np.cumsum(np.bincount(names.indices))[:-1])
        for name, own in zip(names.dictionary.to_pylist(), files, strict=True):
            complete(own)
            self._add_file(own, part.name.number, name)

    def _add_file(self, rows: np.ndarray, number: int | None, name: str) -> None:
        rows["file"] = file = len(self._imports)
        self._imports.append(number)
        self._sizes[file] = size_of(rows)
        # Files of one import are never versions of each other, even if they share a name.
        for each in (number, name) if number else ():
            self._files[each].append(file)
        # Sorted runs of like size are merged, so that many small files take linear time.
        while self._runs and len(self._runs[-1][0]) <= 2 * len(rows):
            rows = np.concatenate([self._runs.pop()[1], rows])
        rows = rows.take(np.argsort(rows["first_line"]))
        self._runs.append((rows["first_line"].copy(), rows))

    def _with_first_lines(self, wanted: np.ndarray) -> np.ndarray:
        wanted, found = np.unique(wanted), [np.zeros(0, ROW)]
        for lines, rows in self._runs:
            starts = np.searchsorted(lines, wanted)
            counts = np.searchsorted(lines, wanted, "right") - starts
            firsts = np.repeat(starts - np.cumsum(counts) + counts, counts)
            found.append(rows[firsts + np.arange(len(firsts))])
        old = np.concatenate(found)
        return old[np.lexsort((old["place"], -old["file"]))]


def _inherit(rows: np.ndarray, places: np.ndarray, old: np.ndarray, version: int | None) -> None:
    """Gives matched rows their stored ids, and fills in values that the new file lacks."""
    rows["id"][places] = old["id"]
    given, times, unit = (rows[name][places] for name in ("given", "time", "precision"))
    for name, bit in MAY_BE_MISSING.items():
        # A rating that only the file's earlier version gave is dropped, as a possible misreading.
        keeps = (given & bit == 0) & ((name == "film") | (old["file"] != version))
        rows[name][places[keeps]] = old[name][keeps]
    is_rounded = old["time"] // unit * unit == times
    rows["time"][places[is_rounded]] = old["time"][is_rounded]


def _unique_ids(hashed: list[bytes], taken: np.ndarray) -> list[bytes]:
    """Gives each review its content's hash as an id, with `-2`, `-3` and so on if that is taken."""
    used = set(taken.tolist())
    numbers: dict[bytes, Iterator[int]] = defaultdict(lambda: count(2))
    for place, content in enumerate(hashed):
        chosen = content
        while chosen in used:
            chosen = b"%s-%d" % (content, next(numbers[content]))
        used.add(chosen)
        hashed[place] = chosen
    return hashed
