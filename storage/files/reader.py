"""Opens any review file, detecting its format from its contents first and its name second."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from storage.files.databases import open_database
from storage.files.delimited import open_delimited
from storage.files.json_file import open_json
from storage.files.parquet import open_parquet
from storage.files.text_file import TextFile
from storage.files.workbooks import open_sheets
from storage.files.writers import unguard_formulas
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.tabular.choosing import Options
from yingping.tabular.layout import choose_layout
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.reviews import ReviewFile
from yingping.tabular.sources import Source

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".webarchive")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jl")
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".sqlite", ".sqlite3", ".db"),
    *_JSON_SUFFIXES,
)
_PARQUET, _SQLITE, _WORKBOOKS = b"PAR1", b"SQLiteformat3", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PAGES = (b"<!doctype", b"<html", b"<!--", b"<?xml", b"<head", b"<script", b"<table", b"<meta")


def open_reviews(
    path: str | Path, *, ratings: bool = True, details: bool = False, **chosen: Any
) -> ReviewFile:
    """Works out a file's format, columns and scale, or refuses it and names the flag to add.

    Without `ratings`, no rating column is looked for, so an unclear one is no error.
    With `details`, the film, time, votes and platform are looked for too.
    `chosen` are the fields of `Options`.
    """
    options = Options(**chosen)
    source = _open_source(expand_home(path), options)
    layout = choose_layout(source, options, ratings, details)
    if layout.own_export and source.delimited:
        chunks = source.chunks
        source = replace(source, chunks=lambda: map(unguard_formulas, chunks()))
    return ReviewFile(source, layout)


def is_page(path: Path) -> bool:
    start = _start(path)
    is_binary = start.startswith((_PARQUET, _SQLITE, *_WORKBOOKS))
    return not is_binary and (
        path.suffix.lower() in PAGE_SUFFIXES or start.lower().startswith(_PAGES)
    )


def _open_source(path: Path, options: Options) -> Source:
    start, suffix = _start(path), path.suffix.lower()
    expected = [str(options.text_column)] if options.text_column else []
    if start.startswith(_SQLITE):
        return open_database(path, options.sheet, expected)
    if start.startswith(_PARQUET):
        return open_parquet(path)
    if start.startswith(_WORKBOOKS):
        return open_sheets(path, options.sheet, expected)
    if suffix in (".parquet", ".xlsx"):
        raise UnclearFileError("damaged_file", path, cause=f"it is not {suffix[1:]}")
    if is_page(path):
        raise UnclearFileError("web_page", path)
    file = TextFile.open(path, options.encoding)
    if suffix in _JSON_SUFFIXES or start.startswith((b'{"', b'[{"', b'[[{"')):
        return open_json(file, expected)
    return open_delimited(file, expected, options.separator)


def _start(path: Path) -> bytes:
    """Reads the first bytes, dropping whitespace, NULs and a BOM so that UTF-16 matches too."""
    if not path.is_file():
        problem = "is not a plain file" if path.exists() else "does not exist"
        raise YingpingError(f"{path} {problem}. Check the path, and give a file of reviews.")
    with path.open("rb") as file:
        return file.read(2000).translate(None, b"\0 \t\r\n").lstrip(b"\xef\xbb\xbf\xfe\xff")
