"""`brief`."""

from datetime import datetime
from typing import Annotated

import typer

from flows.cli.console import JsonOption, SetOption, WorkspaceOption, say, show, show_json
from flows.cli.summary import FilmsOption, LanguageOption
from flows.cli.texts import ModelOption
from storage.workspace import Workspace

_MOST_SHOWN_WITHOUT_NEWS = 8


def brief(
    films: FilmsOption = None,
    as_of: Annotated[
        datetime | None,
        typer.Option(
            "--as-of",
            metavar="DATE",
            formats=["%Y-%m-%d", "%Y/%m/%d"],
            help="Replay a day, such as 2024-05-06, from the reviews written up to its end.",
        ),
    ] = None,
    no_send: Annotated[
        bool, typer.Option("--no-send", help="Send no alert, even if an address is set.")
    ] = False,
    test_alert: Annotated[
        bool, typer.Option("--test-alert", help="Only send a test message to each alert address.")
    ] = False,
    language: LanguageOption = None,
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what changed, write a dated report and workbook, and send any new alerts."""
    from flows.briefing import Request, make_brief

    settings = [*(overrides or ()), *([f"report.language={language}"] if language else [])]
    day = as_of.date() if as_of else None
    place = Workspace.locate(workspace)
    if test_alert:
        if no_send:
            raise typer.BadParameter("Give --test-alert or --no-send, but not both.")
        _test_alert(place, settings, as_json)
        return
    made = make_brief(Request(place, settings, films or (), day, model, send=not no_send))
    if as_json:
        show_json(vars(made))
    else:
        show(made.title)
        for notice in made.notices:
            show(notice)
        for alert in made.alerts:
            show("\n! " + " ".join(alert["message"].split()))
            for quotation in alert["quotations"]:
                show(f"    “{quotation}”")
        for film in made.films:
            if film["has_news"] or len(made.films) <= _MOST_SHOWN_WITHOUT_NEWS:
                show("\n  ".join([f"\n{film['title'] or '–'}", *film["changes"]]))
        show("\n".join(["", *map(str, made.files)]))
    _fail_on(made.problems)


def _test_alert(workspace: Workspace, overrides: list[str], as_json: bool) -> None:
    from tasks.briefing.delivery import send_test
    from yingping.render.wording import Wording

    settings = workspace.settings(overrides)
    words = Wording(settings.report.language)
    problems = send_test(workspace, settings.brief, words)
    if as_json:
        show_json({"problems": problems})
    elif not problems:
        show(words("delivery_test_sent"))
    _fail_on(problems)


def _fail_on(problems: list[str]) -> None:
    if problems:
        say("\n".join(problems))
        raise typer.Exit(1)
