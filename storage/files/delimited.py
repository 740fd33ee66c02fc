"""CSV, TSV and plain text with one review a line."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from typing import Any

import clevercsv
import pyarrow as pa

from storage.files import limits
from storage.files.cells import read_rating
from storage.files.names import read_name
from storage.files.sources import Chunk, Source, find_header, in_batches
from storage.files.text import TextFile
from yingping.errors import YingpingError

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 40_000


def open_delimited(file: TextFile, expected: Sequence[str]) -> Source:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = [line for line in islice(file.lines(), _SAMPLE_LINES) if line.strip()]
    sample = "".join(lines)[:_SAMPLE_CHARACTERS]
    sniffed = sample and clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
    separator = (sniffed and sniffed.delimiter) or ","
    if file.path.suffix.lower() not in (".csv", ".tsv") and not _is_table(lines, separator):
        return _open_lines(file)
    dialect = {
        "delimiter": separator,
        "quoting": csv.QUOTE_NONE
        if _quotes_are_text(file, lines, separator)
        else csv.QUOTE_MINIMAL,
        "skipinitialspace": _is_spaced(lines, separator),
    }
    header = find_header(file.path, _rows(file, dialect), expected)

    def chunks() -> Iterator[Chunk]:
        rows = islice(_rows(file, dialect), header.body_start, None)
        # A blank line is a row only where a row has a single cell.
        records = rows if len(header.names) == 1 else filter(None, rows)
        for batch in in_batches(records, lambda row: sum(map(len, row))):
            yield _chunk(batch, header.names, separator)

    form = f"{file.encoding} text separated by {_SEPARATORS[separator]}"
    above = max(header.body_start - 1, 0)
    return Source(file.path, form, header.names, header.present, chunks, above, delimited=True)


def _open_lines(file: TextFile) -> Source:
    def chunks() -> Iterator[Chunk]:
        for batch in in_batches((line.rstrip("\r\n") for line in file.lines()), len):
            yield Chunk(pa.table({"text": pa.array(batch, pa.string())}))

    return Source(file.path, f"{file.encoding} text, one review a line", ["text"], True, chunks)


def _is_table(lines: list[str], separator: str) -> bool:
    """Reviews have commas too, so a text file is a table only with a header or a rating."""
    rows = list(csv.reader(lines, delimiter=separator))
    wide = [row for row in rows if len(row) > 1]
    if len(wide) <= len(rows) / 2:
        return False
    return (
        separator == "\t"
        or any(read_name(cell) == ("text", True) for cell in wide[0])
        or any(
            sum(bool(cell.strip() and read_rating(cell)) for cell in column) > 0.7 * len(rows)
            for column in (*zip(*wide, strict=False), [row[-1] for row in wide])
        )
    )


def _is_spaced(lines: list[str], separator: str) -> bool:
    rows = [line for line in lines if separator in line][:3]
    return bool(rows) and rows[0].count(separator) == rows[0].count(f"{separator} ")


def _quotes_are_text(file: TextFile, sample: list[str], separator: str) -> bool:
    """True for a file that was written with no quoting, whose reviews hold stray quotes.

    Every line of such a file has all its cells, yet some line is not valid as quoted text.
    """
    counts = Counter(line.count(separator) for line in sample)
    if not counts:
        return False
    usual = counts.most_common(1)[0][0]
    if usual == 0:
        return False
    stray = False
    for line in dropwhile(lambda line: line.count(separator) != usual, file.lines()):
        if line.count(separator) != usual and line.strip():
            return False
        if not stray and '"' in line:
            try:
                next(csv.reader([line], delimiter=separator, strict=True))
            except csv.Error:
                stray = True
    return stray


def _rows(file: TextFile, dialect: dict[str, Any]) -> Iterator[list[str]]:
    reader = csv.reader(file.lines(), strict=True, **dialect)
    start = 1
    try:
        for row in reader:
            yield row
            start = reader.line_num + 1
    except csv.Error:
        raise YingpingError(
            f"{file.path}, line {start}: a cell opens with a quote that does not close at the "
            "cell's end, so the rows after it cannot be told apart. The file may be cut short. "
            "Mend or delete that line and try again."
        ) from None


def _chunk(rows: list[list[str]], names: list[str], separator: str) -> Chunk:
    width = len(names)
    overflowing = []
    for place, row in enumerate(rows):
        if len(row) < width:
            row.extend([""] * (width - len(row)))
        elif len(row) > width:
            if any(cell.strip() for cell in row[width:]):
                overflowing.append(place)
                row[width - 1] = separator.join(row[width - 1 :])
            del row[width:]
    columns = zip(*rows, strict=True) if rows else [()] * width
    return Chunk(pa.table([pa.array(cells, pa.string()) for cells in columns], names), overflowing)
