"""What one brief finds in a workspace: its films' changes, their alerts, and its notices."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

import numpy as np

from storage.briefs import Mark
from storage.reviews.snapshot import Snapshot
from tasks.outputs.scores import ScoredStore
from tasks.summary import choose_films, collection_of
from yingping.changes.brief import Arrivals, Days, FilmChanges
from yingping.changes.film import Alert
from yingping.changes.wording import BriefWording
from yingping.core.errors import YingpingError
from yingping.summary.film import film_summaries


class Contents:
    """With `as_of`, that day is judged, and there is no `previous` brief to compare with."""

    def __init__(
        self,
        store: ScoredStore,
        films: Sequence[str],
        now: datetime,
        as_of: date | None,
        previous: Mark | None,
        words: BriefWording,
    ) -> None:
        self._store, self._now, self._previous, self._words = store, now, previous, words
        self.notices: list[str] = []
        keys = list(films or dict.fromkeys(self._films_in_settings()))
        self.are_chosen = bool(films or store.settings.brief.films)
        collection = collection_of(store)
        collection = collection.until(str(as_of)) if as_of else collection
        for key in keys:
            if key not in collection.films:
                self.notices.append(words("no_reviews_of", film=collection.titles.get(key, key)))
        keys = [key for key in keys if key in collection.films]
        summaries = film_summaries(collection, keys) if keys or not self.are_chosen else []

        rows = np.concatenate([np.zeros(0, int), *(each.rows for each in summaries)])
        written = collection.reviews.time[rows]
        if as_of:
            self.days = Days([np.datetime64(as_of)], np.datetime64(as_of))
        else:
            last = np.datetime64(previous.day) if previous and previous.day else None
            self.days = Days.choose(written, np.datetime64(now.date()), last)
        arrivals = self._arrivals()
        self.films = [FilmChanges(each, arrivals, self.days, words) for each in summaries]
        self.notices += self._cautions(written, is_replay=bool(as_of))

    @cached_property
    def alerts(self) -> list[tuple[FilmChanges, Alert]]:
        """Without those on days gone by that the last brief has told."""
        told, main = self._previous.alerts if self._previous else [], str(self.days.main)
        found = ((film, alert) for film in self.films for alert in film.alerts)
        return [(f, alert) for f, alert in found if alert.day >= main or alert.key not in told]

    def mark(self) -> Mark:
        return Mark(
            time=self._now,
            last_review=last_review(self._store.snapshot),
            day=self.days.judged[-1].item() if self.days.judged else None,
            model=self._store.model,
            alerts=[alert.key for film in self.films for alert in film.alerts],
        )

    def _films_in_settings(self) -> Iterator[str]:
        # A film may be listed before its first review, and must not hold up the others' brief.
        for name in self._store.settings.brief.films:
            try:
                yield from choose_films(self._store, name)
            except YingpingError as error:
                self.notices.append(self._words("film_not_found", film=name, problem=error))

    def _cautions(self, written: np.ndarray, is_replay: bool) -> Iterator[str]:
        if not len(written):
            yield self._words("none_chosen" if self.are_chosen and not is_replay else "no_reviews")
        elif np.isnat(written).all():
            yield self._words("no_dates")
        elif self.days.judged and not is_replay:
            newest = date.fromisoformat(str(self.days.judged[-1]))
            if newest < self._now.date() - timedelta(days=1):
                yield self._words("stale", day=newest)
        if self._previous and self._previous.model != self._store.model:
            yield self._words("new_model", model=self._store.model, before=self._previous.model)

    def _arrivals(self) -> Arrivals:
        snapshot, previous = self._store.snapshot, self._previous
        collected = snapshot.collected.to_numpy(zero_copy_only=False)
        is_new = np.ones(len(collected), bool)
        if previous and previous.last_review:
            # By order of arrival, since a resumed crawl keeps the time at which it first began.
            place = snapshot.ids.index(previous.last_review).as_py()
            is_new = np.arange(len(collected)) > place
            if place < 0:
                is_new = collected >= np.datetime64(previous.time, "s")
        is_long = self._store.reviews["kind"].to_numpy() == "long"
        since = previous.time if previous else None
        return Arrivals(collected, is_long, snapshot.in_newest_first, is_new, since)


def last_review(snapshot: Snapshot) -> str | None:
    return snapshot.ids[-1].as_py() if len(snapshot.ids) else None
