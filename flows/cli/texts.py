"""Where a command's texts come from, and which model reads them."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from flows.cli.console import checked_workspace, say
from storage.models import ModelRegistry
from storage.workspace import Workspace
from yingping import load
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED_MODEL
from yingping.core.texts import as_texts

if TYPE_CHECKING:
    import pyarrow as pa

    from yingping.model.model import Model
    from yingping.tabular.reviews import ReviewBatch

_STANDARD_INPUT = "-"
_LINES_PER_BATCH = 5000
# About a second's work, which is how long Ctrl-C may wait.
_CHARACTERS_PER_PART = 40_000
T = TypeVar("T")

TextsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="TEXT...", help="Default: each line of standard input.", show_default=False
    ),
]
InputOption = Annotated[
    Path | None, typer.Option("--input", help="A file of reviews, or - for standard input.")
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="DIR",
        help="A model's folder or id, or `bundled`. Default: the current model.",
    ),
]


def choose_model(
    workspace: Path | None, chosen: str | None, overrides: list[str] | None
) -> "Model":
    """Load the model, and say which it is."""
    place = checked_workspace(workspace, overrides)
    if overrides:
        say("A model keeps the settings that it was trained with, so --set changes nothing here.")
    registry = ModelRegistry(place)
    model = load(folder := registry.choose(chosen))
    say("Using the bundled model." if folder == BUNDLED_MODEL else f"Using the model in {folder}.")
    if not chosen and (newest := registry.passed_over()):
        say(
            f"The newest trained model, {newest}, is not in use; `yingping models` says why. "
            f"To use it: yingping models use {newest}"
        )
    return model


def row_batches(
    texts: list[str] | None, file: Path | None, *file_options: str | None
) -> Iterator[tuple[list[str], "pa.Table | None"]]:
    """Texts, with their rows if they come from a file. Mistakes are reported at once."""
    if texts and file:
        raise YingpingError("Give texts or --input FILE, not both.")
    if file:
        return ((batch.text, batch.rows) for batch in file_batches(file, *file_options))
    if texts and len(texts) == 1 and Path(texts[0]).suffix and os.path.isfile(texts[0]):  # noqa: PTH113
        raise YingpingError(f"{texts[0]} is a file. To read its reviews, put --input before it.")
    if texts and texts != [_STANDARD_INPUT]:
        return iter([(texts, None)])
    from storage.files.text_file import TextFile

    encoding = file_options[-1] if file_options else None
    lines = (line.rstrip("\r\n") for line in TextFile.open(_piped(), encoding).lines())
    return ((batch, None) for batch in iter(lambda: list(islice(lines, _LINES_PER_BATCH)), []))


def text_batches(
    texts: list[str] | None, file: Path | None, *file_options: str | None
) -> Iterator[list[str]]:
    return (batch for batch, _ in row_batches(texts, file, *file_options))


def on_two_threads(work: Callable[[list[str]], list[T]], texts: list[str]) -> list[T]:
    """For work that gives a result for each text. A third thread would wait for Python's lock."""
    from yingping.core.arrays import consecutive_batches

    texts = as_texts(texts)
    parts = [texts[rows] for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_PART)]
    if len(parts) < 2:
        return work(texts)
    # What loads at first use must not load twice at once.
    work(["好看"])
    with ThreadPoolExecutor(2) as pool:
        return list(chain.from_iterable(pool.map(work, parts)))


def file_batches(
    file: Path,
    text_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Iterator["ReviewBatch"]:
    """Opened at once, so that a bad file is refused before a model is loaded."""
    from storage.files.reader import open_reviews
    from yingping.tabular.questions import advising_only

    file = _piped() if str(file) == _STANDARD_INPUT else file
    with advising_only(("text_column", "sheet", "encoding")):
        opened = open_reviews(file, text_column, ratings=False, sheet=sheet, encoding=encoding)
    say(opened.describe().replace(", no rating", ""))
    return iter(opened)


def _piped() -> Path:
    """Standard input as a file, so that it is decoded and read as any other is."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with (folder / "stdin").open("wb") as copy:
        if sys.stdin and sys.stdin.readable() and not sys.stdin.isatty():
            shutil.copyfileobj(sys.stdin.buffer, copy)
        if not copy.tell():
            raise YingpingError(
                "Give some texts, a file of them with --input FILE, or lines on standard input."
            )
    return folder / "stdin"


def table_output(output: Path, workspace: Workspace, reading: Path | None, overwrite: bool) -> Path:
    """Refuses a bad --output before any text is read."""
    from storage.files.outputs import check_output
    from storage.files.writers import check_writable

    check_writable(output)
    return check_output(output, workspace, reading=[reading], overwrite=overwrite)


def with_columns(rows: "pa.Table", columns: Mapping[str, "pa.Array"]) -> "pa.Table":
    """A column whose name the user's rows have already gets `yingping_` before it."""
    for name, column in columns.items():
        while name in rows.column_names:
            name = f"yingping_{name}"
        rows = rows.append_column(name, column)
    return rows
