"""CSV, TSV and plain text with one review a line."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from typing import Any

import clevercsv
import pyarrow as pa

from storage.files.cells import read_rating
from storage.files.names import read_name
from storage.files.sources import Chunk, Source, find_header, in_batches, is_value
from storage.files.text_file import LINE_CHARACTERS, MARK, TextFile
from yingping.errors import YingpingError

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 20_000
# The sniffer is slow on long reviews and refuses NUL, and what they say is nothing to it.
_WORDS = re.compile(r"[^\x01-\x7f]+|[^,;|\t\r\n\"]{50,}")


def open_delimited(file: TextFile, expected: Sequence[str]) -> Source:
    csv.field_size_limit(LINE_CHARACTERS)
    lines = [line for line in islice(file.lines(), _SAMPLE_LINES) if line.strip()]
    sample = _WORDS.sub("x", "".join(lines))[:_SAMPLE_CHARACTERS]
    sniffed = sample and clevercsv.Detector().detect(sample, delimiters=_likely_separators(lines))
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
    if not header.present and _is_one_column(list(islice(_rows(file, dialect), _SAMPLE_LINES))):
        header = header._replace(names=header.names[:1])

    def chunks() -> Iterator[Chunk]:
        rows = islice(_rows(file, dialect), header.body_start, None)
        # A blank line is a row only where a row has a single cell.
        records = rows if len(header.names) == 1 else filter(None, rows)
        for batch in in_batches(records, lambda row: sum(map(len, row))):
            yield _chunk(batch, header.names, separator)

    form = f"{file.encoding} text separated by {_SEPARATORS[separator]}"
    above = max(header.body_start - 1, 0)
    return Source(file.path, form, header.names, header.present, chunks, above, delimited=True)


def _likely_separators(lines: list[str]) -> list[str]:
    """Titles and reviews are full of commas. A header, if any, has only the real ones."""
    for line in lines[:10]:
        names = [read_name(cell.strip('"\r\n ')) for cell in re.split(r"[,;|\t]", line)]
        if ("text", True) in names and sum(name.exact for name in names) > 1:
            return [separator for separator in _SEPARATORS if separator in line]
    return list(_SEPARATORS)


def _open_lines(file: TextFile) -> Source:
    def chunks() -> Iterator[Chunk]:
        for batch in in_batches((line.strip(f"\r\n{MARK}") for line in file.lines()), len):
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


def _is_one_column(rows: list[list[str]]) -> bool:
    """Rows of uneven length, nearly all words, are reviews with unquoted commas in them."""
    rows = [row for row in rows if row]
    with_values = sum(any(is_value(cell) for cell in row if cell.strip()) for row in rows)
    return len(set(map(len, rows))) > 1 and with_values < len(rows) / 2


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
    stray = False
    for line in dropwhile(lambda line: line.count(separator) != usual, file.lines()):
        if line.count(separator) != usual and line.strip():
            return False
        if not stray and '"' in line:
            try:
                next(csv.reader([line], delimiter=separator, strict=True))
            except csv.Error:
                # With one column, the lines of a quoted cell have all their cells too.
                if usual == 0 and line.count('"') % 2:
                    return False
                stray = True
    return stray


def _rows(file: TextFile, dialect: dict[str, Any]) -> Iterator[list[str]]:
    start = 1
    lines = (line.lstrip(MARK) if n == start else line for n, line in enumerate(file.lines(), 1))
    reader = csv.reader(lines, strict=True, **dialect)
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
