"""One review a line: the last resort, and only for prose."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from storage.files.text_file import MARK, TextFile
from yingping.core.errors import YingpingError
from yingping.tabular.sources import Chunk, Source, in_batches

_SQL = re.compile(r"(INSERT INTO|REPLACE INTO|CREATE TABLE|DROP TABLE) \S", re.I)
_SYNTAX = {
    "printed Python or JavaScript objects": re.compile(
        r"""\s*([\[({]*\{\s*(u?['"][^'"]+['"]|\w+)\s*:|u?['"][^'"]+['"]\s*: """
        r"""|[a-z_]+\(['"\w]+[=,'"].*\)"""
        r"""|[\[(]+(u?b?['"]|\d+, )(?!.*\][,;|\t].).*[\])],?\s*$|b'.*\\x)"""
    ),
    "XML or HTML": re.compile(r"\s*</?[A-Za-z][^<>]*>"),
    "a drawn table": re.compile(r"\s*(\+-{3,}.*\+|\|[-:| ]{5,}\|)\s*$"),
    "a program or its log": re.compile(
        r"\s*(import \w|from \S+ import|def \w+\(|#include|.*\b(DEBUG|INFO|WARNING)\b[]: ])"
    ),
}


def refuse_syntax(path: Path, lines: Sequence[str]) -> None:
    """A program's output is neither a table nor prose, whatever separators it holds."""
    found = None
    if path.suffix.lower() == ".sql" or (
        any(map(_SQL.match, lines)) and re.match(r"--|/\*|#|[A-Z]{3,}\b[ ;]", lines[0])
    ):
        found = "SQL statements"
    for name, pattern in _SYNTAX.items():
        matches = [bool(pattern.match(line[:2000])) for line in lines]
        if sum(matches) > 0.4 * len(lines) or (name == "a drawn table" and any(matches[:2])):
            found = found or name
    if found:
        raise YingpingError(
            f"{path} holds {found}, not a table or plain reviews. Save the reviews as CSV or "
            "JSON, or give the SQLite database if they are in one."
        )


def open_lines(file: TextFile, cr_ends_lines: bool) -> Source:
    def reviews() -> Iterator[str]:
        review = ""
        for line in file.lines():
            review += line
            if cr_ends_lines or not line.endswith("\r"):
                yield review.strip(f"\r\n{MARK}")
                review = ""
        yield from [review] if review else ()

    def chunks() -> Iterator[Chunk]:
        for batch in in_batches(reviews(), len):
            yield Chunk(pa.table({"text": pa.array(batch, pa.string())}))

    return Source(file.path, f"{file.encoding} text, one review a line", ["text"], True, chunks)
