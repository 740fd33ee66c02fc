"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from flows.cli.console import (
    JsonOption,
    SetOption,
    WorkspaceOption,
    show,
    show_json,
)
from flows.cli.reviews import OverwriteOption
from flows.cli.summary import FilmsOption, LanguageOption
from flows.cli.texts import ModelOption


def report(
    films: FilmsOption = None,
    output: Annotated[
        Path | None, typer.Option(help="The HTML file. Default: in the workspace's reports folder.")
    ] = None,
    overwrite: OverwriteOption = False,
    language: LanguageOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one HTML file on the stored reviews, scoring any new ones first.

    Several --film open side by side.
    """
    from flows.reporting import write_report

    settings = [*(overrides or ()), *([f"report.language={language}"] if language else [])]
    result = write_report(workspace, settings, films, output, model, overwrite)
    if as_json:
        show_json(result)
    else:
        show(f"Wrote {result['file']}, on {result['reviews']:,} reviews. Open it in a browser.")
