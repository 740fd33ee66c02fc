"""The `crawl` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.console import say, show, show_json, show_table
from flows.cli.options import CommonOptions
from yingping.core.folders import expand_home

if TYPE_CHECKING:
    from crawler.job import Report


def crawl(
    common: CommonOptions,
    films: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILM]...", help="Ids or URLs. Default: the watched films."),
    ] = None,
    top250: Annotated[
        int | None,
        typer.Option("--top250", metavar="N", min=1, max=250, help="The first N of the Top 250."),
    ] = None,
    long: Annotated[bool, typer.Option("--long", help="Also collect long reviews.")] = False,
    by_rating: Annotated[
        bool, typer.Option("--by-rating", help="Also read the good, middling and bad listings.")
    ] = False,
    cookie_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your login cookie. Default: $YINGPING_COOKIE, if set."),
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Start over instead of resuming an unfinished crawl.")
    ] = False,
) -> None:
    """Collect reviews from Douban, politely. An unfinished crawl goes on where it stopped."""
    from crawler.launch import plan_crawl
    from flows.session import prefect_session

    place = common.workspace
    settings = [*(common.overrides), *["crawl.long=true"] * long]
    settings += ["crawl.by_rating=true"] * by_rating
    if cookie_file:
        path = json.dumps(str(expand_home(cookie_file).absolute()), ensure_ascii=False)
        settings.append(f"crawl.cookie_file={path}")
    # Report bad arguments and a busy workspace before Prefect starts or stores anything.
    job = plan_crawl(place, films or (), top250 or 0, settings)
    with place.lock("crawl", wait=1):
        say(f"Crawling {job.settings.base_url}, one request every {job.settings.delay:g} s.")
    with prefect_session(place):
        from flows.collect import collect
        from tasks.crawl import CrawlFailedError

        try:
            # The spider already retries each request, and flow retries would take minutes.
            report = collect(
                str(place.root), [*job.films], job.top250, settings, restart, retries=0
            )
        except KeyboardInterrupt:
            say("Stopped. Reviews collected so far are kept. Run the same command to go on.")
            raise
        except CrawlFailedError as error:
            if error.report:
                _show_report(error.report, common.as_json)
            raise
    _show_report(report, common.as_json)
    for remark in filter(None, (report.skipped, report.reason)):
        say(remark)


def _show_report(report: "Report", as_json: bool) -> None:
    from crawler.job import Ending

    if as_json:
        show_json(report.model_dump(mode="json"))
        return
    rows = [(f.film, f.title or "", f.added, f.updated, f.ending) for f in report.films]
    if rows:
        show_table([("film", "title", "added", "updated", "ending"), *rows])
    show(f"Added {report.added:,} reviews in {report.requests:,} requests.")
    if report.number:
        show(f"This is crawl {report.number}. `yingping remove {report.number}` undoes it.")
    if any(film.ending is Ending.CAP for film in report.films):
        say(
            "A cap is not a ban: Douban shows about 200 comments of a listing to a visitor, and "
            "400 with a valid login. --by-rating reads three more listings."
        )
