"""What the app's pages show: the stored summary, and the state of the workspace."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from flows.reporting import news
from storage.briefs import beijing_now
from storage.corrections import Corrections
from storage.models import ModelRegistry
from storage.reviews import ReviewStore
from storage.workspace import BusyError, Workspace
from tasks.briefing.delivery import has_address
from tasks.choosing_films import choose_films
from tasks.correcting import described
from tasks.engine.pipeline import Pipeline
from yingping.core.errors import YingpingError
from yingping.render.news import FilmNews
from yingping.render.wording import Wording

_MOST_LISTED_BRIEFS = 60


class View:
    """Holds the last summary in memory, and notices when any program changes its sources."""

    def __init__(self, workspace: Workspace, overrides: list[str]) -> None:
        self.workspace, self.overrides = workspace, overrides
        self._has_finished = True
        self._films: list[FilmNews] = []
        self._seen: object = None

    def is_stale(self) -> bool:
        return self._seen != self._sources()

    def refresh(self) -> None:
        # Record the sources first, so that a failed refresh is not retried on every page load.
        self._seen, self._has_finished, pipeline = self._sources(), False, self.pipeline()
        self._films = news(pipeline, Wording("en")) if len(pipeline.sources.reviews.ids) else []
        self._has_finished = True

    def pipeline(self) -> Pipeline:
        return Pipeline(self.workspace, self.workspace.settings(self.overrides))

    def films(self, say: Wording) -> dict[str, FilmNews]:
        """Map each film's key to its news. Reviews that name no film have the key ""."""
        return {f.key: FilmNews(f.summary, f.changes, say) for f in self._films}

    def state(self, say: Wording) -> dict[str, Any]:
        place, pipeline = self.workspace, self.pipeline()
        titles = {key: film.title for key, film in self.films(say).items()}
        summaries = {each.summary.film.film: each.summary for each in self._films}
        watched = []
        for name in pipeline.settings.brief.films:
            with suppress(YingpingError):
                watched += (
                    [name] if name in titles else choose_films(pipeline.sources.reviews, name)
                )
        briefs = sorted((place.reports / "briefs").glob("brief-????-??-??.html"), reverse=True)
        return {
            "workspace": str(place.root),
            "model": ModelRegistry(place).index().current,
            "has_finished": self._has_finished and not self.is_stale(),
            "imports": list(map(asdict, ReviewStore(place).additions()))[::-1],
            "corrections": [
                (
                    each.number,
                    titles.get(each.film or "", each.film),
                    described(each.correction, say, summaries.get(each.film)),
                )
                for each in reversed(Corrections.load(place).in_force)
            ],
            "watched": list(dict.fromkeys(watched)),
            "has_address": has_address(pipeline.settings.brief),
            "briefs": [path.stem for path in briefs[:_MOST_LISTED_BRIEFS]],
            "is_served": self._is_served(),
            "has_source": bool(pipeline.settings.brief.folder or pipeline.settings.crawl.films),
        }

    def _is_served(self) -> bool:
        try:
            with self.workspace.lock("serve"):
                return False
        except BusyError:
            return True

    def _sources(self) -> object:
        root = self.workspace.root
        names = ("reviews/[0-9]*", Corrections.file, "yingping.toml", "models/index.json")
        files = sorted(path for name in names for path in root.glob(name))
        return beijing_now().date(), [(path.name, path.stat().st_mtime_ns) for path in files]
