"""`opinions`, `score` and `report`."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from flows.cli.console import (
    JsonOption,
    SetOption,
    WorkspaceOption,
    show,
    show_json,
    show_json_list,
    show_table,
)
from flows.cli.reviews import EncodingOption, SheetOption, TextColumnOption
from flows.cli.texts import InputOption, ModelOption, TextsArgument, choose_model, text_batches
from storage.models import BUNDLED, ModelRegistry
from storage.workspace import Workspace


class Language(StrEnum):
    en = "en"
    zh = "zh"


def opinions(
    texts: TextsArgument = None,
    file: InputOption = None,
    text_column: TextColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what texts praise or blame."""
    from tasks.engine.sources import Sources
    from yingping.opinions import extract

    batches = text_batches(texts, file, text_column, sheet, encoding)
    place = Workspace.locate(workspace)
    aspects = Sources(place, place.settings(overrides or ())).aspects
    # A model lends only its parser and dictionary, and the bundled ones load faster without it.
    is_bundled = (model or ModelRegistry(place).index().current) == BUNDLED
    lender = None if is_bundled else choose_model(workspace, model, None)

    def records() -> Iterator[dict[str, Any]]:
        for batch in batches:
            for text, found in zip(batch, extract(batch, lender, aspects), strict=True):
                yield {"text": text, "opinions": list(map(vars, found))}

    if as_json:
        show_json_list(records())
        return
    for record in records():
        show(" ".join(record["text"].split()))
        columns = ("sentiment", "aspect", "target", "opinion")
        rows = [["", *(each[name] for name in columns)] for each in record["opinions"]]
        show_table(rows or [["", "no opinion found"]])


def score(
    force: Annotated[bool, typer.Option("--force", help="Score every review again.")] = False,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep a verdict and opinions for each stored review. Only new ones are scored."""
    from flows import api

    result = api.score(workspace, overrides or (), model, force)
    if as_json:
        show_json(result)
        return
    show(
        f"All {result['reviews']:,} reviews are scored by the model {result['model']}: "
        f"{result['scored']:,} texts now, {result['reused']:,} before.\n"
        "Read them with `yingping report` or `yingping export --scores FILE`."
    )


def report(
    film: Annotated[
        str | None, typer.Option("--film", help="One film: its id, URL or title. Default: all.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The HTML file. Default: in the workspace's reports folder.")
    ] = None,
    language: Annotated[
        Language | None, typer.Option(help="Default: the setting report.language.")
    ] = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one HTML file on the stored reviews, scoring any new ones first."""
    from flows.reporting import write_report

    settings = [*(overrides or ()), *([f"report.language={language}"] if language else [])]
    result = write_report(workspace, settings, film, output, model)
    if as_json:
        show_json(result)
    else:
        show(f"Wrote {result['file']}, on {result['reviews']:,} reviews. Open it in a browser.")
