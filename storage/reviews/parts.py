"""Defines the parts, the review store's Parquet files, with their schema, names and notes."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from storage.shards import arrow_file
from yingping.core.errors import YingpingError

FORMAT = 3
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("film", pa.string()),
        ("text", pa.string()),
        ("stars", pa.float32()),
        ("label", pa.int8()),
        ("time", pa.timestamp("ms")),  # Beijing wall time, as Douban shows it
        ("votes", pa.int64()),
        ("kind", pa.string()),  # short or long; null where a file does not say
        ("source", pa.string()),
        ("listing", pa.string()),  # one of LISTINGS; null where it is not known
        ("platform", pa.string()),  # never null once it is read
    ]
)
LISTINGS = ("all", "h", "m", "l")
PART_SCHEMA = pa.schema(
    [
        *SCHEMA,
        ("version", pa.binary(8)),  # a hash of the content, so that edits are found without texts
        ("writer", pa.uint16()),  # a check number that tells apart people who wrote the same text
    ]
)
_FIRST_FORMAT_WITH = {"platform": 2, "writer": 3}
IDENTITY = ("film", "text", "stars", "label", "time")
"""These columns identify a review that has no Douban id."""
CONTENT_ID_PREFIX = "row-"

_NAME = re.compile(r"(\d+)-(import|crawl)-(\d+)\.parquet")
_NOTES_KEY = "yingping"
# Format 1 stores `Notes.people` under this separate metadata key.
_PEOPLE_KEY = "yingping.people"
# Small parts are read whole, so that a snapshot of thousands holds few files open.
_READ_WHOLE_BYTES = 1 << 19


@dataclass
class WatchedFile:
    """Describes one version of a watched file, and what it changes in earlier imports."""

    path: str
    """The path is relative to the watched folder."""
    size: int
    digest: str
    film: str | None
    """The name of the file's subfolder gives this film."""
    skipped: int = 0
    """This many rows held no usable review."""
    earlier: list[int] = field(default_factory=list)
    """These are the import numbers of the file's earlier versions, oldest first."""
    withdrawn: list[str] = field(default_factory=list)
    """The reviews with these ids are withdrawn from the earlier versions."""
    is_rolling: bool = False
    """The file is a rolling window: some version dropped reviews as it gained new ones."""
    renamed_from: str | None = None
    """If the subfolder was renamed, this is its old film, whose reviews move to `film`."""


@dataclass
class Notes:
    """Holds a part's metadata, which is written and removed together with its rows."""

    about: str = ""
    started: str = field(default_factory=lambda: datetime.now().isoformat(" ", "seconds"))
    titles: dict[str, str] = field(default_factory=dict)
    """This maps a film's id to its title."""
    shares: dict[str, dict[str, float]] = field(default_factory=dict)
    """This maps a film's id to Douban's stated shares of comments in the h, m and l listings."""
    aliases: dict[str, str] = field(default_factory=dict)
    """This maps a film key, often a title, to the key that the user declared the same film."""
    people: dict[str, list[str]] = field(default_factory=dict)
    """This maps a film's id to the names of its directors, writers and cast."""
    progress: dict[str, Any] = field(default_factory=dict)
    """A crawl stores its checkpoint here."""
    digest: str = ""
    """This hash of an import's content detects a repeated import."""
    platforms: dict[str, str] = field(default_factory=dict)
    """This maps each file's column signature to the platform that the file was given."""
    watched: WatchedFile | None = None

    def __post_init__(self) -> None:
        if isinstance(self.watched, dict):
            self.watched = WatchedFile(**self.watched)
        # Format 1 appends the listings' sort order to the plan's site address.
        plan = self.progress.get("plan", {})
        if "site" in plan and "order" not in plan:
            plan["site"], _, plan["order"] = plan["site"].rpartition(" ")

    def take_facts(self, other: "Notes") -> None:
        """Merge in the other notes' titles, shares, aliases and people."""
        self.titles |= other.titles
        self.shares |= other.shares
        self.aliases |= other.aliases
        for film, names in other.people.items():
            self.add_people(film, names)

    def add_people(self, film: str, names: Iterable[str]) -> None:
        if merged := list(dict.fromkeys([*self.people.get(film, ()), *names])):
            self.people[film] = merged


class PartName(NamedTuple):
    place: int
    """Parts are read in this order."""
    kind: str
    number: int
    """This is the number of the import or crawl that wrote the part."""

    def __str__(self) -> str:
        return f"{self.place:06}-{self.kind}-{self.number}.parquet"


def part_names(folder: Path) -> list[PartName]:
    files = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
    return sorted(filter(None, map(_part_name, files)))


@cache
def _part_name(file: str) -> PartName | None:
    match = _NAME.fullmatch(file)
    return PartName(int(match[1]), match[2], int(match[3])) if match else None


