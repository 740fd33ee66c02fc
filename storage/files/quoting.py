"""Finds how a delimited file writes quotes, since many scripts do not follow CSV's rules."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from typing import Any

from storage.files.row_mending import is_anchor
from storage.files.text_file import TextFile

_SAMPLE_LINES = 2_000
SEPARATOR_STAND_IN = "\x1f"
"""This replaces a multi-character separator, which the csv module does not accept."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    spaced: bool = False
    quotes: str = "doubled"
    """A quote inside a quoted cell is "doubled", "escaped" or "bare". "none" quotes no cell."""
    needs_quotes: bool = False
    """The file quotes the cells that need it, so its texts do not spill into other cells."""

    def reader(self, lines: Iterable[str]) -> Any:
        separator = self.separator
        if len(separator) > 1:
            lines, separator = (
                (line.replace(self.separator, SEPARATOR_STAND_IN) for line in lines),
                SEPARATOR_STAND_IN,
            )
        if self.quotes == "bare":
            ends = re.escape(separator)
            inner = re.compile(rf'(?<=[^{ends}])"(?=[^{ends}\r\n])')
            lines = (inner.sub('""', line) for line in lines)
        return csv.reader(
            lines,
            strict=True,
            delimiter=separator,
            skipinitialspace=self.spaced,
            quoting=csv.QUOTE_NONE if self.quotes == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quotes == "escaped" else None,
        )


def find_dialect(file: TextFile, first_lines: list[str], separator: str) -> Dialect:
    split = [line for line in first_lines if separator in line][:3]
    spaced = bool(split) and split[0].count(separator) == split[0].count(f"{separator} ")
    dialect = Dialect(separator, spaced)
    lines = list(islice(dropwhile(lambda line: '"' not in line, file.lines()), _SAMPLE_LINES))
    ends = re.escape(separator) + " *" * spaced
    cell = re.compile(rf'(?:^|{ends})\ufeff?"((?:[^"]|"")*+)"(?={ends}|\r|$)', re.M)
    sample = "".join(lines)
    cells = cell.findall(sample)
    swallowing = sum(_holds_rows(each, first_lines, separator) for each in cells if "\n" in each)
    needed = sum(bool(re.search(rf'{ends}|["\r\n]', each)) for each in cells) - swallowing
    wrapped = len(cells) > max(1, len(lines) / 2)
    rest = cell.sub("", sample)
    if _is_valid(dialect, lines):
        if needed > swallowing or wrapped or not (swallowing or '"' in rest):
            return replace(dialect, needs_quotes=bool(needed or wrapped))
        return replace(dialect, quotes="none")
    opened = sum(bool(re.search(rf'(^|{ends})"', line)) for line in lines)
    for quotes, likely in (("escaped", '\\"' in sample), ("bare", opened > max(1, len(lines) / 2))):
        if likely and _is_valid(other := Dialect(separator, spaced, quotes, True), lines):
            return other
    unclosed = len(re.findall(rf'(?:^|{ends})"', rest, re.M))
    if needed < max(unclosed, 1):
        return replace(dialect, quotes="none")
    return replace(dialect, needs_quotes=True)


def _is_valid(dialect: Dialect, lines: list[str]) -> bool:
    reader = dialect.reader(lines)
    try:
        for _ in reader:
            pass
    except csv.Error:
        # The sample itself may end inside a cell.
        return bool(reader.line_num == _SAMPLE_LINES)
    return True


def _holds_rows(cell: str, lines: list[str], separator: str) -> bool:
    """Checks whether a quoted cell is really several rows between two stray quotes."""
    rows = (line.split(separator) for line in lines[:50])
    shapes = Counter((len(row) - 1, sum(map(is_anchor, row))) for row in rows)
    separators, anchors = shapes.most_common(1)[0][0]
    pieces = [part for line in cell.splitlines() for part in line.split(separator)]
    if not (separators and anchors):
        return separator == "\t" and separator in cell
    enclosed = min(cell.count(separator) // separators, sum(map(is_anchor, pieces)) // anchors)
    # A review may hold a line or two like `1,剧情`, but rarely more, or one with a tab or a date.
    fewest = 1 if separator != "," or anchors > 1 else 3
    return enclosed >= max(fewest, cell.count("\n") / 2)
