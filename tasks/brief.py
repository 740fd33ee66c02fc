"""A brief: import the watched folder, write what changed, and send the alerts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from storage.briefs import BriefRecord, Mark, Waiting, beijing_now, last_crawl
from storage.files.brief_workbook import write_workbook
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tasks.briefing.contents import Contents, last_review
from tasks.briefing.delivery import has_address, send_alerts
from tasks.briefing.files import BriefFiles, series_name
from tasks.briefing.watched_folder import import_folder
from tasks.outputs.scores import scored_reviews
from tasks.summary import choose_films
from yingping.changes.brief import FilmChanges, overview
from yingping.changes.film import Alert
from yingping.changes.sheets import MOST_OPINIONS, Sheets
from yingping.changes.wording import BriefWording
from yingping.render.opening import Notice, Opening
from yingping.render.reviews_page import reviews_report

_WAIT_SECONDS = 1800


@dataclass(frozen=True)
class Request:
    workspace: Workspace
    overrides: Sequence[str] = ()
    films: Sequence[str] = ()
    as_of: date | None = None
    model: str | None = None
    send: bool = True


@dataclass
class Brief:
    """What `brief --json` prints."""

    title: str
    day: str | None = None
    notices: list[str] = field(default_factory=list)
    alerts: list[dict[str, Any]] = field(default_factory=list)
    films: list[dict[str, Any]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Files that could not be replaced, and alerts that could not be sent."""


def make_brief(request: Request, as_step: Callable[[Any], Any] = lambda step: step) -> Brief:
    """The flow passes an `as_step` that makes each step a Prefect task."""
    workspace = request.workspace
    settings = workspace.settings(request.overrides)
    words = BriefWording(settings.report.language)
    with workspace.lock("brief", wait=_WAIT_SECONDS):
        notices = as_step(import_folder)(workspace, settings.brief.folder, words)
        brief: Brief = as_step(write_brief)(request, notices)
        if request.send:
            brief.problems += as_step(send_alerts)(workspace, settings.brief, words)
    return brief


def write_brief(request: Request, notices: list[str]) -> Brief:
    workspace, as_of, now = request.workspace, request.as_of, beijing_now()
    settings, record = workspace.settings(request.overrides), BriefRecord.load(workspace)
    words = BriefWording(settings.report.language)
    title = words("title_as_of", date=as_of) if as_of else words("title", date=now.date())
    if not ReviewStore(workspace).count():
        notices = [*_crawl_notices(workspace, now, None, words), *notices]
        if notices or settings.brief.folder:
            brief = Brief(title, notices=[*notices, words("no_reviews")])
            page = reviews_report([], "", words.language, opening=Opening(title, brief.notices))
            files = BriefFiles(workspace, "", as_of or now.date(), bool(as_of))
            return _written(brief, files, page, Sheets([], words), words)

    store = scored_reviews(workspace, request.overrides, request.model)
    keys = choose_films(store, request.films)
    series = series_name(keys)
    previous = None if as_of else record.previous(series, now, last_review(store.snapshot))
    # A scheduled brief waits for a command that is scoring, where another command would refuse.
    with workspace.lock("score", wait=_WAIT_SECONDS):
        pass
    contents = Contents(store, keys, now, as_of, previous, words)
    sheets = Sheets(contents.films, words)
    brief = Brief(
        title,
        str(contents.days.main) if contents.days.judged else None,
        [*([] if as_of else _crawl_notices(workspace, now, previous, words)), *notices],
        [_alert_record(film, alert, words) for film, alert in contents.alerts],
        [film.as_record() for film in contents.films],
    )
    brief.notices += contents.notices
    if sheets.opinions > MOST_OPINIONS:
        brief.notices.append(words("cut_short", kept=MOST_OPINIONS, count=sheets.opinions))
    if request.send and has_address(settings.brief):
        brief.notices += [words("undelivered", count=len(record.waiting))] * bool(record.waiting)
        for film, alert in contents.alerts:
            record.queue(alert.key, _message(film, alert, words))
        record.save(workspace)

    files = BriefFiles(workspace, series, as_of or now.date(), bool(as_of))
    _written(brief, files, _page(brief, contents, store.model, words), sheets, words)
    if not as_of:
        record.marks[series] = [*([previous] if previous else []), contents.mark()]
        record.save(workspace)
    return brief


def _crawl_notices(
    workspace: Workspace, now: datetime, previous: Mark | None, words: BriefWording
) -> list[str]:
    """On the last crawl, while it is news."""
    crawl, since = last_crawl(workspace), now - timedelta(days=1)
    if not (crawl and crawl.problem) or (previous and crawl.time < min(since, previous.time)):
        return []
    key = "crawl_blocked" if crawl.is_blocked else "crawl_stopped"
    return [words(key, time=f"{crawl.time:%Y-%m-%d %H:%M}", problem=crawl.problem)]


def _page(brief: Brief, contents: Contents, model: str, words: BriefWording) -> str:
    films, are_chosen = contents.films, contents.are_chosen
    # Among many stored films, those of which nothing was written or collected are no news.
    told = [film for film in films if are_chosen or len(films) <= 6 or film.has_news]
    opening = Opening(
        brief.title,
        brief.notices,
        [Notice(a.film, a.message, a.quotations, a.topic, a.day) for _, a in contents.alerts],
        {film.summary.key: film.sentences for film in told},
        overview(films, contents.days, words),
    )
    summaries = [film.summary for film in films]
    return reviews_report(summaries, model, words.language, are_chosen=are_chosen, opening=opening)


def _written(
    brief: Brief, files: BriefFiles, page: str, sheets: Sheets, words: BriefWording
) -> Brief:
    files.write(".html", lambda path: path.write_text(page, encoding="utf-8", newline=""))
    files.write(".xlsx", lambda path: write_workbook(path, sheets))
    brief.files = files.written
    brief.problems += [words("in_use", file=file) for file in files.in_use]
    return brief


def _alert_record(film: FilmChanges, alert: Alert, words: BriefWording) -> dict[str, Any]:
    message = words("of_film", film=film.name, message=alert.message)
    return {name: own for name, own in vars(alert).items() if name != "key"} | {"message": message}


def _message(film: FilmChanges, alert: Alert, words: BriefWording) -> Waiting:
    """The title may become a mail's header, so it holds no words but ours."""
    title = words("alert_title", kind=words(f"kind_{alert.kind}"), day=alert.day)
    opening = words("of_film", film=" ".join(film.name.split())[:80], message=alert.message)
    quotations = (words("quotation", text=text) for text in alert.quotations)
    return Waiting(title=title, body="\n".join([opening, *quotations]))
