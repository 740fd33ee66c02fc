"""SQLite databases, which are opened read-only."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from storage.files.header import Header
from storage.files.tables import Table, chosen_name, open_tables
from yingping.core.errors import YingpingError
from yingping.tabular.sources import Source, unique_names

# A view or a virtual table runs code that came with the file, and may never end.
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
"""


def open_database(path: Path, wanted: str | None, expected: Sequence[str]) -> Source:
    tables = []
    with _connected(path) as database:
        names = [name for (name,) in database.execute(_TABLES)]
        for name in [chosen_name(path, "table", names, wanted)] if wanted else names:
            query = 'SELECT * FROM "{}"'.format(name.replace('"', '""'))
            cursor = database.execute(query)
            header = Header(unique_names(column[0] for column in cursor.description), True, 0)
            if cursor.fetchone():
                tables.append(Table(name, header, partial(_rows, path, query)))
    return open_tables(path, "SQLite", "table", tables, expected)


def _rows(path: Path, query: str) -> Iterator[Sequence[Any]]:
    with _connected(path) as database:
        for row in database.execute(query):
            yield [c.decode(errors="replace") if isinstance(c, bytes) else c for c in row]


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    real = path.resolve()
    # With no journal beside it the file is whole, and SQLite need not create one to read it.
    in_use = any(real.with_name(real.name + end).exists() for end in ("-wal", "-journal"))
    address = real.as_uri().removeprefix("file:")
    share = "" if address.startswith("///") else "//"
    uri = f"file:{share}{address}?mode=ro&immutable={int(not in_use)}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise YingpingError(
            f"{path} cannot be read as a SQLite database ({str(error)[:100]}). Close the program "
            "that writes it, or export its reviews as CSV."
        ) from None
