"""A brief's notices: a failed crawl, films and days that are missing, and a new model."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from storage.briefs import Mark, beijing_now, last_crawl
from storage.models import ModelRegistry
from storage.reviews.snapshot import Snapshot
from storage.workspace import Workspace
from tasks.choosing_films import choose_films
from yingping.core.errors import YingpingError
from yingping.render.news import FilmNews
from yingping.render.wording import Wording

_DAY = timedelta(days=1)


def listed_films(
    snapshot: Snapshot, names: Sequence[str], say: Wording
) -> tuple[list[str] | None, list[str]]:
    """Return the keys of `brief.films` (None for all), and a notice for each unknown film."""
    keys, notices = [], []
    for name in names:
        # A film may be listed before its first review, and must not hold up the others' brief.
        try:
            keys += choose_films(snapshot, name)
        except YingpingError as error:
            notices.append(_with_problem("film_not_found", str(error), say, film=name))
    return list(dict.fromkeys(keys)) if names else None, notices


def of_crawl(workspace: Workspace, previous: Mark | None, say: Wording) -> list[str]:
    """Report a failed crawl, unless it is over a day old and an earlier brief reported it."""
    crawl, since = last_crawl(workspace), beijing_now() - _DAY
    if not (crawl and crawl.problem) or (previous and crawl.time < min(since, previous.time)):
        return []
    key = "crawl_blocked" if crawl.is_blocked else "crawl_stopped"
    return [_with_problem(key, crawl.problem, say, time=f"{crawl.time:%Y-%m-%d %H:%M}")]


def of_gaps(
    snapshot: Snapshot,
    chosen: list[str] | None,
    films: list[FilmNews],
    today: date | None,
    say: Wording,
) -> Iterator[str]:
    """Yield notices of invented, missing, undated or stale reviews. A replay has no `today`."""
    if any(film.summary.film.is_invented for film in films):
        yield say("said_invented")
    for key in sorted(set(chosen or ()) - {film.key for film in films}):
        yield say("no_reviews_of", film=snapshot.titles.get(key, key))
    newest = max(filter(None, (film.summary.film.last_day for film in films)), default=None)
    if not films:
        yield say("none_chosen" if chosen is not None and today else "no_reviews")
    elif not newest:
        yield say("no_dates_to_compare")
    elif today and newest < today - _DAY:
        yield say("stale", day=newest)


def of_model(
    workspace: Workspace, model: str, previous: Mark | None, say: Wording
) -> Iterator[str]:
    if previous and previous.model != model:
        entry = ModelRegistry(workspace).index().models.get(model)
        evidence = entry.evidence if entry else None
        why = say("model_won", **evidence) if evidence and evidence["wins"] else say("model_chosen")
        yield say("new_model", model=model, before=previous.model, why=why)


def _with_problem(key: str, problem: str, say: Wording, **values: str) -> str:
    """Word a notice with the English error, or with general advice in another language."""
    return say(key, problem=problem if say.language == "en" else say(f"{key}_advice"), **values)
