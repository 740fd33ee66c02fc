"""Reads a text file that is not a table, and refuses one that holds code or markup."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from storage.files.chunks import text_chunks
from storage.files.line_groups import (
    field_labels,
    is_in_paragraphs,
    is_numbered,
    labelled_rows,
    numbered_rows,
    paragraph_rows,
)
from storage.files.text_file import BYTE_ORDER_MARK, TextFile
from yingping.core.errors import YingpingError
from yingping.tabular.sources import Source

_SAMPLE_LINES = 300
_SQL = re.compile(r"(INSERT INTO|REPLACE INTO|CREATE TABLE|DROP TABLE) \S", re.I)
# Scripts print rules and page headings between reviews. They count as empty lines.
_DIVIDER = re.compile(r"^(?:[-=*_#—]{4,}|[-=*#— ]*(?:第 ?\d+ ?页|[Pp]age \d+)[-=*#—:： ]*)\s*$")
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
    """Refuses a file of code, markup or program output, whatever separators it holds."""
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
    """Reads labelled fields, numbered reviews, paragraphs, or else one review a line."""

    def lines() -> Iterator[str]:
        text = ""
        for line in file.lines():
            text += line
            if cr_ends_lines or not line.endswith("\r"):
                yield _DIVIDER.sub("", text.strip(f"\r\n{BYTE_ORDER_MARK}"))
                text = ""
        yield from [text] if text else ()

    sample = list(islice(lines(), _SAMPLE_LINES))
    names = ["text"]
    rows: Callable[[Iterable[str]], Iterator[list[str]]]
    if labels := field_labels(lines()):
        form, names, rows = "labelled fields", labels, partial(labelled_rows, labels)
    elif is_numbered(sample) and is_numbered(lines()):
        form, rows = "numbered reviews", numbered_rows
    elif "" in sample and is_in_paragraphs(lines()):
        form, rows = "an empty line after each review", paragraph_rows
    else:
        form, rows = "one review a line", lambda lines: ([line] for line in lines)

    form = f"{file.encoding} text, {form}"
    return Source(file.path, form, names, True, lambda: text_chunks(rows(lines()), names))
