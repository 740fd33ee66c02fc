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
from flows.cli.summary import FilmsOption, LanguageOption, PlatformOption
from flows.cli.texts import ModelOption


def report(
    films: FilmsOption = None,
    output: Annotated[
        Path | None,
        typer.Option(
            help="A .html page or a .xlsx workbook. Default: a page in the workspace's reports."
        ),
    ] = None,
    overwrite: OverwriteOption = False,
    platform: PlatformOption = None,
    language: LanguageOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one file on the stored reviews, scoring any new ones first.

    Several --film open side by side.
    """
    from flows.reporting import write_report

    settings = [*(overrides or ()), *([f"report.language={language}"] if language else [])]
    result = write_report(workspace, settings, films, output, model, overwrite, platform)
    if as_json:
        show_json(result)
    else:
        show(f"Wrote {result['file']}, on {result['reviews']:,} reviews.")
