"""The two streams: results go to stdout, and everything else to stderr."""

import codecs
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

# A review could otherwise move the cursor or recolour the terminal.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_what_cannot_be_printed() -> None:
    """Print what the terminal cannot encode, such as emoji in GBK, as JSON escapes."""

    def escape(error: Any) -> tuple[str, int]:
        return json.dumps(error.object[error.start : error.end])[1:-1], error.end

    codecs.register_error("json_escape", escape)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="json_escape")


def say(message: str) -> None:
    """Print progress, advice or an error."""
    print(_UNPRINTABLE.sub("�", message), file=sys.stderr, flush=True)


def show(result: str) -> None:
    print(_UNPRINTABLE.sub("�", result))


def show_json(value: Any) -> None:
    print(_dump(value, indent=2))


def show_json_list(values: Iterable[Any]) -> None:
    """Print one JSON array, without waiting for all of its values."""
    opening = "["
    for value in values:
        print(opening, _dump(value), sep="\n", end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def show_table(rows: Sequence[Sequence[object]]) -> None:
    """Print rows in columns that line up, even with wide Chinese characters."""
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        show("  ".join(padded).rstrip())


def _dump(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent, allow_nan=False, default=str)
    return _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
