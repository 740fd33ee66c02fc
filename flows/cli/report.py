"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from flows.cli.console import show, show_json
from flows.cli.options import FilmOptions, OverwriteOption, PlatformOption


def report(
    common: FilmOptions,
    output: Annotated[
        Path | None,
        typer.Option(
            help="A .html page, a .docx report to hand in, or a .xlsx workbook. "
            "Default: a page in the workspace's reports."
        ),
    ] = None,
    overwrite: OverwriteOption = False,
    platform: PlatformOption = None,
) -> None:
    """Write one file on the stored reviews, scoring any new ones first.

    Several --film open side by side. In a .docx, the first is yours and the others are rivals.
    """
    from flows.reporting import write_report
    from yingping.render.wording import Wording

    result = write_report(
        common.folder, common.overrides, common.films, output, common.model, overwrite, platform
    )
    if common.as_json:
        show_json(result)
    else:
        show(f"Wrote {result['file']}, on {Wording('en').counted('reviews', result['reviews'])}.")
