"""Options that commands share, and the two streams: results to stdout, the rest to stderr."""

import codecs
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from storage.workspace import Workspace

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        help="The workspace folder. Default: $YINGPING_WORKSPACE, else ./workspace.",
        show_default=False,
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a setting. May be repeated."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]

# A review could otherwise move the cursor or recolour the terminal.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_what_cannot_be_printed() -> None:
    """A GBK terminal has no emoji. They become escapes that are also right inside JSON."""

    def escape(error: Any) -> tuple[str, int]:
        return json.dumps(error.object[error.start : error.end])[1:-1], error.end

    codecs.register_error("json_escape", escape)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="json_escape")


def checked_workspace(folder: Path | None, overrides: list[str] | None) -> Workspace:
    workspace = Workspace.locate(folder)
    # No setting matters here, but a mistyped one should be reported by every command.
    if overrides or (workspace.root / "yingping.toml").exists():
        workspace.settings(overrides or ())
    return workspace


def say(message: str) -> None:
    """Progress, advice and errors."""
    print(_UNPRINTABLE.sub("�", message), file=sys.stderr, flush=True)


def show(result: str) -> None:
    print(_UNPRINTABLE.sub("�", result))


def show_json(value: Any) -> None:
    print(_dump(value, indent=2))


def show_json_list(values: Iterable[Any]) -> None:
    """One JSON array, printed as its values come."""
    opening = "["
    for value in values:
        print(opening, _dump(value), sep="\n", end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def show_table(rows: Sequence[Sequence[object]]) -> None:
    """Rows in columns that line up, wide characters included."""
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
