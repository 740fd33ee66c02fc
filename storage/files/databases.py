"""Reads SQLite databases without changing them."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from storage.files import limits
from storage.files.header import Header
from storage.files.tables import Table, chosen_name, open_tables
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.sources import Source, unique_names

# A view or a virtual table runs code that came with the file, and may never end.
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
"""
# So does a generated column, unless it is stored.
_STORED_COLUMNS = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 2"


def open_database(path: Path, wanted: str | None, expected: Sequence[str]) -> Source:
    tables = []
    with _connected(path) as database:
        # Undecodable names are tolerated, as they may belong to a table that is never read.
        database.text_factory = partial(bytes.decode, errors="replace")
        names = [name for (name,) in database.execute(_TABLES)]
        for name in [chosen_name(path, "table", names, wanted)] if wanted else names:
            columns = [column for (column,) in database.execute(_STORED_COLUMNS, [name])]
            if columns and database.execute(f"SELECT 1 FROM {_quoted(name)} LIMIT 1").fetchone():
                query = f"SELECT {', '.join(map(_quoted, columns))} FROM {_quoted(name)}"
                header = Header(unique_names(columns), True, 0)
                tables.append(Table(name, header, partial(_rows, path, query)))
    return open_tables(path, "SQLite", "table", tables, expected)


def _quoted(name: str) -> str:
    return "`{}`".format(name.replace("`", "``"))


def _rows(path: Path, query: str) -> Iterator[Sequence[Any]]:
    with _connected(path) as database:
        for row in database.execute(query):
            yield [c.decode(errors="replace") if isinstance(c, bytes) else c for c in row]


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    real = path.resolve()
    # A database with no journal is opened as immutable, so SQLite creates no file beside it.
    in_use = any(real.with_name(real.name + end).exists() for end in ("-wal", "-journal"))
    address = real.as_uri().removeprefix("file:")
    share = "" if address.startswith("///") else "//"
    uri = f"file:{share}{address}?mode=ro&immutable={int(not in_use)}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.DATABASE_VALUE_BYTES)
            yield database
    except sqlite3.Error as error:
        if isinstance(error, sqlite3.DataError):
            limit = limits.DATABASE_VALUE_BYTES >> 20
            raise UnclearFileError("too_large", path, limit=limit) from None
        cause = str(error).partition(" with text ")[0][:100]
        raise UnclearFileError("damaged_database", path, cause=cause) from None
