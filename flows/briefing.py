"""A brief: import the watched folder, run the reading graph, and send the alerts."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from flows.stages import Reading, reading
from storage.artifacts import Artifact
from storage.briefs import BriefRecord, Mark, beijing_now
from storage.models import model_name
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tasks.briefing import notices, novelty
from tasks.briefing.delivery import has_address, send_alerts
from tasks.briefing.files import BriefFiles, series_name
from tasks.briefing.watched_folder import import_folder
from tasks.choosing_films import choose_films
from tasks.engine.pipeline import Pipeline
from tasks.engine.stage import Run
from tasks.outputs.changes import read_news
from yingping.render.news import BriefFacts
from yingping.render.reviews_page import reviews_report
from yingping.render.wording import Wording

_WAIT_SECONDS = 1800
_FORMATS = (".html", ".xlsx")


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


def make_brief(
    request: Request,
    as_step: Callable[[Any], Any] = lambda step: step,
    as_run: Callable[[Pipeline], Run] = lambda pipeline: pipeline,
) -> Brief:
    """Make a brief. The flow uses `as_step` and `as_run` to run its parts as Prefect tasks."""
    workspace, as_of = request.workspace, request.as_of
    settings = workspace.settings(request.overrides)
    say = Wording(settings.report.language)
    with workspace.lock("brief", wait=_WAIT_SECONDS):
        day = as_of or beijing_now().date()
        brief = Brief(say("brief_title_as_of" if as_of else "brief_title", date=day))
        brief.notices += as_step(import_folder)(workspace, settings.brief.folder, say)
        of_crawl = [] if as_of else notices.of_crawl(workspace, None, say)
        if (of_crawl or settings.brief.folder) and not ReviewStore(workspace).count():
            brief.notices = [*of_crawl, *brief.notices, say("no_reviews")]
            page = reviews_report([], "", say, brief=BriefFacts(brief.title, brief.notices))
            files = BriefFiles(workspace, "", day, bool(as_of))
            files.write(".html", lambda path: path.write_bytes(page.encode()))
        else:
            files = _write(brief, request, day, as_run, say)
        brief.files, brief.problems = files.written, [say("in_use", file=f) for f in files.in_use]
        if request.send:
            brief.problems += as_step(send_alerts)(workspace, settings.brief, say)
    return brief


def _write(
    brief: Brief, request: Request, day: date, as_run: Callable[[Pipeline], Run], say: Wording
) -> BriefFiles:
    """Fills in the brief, queues its alerts, writes its files, and records where it left off."""
    workspace, as_of, now = request.workspace, request.as_of, beijing_now()
    pipeline = Pipeline.ready(workspace, request.overrides, request.model)
    snapshot, settings = pipeline.sources.reviews, pipeline.settings.brief
    record, asked = BriefRecord.load(workspace), choose_films(snapshot, request.films)
    series, model = series_name(asked), model_name(pipeline.sources.scoring_model)
    marks, last_review = record.marks.get(series, []), snapshot.ids[-1].as_py()
    previous = None if as_of else record.previous(series, now, last_review)
    mark = Mark(time=now, last_review=last_review, model=model, alerts=[])
    chosen, unfound = (asked, []) if asked else notices.listed_films(snapshot, settings.films, say)
    of_crawl = [] if as_of else notices.of_crawl(workspace, previous, say)
    brief.notices = [*of_crawl, *brief.notices, *unfound]

    def tell(summary: Artifact, changes: Artifact) -> dict[str, Any]:
        films = read_news(summary, changes, say)
        brief.notices += notices.of_gaps(snapshot, chosen, films, None if as_of else day, say)
        brief.notices += notices.of_model(workspace, model, previous, say)
        facts = novelty.what_is_new(BriefFacts(brief.title), films, snapshot, previous)
        # Alerts are queued before the page is made, in case that fails.
        if request.send and has_address(settings):
            brief.notices += [say("undelivered", count=len(record.waiting))] * bool(record.waiting)
            too_old = {*novelty.queue_alerts(record, films, snapshot, day, say)} & {*facts.alerts}
            brief.notices += [say("too_old", count=len(too_old))] * bool(too_old)
            record.save(workspace)
        brief.alerts = [film.record(alert) for film in films for alert in facts.alerts_of(film)]
        brief.films = list(map(facts.record_of, films))
        brief.day = max(filter(None, (film["day"] for film in brief.films)), default=None)
        # A preview sends nothing, so its alerts still count as new in the next brief.
        raised = [alert.key for film in films for alert in film.changes.alerts]
        mark.alerts = raised if request.send else marks[-1].alerts if marks else []
        return asdict(facts) | {"notices": brief.notices}

    made = reading(as_run(pipeline), Reading(chosen, as_of=as_of), _FORMATS, tell)
    files = BriefFiles(workspace, series, day, bool(as_of))
    for suffix in _FORMATS:
        files.write(suffix, partial(shutil.copyfile, made / f"report{suffix}"))
    if not as_of:
        record.marks[series] = [previous, mark] if previous else [mark]
        record.save(workspace)
    return files
