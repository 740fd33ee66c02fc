"""Reads CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from storage.files.chunks import text_chunks
from storage.files.header import find_header
from storage.files.plain_text import open_lines, refuse_syntax
from storage.files.quoting import SEPARATOR_STAND_IN, Dialect, find_dialect
from storage.files.row_mending import Cells, Line, RowMender, is_anchor
from storage.files.text_file import BYTE_ORDER_MARK, LINE_CHARACTERS, TextFile
from yingping.tabular.names import read_names
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.sources import Chunk, Source

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 20_000
# Words are masked before sniffing, because the sniffer is slow on long reviews and refuses NUL.
_WORDS = re.compile(r"[^\x01-\x7f]+|[^,;|\t\r\n\"]{50,}")


def open_delimited(file: TextFile, expected: Sequence[str], separator: str | None) -> Source:
    csv.field_size_limit(LINE_CHARACTERS)
    first = list(islice(file.lines(), _SAMPLE_LINES))
    quotes = accumulate(line.count('"') for line in first)
    endings = [line[-1] for line, count in zip(first, quotes, strict=True) if count % 2 == 0]
    cr_ends_lines = endings.count("\r") > 0.7 * len(endings)
    lines = [line for line in first if line.strip()]
    refuse_syntax(file.path, lines)
    named_table = bool(separator) or file.path.suffix.lower() in (".csv", ".tsv")
    separator = "\t" if separator in ("\\t", "tab") else separator or _separator(lines)
    if not named_table and not _is_table(lines, separator):
        return open_lines(file, cr_ends_lines)
    dialect = find_dialect(file, lines, separator)
    sample = [row for _, row in islice(_lines(file, dialect, set()), _SAMPLE_LINES)]
    header = find_header(file.path, sample, expected, _width(sample, separator))
    names = header.names
    mender = RowMender(names, sample[header.body_start :], separator, dialect.needs_quotes)

    def chunks() -> Iterator[Chunk]:
        cr_lines: set[int] = set()
        body = islice(
            _lines(file, dialect, set() if cr_ends_lines else cr_lines), header.body_start, None
        )
        if len(names) == 1:
            return text_chunks(_one_column(body, cr_lines, separator), names)
        return text_chunks(mender.rows(body, cr_lines), names)

    form = f"{file.encoding} text separated by {_SEPARATORS.get(separator, repr(separator))}"
    return Source(
        file.path, form, names, header.present, chunks, header.body_start, True, mender.joined
    )


def _separator(lines: list[str]) -> str:
    """Prefers a separator that the header uses, since titles and reviews are full of commas."""
    likely = list(_SEPARATORS)
    for line in lines[:10]:
        names = read_names([cell.strip('"\r\n ') for cell in re.split(r"[,;|\t]", line)])
        if any(name.is_text for name in names) and sum(name.exact for name in names) > 1:
            likely = [separator for separator in _SEPARATORS if separator in line]
            break
    else:
        # With no header, the real separator is the one that sets ratings and dates apart.
        anchors = {each: sum(map(_anchors, _split(lines[:60], each))) for each in likely}
        if max(anchors.values()) > 1:
            likely = [each for each in likely if anchors[each] > max(anchors.values()) / 2]
        elif sum("\t" in line.strip() for line in lines) > len(lines) / 2:
            likely = ["\t"]
    if len(likely) == 1:
        return likely[0]
    # Importing clevercsv takes a tenth of a second, and few files need it.
    import clevercsv

    sample = _WORDS.sub("x", "".join(lines))[:_SAMPLE_CHARACTERS]
    sniffed = sample and clevercsv.Detector().detect(sample, delimiters=likely)
    return (sniffed and sniffed.delimiter) or likely[0]


def _split(lines: list[str], separator: str) -> list[Cells]:
    return [[cell.strip('"\r\n ') for cell in line.split(separator)] for line in lines]


def _anchors(row: Cells) -> int:
    return sum(map(is_anchor, row)) if len(row) > 1 else 0


def _is_table(lines: list[str], separator: str) -> bool:
    """A text file is a table if it has tabs, a header, or columns of numbers, dates or links."""
    rows = _split(lines, separator)
    wide = [row for row in rows if len(row) > 1]
    return bool(wide) and (
        (separator == "\t" and len(wide) > len(rows) / 2)
        or any(name.is_text for row in rows[:3] if len(row) > 1 for name in read_names(row))
        or _is_anchored(rows)
    )


def _is_anchored(rows: list[Cells]) -> bool:
    """Checks whether enough rows hold a number, date or link, allowing for multi-line texts."""
    count = sum(map(bool, map(_anchors, rows)))
    return count > len(rows) / 2 or (count > max(2, len(rows) / 10) and _anchors(rows[0]) > 0)


def _width(sample: list[Cells], separator: str) -> int:
    """Counts the columns of a file with no header, whose texts may hold separators and breaks."""
    rows = [row for row in sample if any(row)]
    widths = Counter(map(len, rows))
    if not _is_anchored(rows):
        usual, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
        named = any(name.role for row in rows[:3] if len(row) == usual for name in read_names(row))
        # Rows of uneven width with only words are reviews that contain unquoted commas.
        even = len(widths) == 1 or (count > len(rows) / 2 and usual > 4) or count > 0.8 * len(rows)
        return usual if even or ((named or separator != ",") and count > len(rows) / 2) else 1
    anchors = Counter(filter(None, map(_anchors, rows)))
    usual = max(anchors, key=lambda count: (count * anchors[count], count))
    widths = Counter(len(row) for row in rows if _anchors(row) >= usual)
    common = min(widths, key=lambda width: (-widths[width], width))
    # Separators in a text widen a row, so the narrowest usual width is the true one. A row that a
    # line break cut in two is narrower still, and must not count.
    halves = sum(_anchors(row) < usual for row in rows)
    return min(w for w in widths if w == common or widths[w] > max(halves, widths.total() / 10))


def _lines(file: TextFile, dialect: Dialect, cr_lines: set[int]) -> Iterator[Line]:
    start = 1

    def lines() -> Iterator[str]:
        for number, line in enumerate(file.lines(), 1):
            if line[-1] == "\r":
                cr_lines.discard(number - 2)
                cr_lines.add(number)
            # Excel takes a first line such as `sep=;` for a hint, and does not show it.
            line = "\n" if number == 1 and re.fullmatch(r'"?sep=.\W*', line) else line
            yield line.lstrip(BYTE_ORDER_MARK) if number == start else line

    reader, long = dialect.reader(lines()), len(dialect.separator) > 1
    try:
        for row in reader:
            yield (
                start,
                [c.replace(SEPARATOR_STAND_IN, dialect.separator) for c in row] if long else row,
            )
            start = reader.line_num + 1
    except csv.Error:
        raise UnclearFileError("open_quote", file.path, line=start) from None


def _one_column(lines: Iterator[Line], cr_lines: set[int], separator: str) -> Iterator[Cells]:
    pieces: list[str] = []
    for number, row in lines:
        if pieces and number - 1 not in cr_lines:
            yield ["\n".join(pieces)]
            pieces = []
        padded = separator in ",\t" and not "".join(row[1:]).strip()
        pieces.append(separator.join(row[:1] if padded else row))
    yield from [["\n".join(pieces)]] if pieces else ()
