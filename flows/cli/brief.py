"""The `brief` command."""

from datetime import datetime
from typing import Annotated

import typer

from flows.cli.console import say, show, show_json
from flows.cli.options import CommonOptions, FilmOptions

_MOST_SHOWN_WITHOUT_NEWS = 8


def brief(
    common: FilmOptions,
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
) -> None:
    """Say what changed, write a dated report and workbook, and send any new alerts."""
    from flows.briefing import Request, make_brief
    from yingping.render.news import explanation

    if test_alert:
        if no_send:
            raise typer.BadParameter("Give --test-alert or --no-send, but not both.")
        _test_alert(common)
        return
    day = as_of.date() if as_of else None
    made = make_brief(
        Request(common.workspace, common.overrides, common.films, day, common.model, not no_send)
    )
    if common.as_json:
        show_json(vars(made))
    else:
        show(made.title)
        for notice in made.notices:
            show(notice)
        for alert in made.alerts:
            show("\n! " + " ".join(alert["message"].split()))
            show("\n".join(f"  {line}" for line in explanation(alert)))
        for film in made.films:
            if film["has_news"] or len(made.films) <= _MOST_SHOWN_WITHOUT_NEWS:
                show("\n  ".join([f"\n{film['title'] or '–'}", *film["changes"]]))
        show("\n".join(["", *map(str, made.files)]))
    _fail_on(made.problems)


def _test_alert(common: CommonOptions) -> None:
    from tasks.briefing.delivery import send_test
    from yingping.render.wording import Wording

    settings = common.workspace.settings(common.overrides)
    words = Wording(settings.report.language)
    problems = send_test(common.workspace, settings.brief, words)
    if common.as_json:
        show_json({"problems": problems})
    elif not problems:
        show(words("delivery_test_sent"))
    _fail_on(problems)


def _fail_on(problems: list[str]) -> None:
    if problems:
        say("\n".join(problems))
        raise typer.Exit(1)
