"""Where a command's texts come from, and which model reads them."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.console import say, show_json
from flows.cli.options import FileOptions, WorkspaceOptions
from storage.models import ModelRegistry
from storage.workspace import Workspace
from tasks.engine.meter import Meter
from yingping import load
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED_MODEL

if TYPE_CHECKING:
    import pyarrow as pa

    from yingping.model.model import Model

_STANDARD_INPUT = "-"
_LINES_PER_BATCH = 5000


@dataclass
class TextOptions(FileOptions):
    texts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TEXT...", help="Default: each line of standard input.", show_default=False
        ),
    ] = None
    file: Annotated[
        Path | None, typer.Option("--input", help="A file of reviews, or - for standard input.")
    ] = None

    def batches(self) -> Iterator[tuple[list[str], "pa.Table | None"]]:
        """Return batches of texts, with their rows if from a file. Bad input raises at once."""
        texts = self.texts
        if texts and self.file:
            raise YingpingError("Give texts or --input FILE, not both.")
        if self.file:
            return file_batches(self.file, self)
        if texts and len(texts) == 1 and Path(texts[0]).suffix and os.path.isfile(texts[0]):  # noqa: PTH113
            raise YingpingError(
                f"{texts[0]} is a file. To read its reviews, put --input before it."
            )
        if texts and texts != [_STANDARD_INPUT]:
            return iter([(texts, None)])
        from storage.files.text_file import TextFile

        lines = (line.rstrip("\r\n") for line in TextFile.open(_piped(), self.encoding).lines())
        return ((batch, None) for batch in iter(lambda: list(islice(lines, _LINES_PER_BATCH)), []))


def choose_model(common: WorkspaceOptions, chosen: str | None) -> "Model":
    """Load the model, and say which it is."""
    registry = ModelRegistry(common.workspace)
    if common.overrides:
        say("A model keeps the settings that it was trained with, so --set changes nothing here.")
    model = load(folder := registry.choose(chosen))
    say("Using the bundled model." if folder == BUNDLED_MODEL else f"Using the model in {folder}.")
    if not chosen and (newest := registry.passed_over()):
        say(
            f"The newest trained model, {newest}, is not in use; `yingping models` says why. "
            f"To use it: yingping models use {newest}"
        )
    return model


def file_batches(file: Path, reading: FileOptions) -> Iterator[tuple[list[str], "pa.Table"]]:
    """Open the file at once, so that a bad one is refused before a model is loaded."""
    from storage.files.reader import open_reviews
    from yingping.tabular.questions import advising_only

    file = _piped() if str(file) == _STANDARD_INPUT else file
    options = {each.name: getattr(reading, each.name) for each in fields(FileOptions)}
    with advising_only(options):
        opened = open_reviews(file, ratings=False, **options)
    say(opened.describe().replace(", no rating", ""))
    return ((batch.text.to_pylist(), batch.chunk.rows) for batch in opened)


def _piped() -> Path:
    """Copy standard input to a file, so that it is decoded and read as any file is."""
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


def write_output(output: Path, tables: Iterable["pa.Table"], unit: str, as_json: bool) -> None:
    from storage.files.writers import write_tables

    with Meter(output.name) as meter:
        count = write_tables(output, tables, meter)
    if as_json:
        show_json({"output": output, "rows": count})
    say(f"Wrote {count:,} {unit} to {output}.")


def with_columns(rows: "pa.Table", columns: Mapping[str, "pa.Array"]) -> "pa.Table":
    """Append the columns. A name that the user's rows already have gets the prefix `yingping_`."""
    for name, column in columns.items():
        while name in rows.column_names:
            name = f"yingping_{name}"
        rows = rows.append_column(name, column)
    return rows
