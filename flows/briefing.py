"""A brief: import the watched folder, run the reading graph, and send the alerts."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from flows.stages import Reading, reading
from storage.artifacts import Artifact
from storage.briefs import BriefRecord, Mark, beijing_now
from storage.models import model_name
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tasks.briefing import novelty
from tasks.briefing.delivery import has_address, send_alerts
from tasks.briefing.files import BriefFiles, series_name
from tasks.briefing.watched_folder import import_folder
from tasks.choosing_films import choose_films
from tasks.engine.pipeline import Pipeline
from tasks.engine.stage import Run
from tasks.outputs.changes import read_news
from yingping.core.errors import YingpingError
from yingping.render.news import BriefFacts, FilmNews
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
    """The flow passes an `as_step` and an `as_run` that make each step and stage a Prefect task."""
    workspace = request.workspace
    settings = workspace.settings(request.overrides)
    say = Wording(settings.report.language)
    with workspace.lock("brief", wait=_WAIT_SECONDS):
        writer = _Writer(
            request, say, as_step(import_folder)(workspace, settings.brief.folder, say)
        )
        has_news = writer.notices() or settings.brief.folder
        is_empty = has_news and not ReviewStore(workspace).count()
        brief = writer.without_reviews() if is_empty else writer.write(as_run)
        if request.send:
            brief.problems += as_step(send_alerts)(workspace, settings.brief, say)
    return brief


class _Writer:
    def __init__(self, request: Request, say: Wording, folder_notices: list[str]) -> None:
        self._request, self._say, self._folder_notices = request, say, folder_notices
        self._now, self._record = beijing_now(), BriefRecord.load(request.workspace)
        self._day = request.as_of or self._now.date()
        self._previous: Mark | None = None
        self._brief = Brief(
            say("brief_title_as_of" if request.as_of else "brief_title", date=self._day)
        )

    def notices(self) -> list[str]:
        crawl = novelty.crawl_notices(self._request.workspace, self._now, self._previous, self._say)
        return [*([] if self._request.as_of else crawl), *self._folder_notices]

    def without_reviews(self) -> Brief:
        brief = self._brief
        brief.notices = [*self.notices(), self._say("no_reviews")]
        page = reviews_report([], "", self._say, brief=BriefFacts(brief.title, brief.notices))
        return self._publish("", {".html": lambda path: path.write_bytes(page.encode())})

    def write(self, as_run: Callable[[Pipeline], Run]) -> Brief:
        request, record, brief = self._request, self._record, self._brief
        pipeline = Pipeline.ready(request.workspace, request.overrides, request.model)
        snapshot, model = pipeline.sources.reviews, model_name(pipeline.sources.scoring_model)
        keys = choose_films(snapshot, request.films)
        series, last_review = series_name(keys), novelty.last_review(snapshot)
        previous = None if request.as_of else record.previous(series, self._now, last_review)
        self._previous, brief.notices = previous, self.notices()
        listed = pipeline.settings.brief.films
        chosen = (
            keys or list(dict.fromkeys(self._found(pipeline, listed))) if keys or listed else None
        )
        films: list[FilmNews] = []

        def facts(summary: Artifact, changes: Artifact) -> dict[str, Any]:
            films.extend(read_news(summary, changes, self._say))
            brief.notices += self._cautions(pipeline, chosen, films)
            brief.notices += novelty.model_notices(request.workspace, model, previous, self._say)
            return asdict(self._tell(pipeline, films))

        page = reading(as_run(pipeline), Reading(chosen, as_of=request.as_of), _FORMATS, facts)
        self._publish(
            series, {end: partial(shutil.copyfile, page / f"report{end}") for end in _FORMATS}
        )
        if not request.as_of:
            # A preview tells nobody, so its alerts are still news in the next brief.
            raised = [alert.key for film in films for alert in film.changes.alerts]
            told = raised if request.send else previous.alerts if previous else []
            mark = Mark(time=self._now, last_review=last_review, model=model, alerts=told)
            record.marks[series] = [*([previous] if previous else []), mark]
            record.save(request.workspace)
        return brief

    def _tell(self, pipeline: Pipeline, films: list[FilmNews]) -> BriefFacts:
        """Fills in the brief, and queues its alerts before anything else can fail."""
        brief, previous, snapshot = self._brief, self._previous, pipeline.sources.reviews
        if self._request.send and has_address(pipeline.settings.brief):
            if waiting := len(self._record.waiting):
                brief.notices.append(self._say("undelivered", count=waiting))
            novelty.queue_alerts(self._record, films, snapshot.aliases, self._day, self._say)
            self._record.save(self._request.workspace)
        newest = max(filter(None, (film.changes.day for film in films)), default=None)
        collected = novelty.collected_since(previous, snapshot, films) if previous else {}
        told = novelty.Told(previous.alerts if previous else [], snapshot.aliases)
        facts = BriefFacts(brief.title, brief.notices, collected=collected)
        brief.day = str(newest) if newest else None
        for film in films:
            key, changes = film.summary.film.film, film.changes
            counts = collected.get(key or "")
            is_current = bool(newest and changes.day and newest - changes.day <= timedelta(days=1))
            alerts = [
                a
                for a in changes.alerts
                if a not in told or (is_current and a.day >= (changes.day or a.day))
            ]
            has_news = bool(
                alerts or (is_current and changes.written) or (counts and counts["count"])
            )
            facts.alerts.extend(alert.key for alert in alerts)
            facts.with_news.extend([key or ""] * has_news)
            brief.alerts += map(film.record, alerts)
            brief.films.append(
                {
                    "film": key,
                    "title": film.summary.film.title,
                    "reviews": film.summary.film.reviews,
                    "day": changes.day and str(changes.day),
                    "written": changes.written,
                    "collected_since": counts and counts["count"],
                    "written_since": counts and counts["since"],
                    "has_news": has_news,
                    "changes": list(film.sentences(counts)),
                }
            )
        return facts

    def _found(self, pipeline: Pipeline, names: Sequence[str]) -> Iterator[str]:
        # A film may be listed before its first review, and must not hold up the others' brief.
        for name in names:
            try:
                yield from choose_films(pipeline.sources.reviews, name)
            except YingpingError as error:
                self._brief.notices.append(self._say("film_not_found", film=name, problem=error))

    def _cautions(
        self, pipeline: Pipeline, chosen: list[str] | None, films: list[FilmNews]
    ) -> Iterator[str]:
        say, is_replay = self._say, bool(self._request.as_of)
        for key in sorted(set(chosen or ()) - {film.summary.film.film for film in films}):
            yield say("no_reviews_of", film=pipeline.sources.reviews.titles.get(key, key))
        days = [film.summary.film.last_day for film in films]
        if not films:
            yield say("no_reviews" if chosen is None or is_replay else "none_chosen")
        elif not any(days):
            yield say("no_dates_to_compare")
        elif (newest := max(filter(None, days))) < self._day - timedelta(days=1) and not is_replay:
            yield say("stale", day=newest)

    def _publish(self, series: str, writers: dict[str, Callable[[Path], object]]) -> Brief:
        files = BriefFiles(self._request.workspace, series, self._day, bool(self._request.as_of))
        for suffix, writer in writers.items():
            files.write(suffix, writer)
        self._brief.files = files.written
        self._brief.problems += [self._say("in_use", file=file) for file in files.in_use]
        return self._brief
