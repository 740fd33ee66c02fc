"""`report`."""

from enum import StrEnum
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
from flows.cli.texts import ModelOption


class Language(StrEnum):
    en = "en"
    zh = "zh"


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
