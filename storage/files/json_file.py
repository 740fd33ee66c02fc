"""Reads JSON files that hold one document, or one value on each line."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from storage.files import limits
from storage.files.chunks import Row, typed_chunks
from storage.files.json_records import RecordFinder
from storage.files.plain_text import refuse_syntax
from storage.files.text_file import BYTE_ORDER_MARK, LINE_CHARACTERS, TextFile
from yingping.tabular.questions import UnclearFileError
from yingping.tabular.sources import BadLine, Source

BROKEN_JSON = "not valid JSON"
_BETWEEN_VALUES = re.compile(rf"[\s,{BYTE_ORDER_MARK}]*")
_BRACKETS = re.compile(r"[\[\]\s,]*")


def _unwrapped(fields: dict[str, Any]) -> Any:
    """Mongo writes a number as {"$numberInt": "4"}, and a time or an id likewise."""
    if len(fields) == 1 and next(iter(fields)).startswith(("$number", "$date", "$oid")):
        return next(iter(fields.values()))
    return fields


_DECODER = json.JSONDecoder(strict=False, object_hook=_unwrapped)


def open_json(file: TextFile, expected: Sequence[str]) -> Source:
    values, finder = _values(file), RecordFinder(file.path, expected)
    names: list[str] = []

    def rows() -> Iterator[Row]:
        known = set(names)
        for value in values():
            if isinstance(value, BadLine):
                yield value
                continue
            for record in finder.records(value, is_whole=True):
                names.extend(name for name in record if name not in known)
                known.update(record)
                if len(names) > limits.COLUMNS:
                    raise UnclearFileError("many_columns", file.path, limit=limits.COLUMNS)
                yield list(map(record.get, names))

    chunks = typed_chunks(rows, names)
    if not names:
        raise UnclearFileError("empty", file.path)
    form, has_header = f"{file.encoding} JSON", not all(name.startswith("#") for name in names)
    outer, unpaired = [f'"{name}" around the reviews' for name in finder.left_out], finder.unpaired
    return Source(file.path, form, names, has_header, chunks, left_out=outer, unpaired=[*unpaired])


def _values(file: TextFile) -> Callable[[], Iterator[Any]]:
    """Streams a file with one value a line, and reads any other whole."""
    large = file.path.stat().st_size > limits.JSON_BYTES
    with file.path.open(encoding=file.encoding, errors="replace") as text:
        first = [
            text.readline(LINE_CHARACTERS).strip(f" \t\n{BYTE_ORDER_MARK}") for _ in range(100)
        ]
    first = list(filter(None, first))
    whole = [_is_record(line) for line in first]
    # Scrapy writes a list with one review a line, and leaves it unclosed if it is killed.
    opens_a_wrapper = bool(first) and first[0] != "[" and first[0].endswith(("[", "{"))
    by_line = sum(whole) > len(whole) / 3 and not opens_a_wrapper
    if large and not by_line:
        raise UnclearFileError("too_large", file.path, limit=limits.JSON_BYTES >> 20)
    if not (large or (by_line and whole[0])):
        text_of_file = "".join(file.lines(limits.JSON_BYTES))
        try:
            document = _parse(file.path, text_of_file)
        except ValueError as error:
            if not by_line:
                refuse_syntax(file.path, [line for line in first if "'" in line[:20]][:1])
                line = 1 + text_of_file.rstrip().count("\n", 0, getattr(error, "pos", 0))
                cause = getattr(error, "msg", error)
                raise UnclearFileError("invalid_json", file.path, line=line, cause=cause) from None
        else:
            return lambda: iter(document)
    return lambda: _lines(file)


def _lines(file: TextFile) -> Iterator[Any]:
    for number, line in enumerate(file.lines(limits.JSON_BYTES), 1):
        try:
            yield from _parse(file.path, line)
        except ValueError:
            if not _BRACKETS.fullmatch(line):
                yield BadLine([], number, BROKEN_JSON)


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
            _check_depth(value, limits.NESTING)
        except RecursionError:
            raise UnclearFileError("deep_json", path, limit=limits.NESTING) from None
        values.append(value)
    return values


def _check_depth(value: Any, levels: int) -> None:
    """Raises RecursionError if the value is nested more than `levels` deep."""
    if levels < 0:
        raise RecursionError
    for item in value.values() if type(value) is dict else value if type(value) is list else ():
        if type(item) in (dict, list):
            _check_depth(item, levels - 1)
