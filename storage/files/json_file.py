"""JSON files: one document, or one value a line."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from storage.files import limits
from storage.files.json_records import Record, RecordFinder, too_deep
from storage.files.plain_text import refuse_syntax
from storage.files.text_file import BYTE_ORDER_MARK, LINE_CHARACTERS, TextFile
from yingping.core.errors import YingpingError
from yingping.tabular.sources import (
    BROKEN_JSON,
    Chunk,
    ColumnTypes,
    Problem,
    Source,
    in_batches,
    separate_problems,
)

_BETWEEN_VALUES = re.compile(rf"[\s,{BYTE_ORDER_MARK}]*")
_BRACKETS = re.compile(r"[\[\]\s,]*")


def _unwrapped(fields: dict[str, Any]) -> Any:
    """Mongo writes a number as {"$numberInt": "4"}, and a time or an id likewise."""
    if len(fields) == 1 and next(iter(fields)).startswith(("$number", "$date", "$oid")):
        return next(iter(fields.values()))
    return fields


_DECODER = json.JSONDecoder(strict=False, object_hook=_unwrapped)


def open_json(file: TextFile, expected: Sequence[str]) -> Source:
    values = _values(file)
    finder = RecordFinder(file.path, expected)

    def records() -> Iterator[Record | Problem]:
        for value in values():
            yield from (value, {}) if isinstance(value, Problem) else finder.records(value)

    types = ColumnTypes()
    for record in records():
        types.see(record.items() if isinstance(record, dict) else ())
        if len(types.names) > limits.COLUMNS:
            raise YingpingError(
                f"{file.path} has over {limits.COLUMNS:,} different keys, which is the limit. "
                "Save it as a list with one object for each review."
            )
    names = types.names
    if not names:
        raise YingpingError(f"{file.path} is empty. Give a file that holds reviews.")

    def chunks() -> Iterator[Chunk]:
        rows = (r if isinstance(r, Problem) else [r.get(n) for n in names] for r in records())
        for batch in in_batches(rows, lambda row: sum(len(str(cell)) for cell in row)):
            cells, problems = separate_problems(batch)
            yield Chunk(types.table(cells), problems)

    has_header = not all(name.startswith("#") for name in names)
    outer = [f'"{name}" around the reviews' for name in finder.left_out]
    return Source(
        file.path,
        f"{file.encoding} JSON",
        names,
        has_header,
        chunks,
        left_out=outer,
        unpaired=[*finder.unpaired],
    )


def _values(file: TextFile) -> Callable[[], Iterator[Any]]:
    """Streams a file with one value a line, and reads any other whole. A bad line is a Problem."""
    large = file.path.stat().st_size > limits.JSON_BYTES
    with file.path.open(encoding=file.encoding, errors="replace") as text:
        first = [
            text.readline(LINE_CHARACTERS).strip(f" \t\n{BYTE_ORDER_MARK}") for _ in range(100)
        ]
    first = list(filter(None, first))
    whole = [_is_record(line) for line in first]
    # Scrapy's JSON feed is a list with a review on each line, which a kill leaves unclosed.
    opens_a_wrapper = bool(first) and first[0] != "[" and first[0].endswith(("[", "{"))
    by_line = sum(whole) > len(whole) / 3 and not opens_a_wrapper
    if large and not by_line:
        raise YingpingError(
            f"{file.path} is over {limits.JSON_BYTES >> 20} MB, which is the limit for one "
            "JSON document. Save it as JSON Lines or CSV, which have none."
        )
    if not (large or (by_line and whole[0])):
        text_of_file = "".join(file.lines(limits.JSON_BYTES))
        try:
            document = _parse(file.path, text_of_file)
        except ValueError as error:
            if not by_line:
                refuse_syntax(file.path, [line for line in first if "'" in line[:20]][:1])
                line = 1 + text_of_file.rstrip().count("\n", 0, getattr(error, "pos", 0))
                raise YingpingError(
                    f"{file.path}, line {line}, is not valid JSON ({getattr(error, 'msg', error)})."
                    " The file may be cut short. Mend that line and try again."
                ) from None
        else:
            return lambda: iter(document)
    return lambda: _lines(file)


def _lines(file: TextFile) -> Iterator[Any]:
    for number, line in enumerate(file.lines(limits.JSON_BYTES), 1):
        try:
            yield from _parse(file.path, line)
        except ValueError:
            if not _BRACKETS.fullmatch(line):
                yield Problem(number, BROKEN_JSON)


def _is_record(line: str) -> bool:
    try:
        value, end = _DECODER.raw_decode(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict | list) or end == len(line)


def _parse(path: Path, text: str) -> list[Any]:
    """Parses every value in the text, since a script that appends to its file leaves several."""
    values, place = [], 0
    while (gap := _BETWEEN_VALUES.match(text, place)) and gap.end() < len(text):
        try:
            value, place = _DECODER.raw_decode(text, gap.end())
        except RecursionError:
            raise too_deep(path) from None
        values.append(value)
    return values