class Part:
    """An open part keeps its contents even if its file is later replaced or removed."""

    def __init__(self, path: Path, name: PartName) -> None:
        self.name = name
        self.path = path
        self._is_kept: pa.Array | None = None
        self._renamings: list[tuple[str, str | None]] = []
        if self.path.stat().st_size < _READ_WHOLE_BYTES:
            source = pa.BufferReader(self.path.read_bytes())
        else:
            source = arrow_file(self.path)
        with self._reading():
            self._file = pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
            self.rows: int = self._file.metadata.num_rows
            written = json.loads(self._file.metadata.metadata[_NOTES_KEY.encode()])
            self.format: int = written.pop("format")
            if self.format > FORMAT:
                raise YingpingError(
                    f"{self.path} was written by a newer yingping. Upgrade yingping to read it."
                )
            people = json.loads(self._file.metadata.metadata.get(_PEOPLE_KEY.encode(), "{}"))
            self.notes = Notes(**{"people": people} | written)
            columns = [n for n in PART_SCHEMA.names if self.format >= _FIRST_FORMAT_WITH.get(n, 1)]
            if self._file.schema_arrow.names != columns:
                raise ValueError("unexpected columns")

    def withdraw(self, ids: list[str]) -> None:
        """Leave these reviews out of all that is read from now on. The file stays as it is."""
        with self._reading():
            stored = self._file.read(["id"], use_threads=False)["id"].combine_chunks()
        is_kept = pc.invert(pc.is_in(stored, pa.array(ids, pa.string())))
        self._is_kept = is_kept if self._is_kept is None else pc.and_(self._is_kept, is_kept)
        self.rows = self._is_kept.true_count

    def rename_film(self, old: str, new: str | None) -> None:
        self._renamings.append((old, new))

    def read(self, columns: list[str] = PART_SCHEMA.names) -> pa.Table:
        with self._reading():
            table = with_columns(self._file.read(columns, use_threads=False), columns)
            if len(table) != self._file.metadata.num_rows:
                raise ValueError("rows are missing")
        for old, new in self._renamings if "film" in columns else ():
            films = pc.if_else(pc.equal(table["film"], old), new, table["film"])
            table = table.set_column(columns.index("film"), "film", films)
        return table if self._is_kept is None else table.filter(self._is_kept)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
            raise YingpingError(
                f"The stored reviews in {self.path} are damaged. Restore that file from a backup, "
                f"or run `yingping remove {self.name.number}` and {self.name.kind} them again."
            ) from None


def notes_of(path: Path) -> Notes | None:
    """Return a Parquet file's notes if it is a part, under any name, or else None."""
    if _NOTES_KEY.encode() not in (pq.read_metadata(arrow_file(path)).metadata or {}):
        return None
    return Part(path, PartName(0, "import", 0)).notes


def write_part(path: Path, tables: Iterable[pa.Table], notes: Notes) -> None:
    """Write the tables and then `notes`, so the code that yields them may still add notes."""
    with (
        arrow_file(path, "w") as file,
        pq.ParquetWriter(
            file, PART_SCHEMA, compression="zstd", write_page_checksum=True, write_statistics=False
        ) as writer,
    ):
        for table in tables:
            writer.write_table(table, row_group_size=50_000)
        writer.add_key_value_metadata({_NOTES_KEY: json.dumps({"format": FORMAT, **asdict(notes)})})


def conform(table: pa.Table) -> pa.Table:
    """Cast rows to a part's schema, with nulls for missing columns and hashes for missing ids."""
    unknown = set(table.column_names) - set(PART_SCHEMA.names)
    if unknown or "text" not in table.column_names or table["text"].null_count:
        raise ValueError(f"Reviews need a text and only the columns {SCHEMA.names}.")
    table = with_columns(table, PART_SCHEMA.names)
    hashed_ids = content_ids(table)
    table = table.set_column(0, "id", pc.coalesce(table["id"], hashed_ids))
    content = joined([hashed_ids, table["id"], table["votes"], table["kind"]])
    versions = [hashlib.blake2b(row, digest_size=8).digest() for row in content.to_pylist()]
    return table.set_column(len(SCHEMA), "version", pa.array(versions, pa.binary(8)))


def with_columns(table: pa.Table, names: list[str]) -> pa.Table:
    """Select these columns in their stored types, filling any missing one with nulls."""
    cells = (table[n] if n in table.column_names else pa.nulls(len(table)) for n in names)
    return pa.table(list(cells), names).cast(pa.schema(map(PART_SCHEMA.field, names)))


def content_ids(table: pa.Table) -> pa.Array:
    rows = joined(table[name] for name in IDENTITY).to_pylist()
    ids = [CONTENT_ID_PREFIX + hashlib.blake2b(row, digest_size=12).hexdigest() for row in rows]
    return pa.array(ids, pa.string())


def joined(columns: Iterable[pa.Array]) -> pa.Array:
    cells = [column.cast(pa.string()).fill_null("") for column in columns]
    return pc.binary_join_element_wise(*cells, "\x1f").cast(pa.binary())
