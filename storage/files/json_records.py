"""JSON and JSON Lines, in the shapes that scripts, APIs and pandas write."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from storage.files import limits
from storage.files.names import read_name
from storage.files.sources import Chunk, ColumnTypes, Source, find_header, in_batches
from storage.files.text_file import LINE_CHARACTERS, MARK, TextFile
from yingping.errors import YingpingError

Record = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_VALUES = re.compile(rf"[\s,{MARK}]*")


def open_json(file: TextFile, expected: Sequence[str]) -> Source:
    values = _values(file)

    def records() -> Iterator[Record]:
        for value in values():
            yield from _Shapes(file.path, expected).records(value)

    types = ColumnTypes()
    for record in records():
        types.see(record.items())
        if len(types.names) > limits.COLUMNS:
            raise YingpingError(
                f"{file.path} has over {limits.COLUMNS:,} different keys, which is the limit. "
                "Save it as a list with one object for each review."
            )
    names = types.names
    if not names:
        raise YingpingError(f"{file.path} is empty. Give a file that holds reviews.")

    def chunks() -> Iterator[Chunk]:
        rows = ([record.get(name) for name in names] for record in records())
        for batch in in_batches(rows, lambda row: sum(len(str(cell)) for cell in row)):
            yield Chunk(types.table(batch))

    has_header = not all(name.startswith("#") for name in names)
    return Source(file.path, f"{file.encoding} JSON", names, has_header, chunks)


def _values(file: TextFile) -> Callable[[], Iterator[Any]]:
    """The file's values. One a line, they stream; otherwise the file is read whole, once."""
    if file.path.stat().st_size > limits.JSON_BYTES:
        with file.path.open(encoding=file.encoding, errors="replace") as text:
            first = text.readline(LINE_CHARACTERS)
        if not _is_whole_value(first):
            raise YingpingError(
                f"{file.path} is over {limits.JSON_BYTES >> 20} MB, which is the limit for one "
                "JSON document. Save it as JSON Lines or CSV, which have none."
            )
    elif not _is_whole_value(next(filter(str.strip, file.lines(limits.JSON_BYTES)), "")):
        document = list(_parse(file.path, "".join(file.lines(limits.JSON_BYTES)), 1))
        return lambda: iter(document)
    return lambda: (
        value
        for number, line in enumerate(file.lines(limits.JSON_BYTES), 1)
        for value in _parse(file.path, line, number)
    )


def _is_whole_value(line: str) -> bool:
    try:
        _DECODER.raw_decode(line.strip())
    except (ValueError, RecursionError):
        return False
    return True


def _parse(path: Path, text: str, first_line: int) -> Iterator[Any]:
    """Values one after another, as a script leaves them when it appends to its file."""
    place = 0
    while (gap := _BETWEEN_VALUES.match(text, place)) and gap.end() < len(text):
        try:
            value, place = _DECODER.raw_decode(text, gap.end())
        except RecursionError:
            raise _too_deep(path) from None
        except ValueError as error:
            line = first_line + text.rstrip().count("\n", 0, getattr(error, "pos", 0))
            raise YingpingError(
                f"{path}, line {line}, is not valid JSON ({getattr(error, 'msg', error)}). "
                "The file may be cut short. Mend that line and try again."
            ) from None
        yield value


