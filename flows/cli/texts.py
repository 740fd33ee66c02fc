"""Where a command's texts come from, and which model reads them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.console import checked_workspace, say
from storage.models import BUNDLED, ModelRegistry
from yingping import load
from yingping.errors import YingpingError

if TYPE_CHECKING:
    from storage.files.reader import ReviewBatch
    from yingping.model import Model

TextsArgument = Annotated[list[str] | None, typer.Argument(metavar="TEXT...", show_default=False)]
InputOption = Annotated[Path | None, typer.Option("--input", help="A file of reviews.")]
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
    if chosen:
        model = load(registry.locate(chosen))
        say("Using the bundled model." if chosen == BUNDLED else f"Using the model {chosen}.")
        return model
    index = registry.index()
    folder = registry.folder(index.current)
    try:
        model = load(folder)
    except YingpingError as error:
        raise YingpingError(
            f"{error} `yingping models rollback` returns to the model that was in use before."
        ) from None
    say("Using the bundled model." if index.current == BUNDLED else f"Using the model in {folder}.")
    newest = next(reversed(index.models), index.current)
    if newest != index.current and registry.folder(newest).exists():
        say(
            f"The newest trained model, {newest}, is not in use; `yingping models` says why. "
            f"To use it: yingping models use {newest}"
        )
    return model


def require_one_source(texts: list[str] | None, file: Path | None) -> None:
    if texts and file:
        raise YingpingError("Give texts or --input FILE, not both.")
    if texts and len(texts) == 1 and Path(texts[0]).suffix and os.path.isfile(texts[0]):  # noqa: PTH113
        raise YingpingError(f"{texts[0]} is a file. To read its reviews, put --input before it.")
    if not (texts or file):
        raise YingpingError("Give some texts, or a file of them with --input FILE.")


def file_batches(
    file: Path,
    text_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Iterator["ReviewBatch"]:
    """Opened at once, so that a bad file is refused before a model is loaded."""
    from storage.files.reader import open_reviews

    opened = open_reviews(file, text_column, ratings=False, sheet=sheet, encoding=encoding)
    say(opened.describe().replace(", no rating", ""))
    return iter(opened)


def refuse_to_replace(file: Path | None, output: Path) -> None:
    if file and file.exists() and output.exists() and output.samefile(file):
        raise YingpingError(f"--output would replace the input {file}. Choose another name.")


def text_batches(
    texts: list[str] | None, file: Path | None, *file_options: str | None
) -> Iterator[list[str]]:
    require_one_source(texts, file)
    if file:
        return (batch.text for batch in file_batches(file, *file_options))
    return iter([texts or []])