class _Shapes:
    def __init__(self, path: Path, expected: Sequence[str]) -> None:
        self._path = path
        self._expected = expected

    def records(self, value: Any, depth: int = 0) -> Iterator[Record]:
        if depth > limits.NESTING:
            raise _too_deep(self._path)
        if isinstance(value, dict):
            yield from self._object(value, depth)
        elif not isinstance(value, list):
            yield {"text": value}
        elif value and all(_is_row(item) for item in value):
            header = find_header(self._path, value, self._expected)
            for row in islice(value, header.body_start, None):
                yield dict(zip(header.names, row, strict=False))
        elif depth == 0 and _is_row(value) and not all(isinstance(item, str) for item in value):
            yield {f"#{place}": cell for place, cell in enumerate(value, 1)}
        else:
            for item in value:
                yield from self.records(item, depth + 1) if item is not None else ()

    def _object(self, value: Record, depth: int) -> Iterator[Record]:
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            yield from self.records([value["columns"], *value["data"]], depth + 1)
            return
        texts = [item for key, item in value.items() if self._names_text(key)]
        if any(isinstance(text, str) for text in texts):
            yield self._flat(value, depth)
        elif texts and (table := _by_column(value)) is not None:
            yield from table
        elif _is_keyed(value):
            for key, item in value.items():
                # A key over several reviews is their film. A key over one only numbers it.
                film = {"film": key} if isinstance(item, list) and _may_be_film(key) else {}
                yield from (film | record for record in self.records(item, depth + 1))
        elif (holder := self._holder(value, depth)) is not None:
            outer = self._flat({k: v for k, v in value.items() if k != holder}, depth)
            film = _film_fields(outer, is_film=self._names_text(holder))
            yield from (film | record for record in self.records(value[holder], depth + 1))
        elif value:
            yield self._flat(value, depth)

    def _holder(self, value: Record, depth: int) -> str | None:
        """The key of a wrapper or a film under which its reviews are."""
        keys = [
            key
            for key, item in value.items()
            if (self._names_text(key) and isinstance(item, list))
            or (isinstance(item, list | dict) and self._holds_reviews(item, depth + 1))
        ]
        filled = [key for key in keys if value[key]]
        if len(filled) > 1:
            raise YingpingError(
                f"{self._path} has reviews under several keys: {', '.join(filled)}. "
                "Save each list as a file of its own."
            )
        lists = [k for k, v in value.items() if v and isinstance(v, list) and not _is_row(v)]
        return next(iter(filled or keys or (lists if len(lists) == 1 and depth == 0 else [])), None)

    def _holds_reviews(self, value: Any, depth: int, listed: bool = False) -> bool:
        if depth > limits.NESTING:
            raise _too_deep(self._path)
        if isinstance(value, list):
            return any(self._holds_reviews(item, depth + 1, True) for item in value[:20])
        if not isinstance(value, dict):
            return False
        return any(
            (self._names_text(key) and (listed or isinstance(item, list)))
            or self._holds_reviews(item, depth + 1, listed or key.isdigit())
            for key, item in islice(value.items(), 100)
        )

    def _names_text(self, key: str) -> bool:
        return read_name(key) == ("text", True) or key in self._expected

    def _flat(self, value: Record, depth: int, prefix: str = "") -> Record:
        if depth > limits.NESTING:
            raise _too_deep(self._path)
        flat: Record = {}
        for key, item in value.items():
            name = prefix + key.encode(errors="replace").decode()
            if isinstance(item, dict):
                flat |= self._flat(item, depth + 1, f"{name}.")
            elif isinstance(item, list):
                # Scrapy's selectors leave each field as a list of one.
                single = len(item) < 2 and _is_row(item)
                flat[name] = next(iter(item), None) if single else _dump(self._path, item)
            else:
                flat[name] = item
        return flat


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def _is_keyed(value: Record) -> bool:
    """An object whose keys are numbers, ids or titles, and not the names of fields."""
    if len({type(item) for item in value.values()}) != 1:
        return False
    if all(key.isdigit() for key in value):
        return True
    if _is_row(list(value.values())) or any(read_name(key).exact for key in value):
        return False
    items = [item for item in value.values() if isinstance(item, dict)]
    return not items or len(items) == 1 or bool(items[0].keys() & items[1].keys())


def _may_be_film(key: str) -> bool:
    return not key.isascii() or (key.isdigit() and len(key) > 5)


def _by_column(value: Record) -> Iterator[Record] | None:
    """pandas writes {column: {row: cell}} or {column: [cell]}."""
    columns = [dict(enumerate(item)) if isinstance(item, list) else item for item in value.values()]
    if not all(isinstance(column, dict) and _is_row(list(column.values())) for column in columns):
        return None
    if any(column.keys() != columns[0].keys() for column in columns):
        return None
    if any(read_name(str(row)).exact for row in islice(columns[0], 20)):
        return None
    return (dict(zip(value, (c[row] for c in columns), strict=True)) for row in columns[0])


def _film_fields(outer: Record, is_film: bool) -> Record:
    """What a wrapper says of the film. Its rating and date are the film's, so they stay out."""
    renamed = {"film": "film", "film_id": "film_id"} | ({"name": "film"} if is_film else {})
    fields: Record = {}
    for key, item in outer.items():
        if role := renamed.get(read_name(key).role or ""):
            fields.setdefault(role, item)
    return fields


def _dump(path: Path, value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise _too_deep(path) from None


def _too_deep(path: Path) -> YingpingError:
    return YingpingError(
        f"{path} is nested more than {limits.NESTING} levels deep, which is the limit. "
        "Save it as a list with one object for each review."
    )
