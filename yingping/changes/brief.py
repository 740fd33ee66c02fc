"""The days that a brief judges, and what it finds in each film."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from yingping.changes.daily import FEWEST_ON_A_DAY, WEEK
from yingping.changes.film import Alert, FilmDay
from yingping.changes.timeline import (
    BAD,
    CHOSEN_BY_RATING,
    GOOD,
    MIDDLING,
    UNKNOWN,
    Timeline,
    Times,
)
from yingping.changes.wording import BriefWording
from yingping.core.arrays import Flags
from yingping.summary.film import FilmSummary


@dataclass(frozen=True)
class Arrivals:
    """How each review came, row for row with the summaries' reviews."""

    collected: Times
    is_long: Flags
    is_from_newest: Flags
    """It was seen in a listing of the newest comments, and not only of the popular ones."""
    is_new: Flags
    since: datetime | None = None
    """When the last brief was written. Without one, `is_new` means nothing."""


@dataclass(frozen=True)
class Days:
    judged: list[np.datetime64]
    main: np.datetime64
    """The one whose changes are told."""

    @classmethod
    def choose(cls, written: Times, today: np.datetime64, last: np.datetime64 | None) -> "Days":
        """Up to the newest review's, from the `last` that a brief judged and at most a week."""
        written = written.astype("datetime64[D]")
        if not (written <= today).any():
            return cls([], today)
        newest = written[written <= today].max()
        count, count_before = (int(np.sum(written == newest - age)) for age in (0, 1))
        # A collection in the small hours ends in a day that has hardly begun.
        has_just_begun = (newest == today or count < FEWEST_ON_A_DAY) and 2 * count < count_before
        main = newest - 1 if has_just_begun else newest
        first = main if last is None else min(main, max(last, newest - (WEEK - 1)))
        if newest == today:
            first = min(first, today - 1)
        return cls(list(np.arange(first, newest + 1)), main)


class FilmChanges:
    def __init__(
        self, summary: FilmSummary, arrivals: Arrivals, days: Days, words: BriefWording
    ) -> None:
        self.summary, self._arrivals, self._words = summary, arrivals, words
        self.name = summary.title or words("unnamed")
        self._timeline = timeline = timeline_of(summary, arrivals)
        self.main = FilmDay(summary, timeline, days.main, words)
        self.alerts: list[Alert] = []
        for date in reversed(days.judged):
            day = self.main if date == days.main else FilmDay(summary, timeline, date, words)
            self.alerts += day.alerts()

    @cached_property
    def sentences(self) -> list[str]:
        is_undated = np.isnat(self._timeline.written)
        sentences = [] if is_undated.all() else list(self.main.sentences())
        if sentences and not self.main.day.written:
            sentences.append(
                self._words("newest_day", day=self._timeline.written[~is_undated].max())
            )
        if (since := self._arrivals.since) and (counts := self._collected):
            sentences.append(self._words("collected", time=f"{since:%Y-%m-%d %H:%M}", **counts))
        if is_undated.any():
            sentences.append(self._words("undated", count=int(is_undated.sum())))
        return sentences

    @property
    def has_news(self) -> bool:
        return bool(self.main.day.written or (self._collected and self._collected["count"]))

    def as_record(self) -> dict[str, Any]:
        counts = self._collected
        return {
            "film": self.summary.key,
            "title": self.summary.title,
            "reviews": len(self.summary.rows),
            "written": self.main.day.written,
            "collected_since": counts and counts["count"],
            "written_since": counts and counts["since"],
            "has_news": self.has_news,
            "changes": self.sentences,
        }

    @cached_property
    def _collected(self) -> dict[str, int] | None:
        if self._arrivals.since is None:
            return None
        rows = self.summary.rows[self._arrivals.is_new[self.summary.rows]]
        times = self.summary.collection.reviews.time[rows]
        since = np.datetime64(self._arrivals.since)
        # Many files give the day alone, which may be the last brief's own.
        is_since = (times > since) | (times == since.astype("datetime64[D]"))
        return {"count": len(rows), "since": int(is_since.sum()), "earlier": int((~is_since).sum())}


def timeline_of(summary: FilmSummary, arrivals: Arrivals) -> Timeline:
    reviews, rows = summary.collection.reviews, summary.rows
    stars, labels = reviews.stars[rows], reviews.label[rows]
    by_words = np.array([GOOD, MIDDLING, BAD])[summary.grades_by_words(rows)]
    # People who give no stars often have not seen the film, so they are compared with their like.
    # And a model reads what it trained on better, which would set old days apart from new.
    by_words[~np.isnan(stars) | reviews.trained_on[rows]] = UNKNOWN
    is_by_rating = np.logical_or.reduce([reviews.listing[rows] == name for name in "hml"])
    listing = np.select([arrivals.is_long[rows], arrivals.is_from_newest[rows]], [2, 1], 0)
    return Timeline(
        written=reviews.time[rows].astype("datetime64[D]"),
        collected=arrivals.collected[rows],
        listing=np.where(is_by_rating, CHOSEN_BY_RATING, listing),
        sides={
            "stars": np.select([stars > 3, stars == 3, stars < 3], [GOOD, MIDDLING, BAD], UNKNOWN),
            "labels": np.select([labels == 1, labels == 0], [GOOD, BAD], UNKNOWN),
            "words": by_words,
        },
        repeats=[np.searchsorted(rows, each.rows) for each in summary.repeats],
    )


def overview(films: Sequence[FilmChanges], days: Days, words: BriefWording) -> list[list[str]]:
    """A row for each film that has reviews of the main day, under a header."""
    rows = []
    for film in films:
        balance, shares = film.main.balance, ["–"] * 4
        if balance:
            good, bad = balance.good, balance.bad
            values = (good.share, good.share_before, bad.share, bad.share_before)
            shares = [f"{value:.0%}" for value in values]
        if written := film.main.day.written:
            rows.append([film.name, f"{written:,}", *shares])
    columns = ("film", "on_day", "good_on_day", "good_before", "bad_on_day", "bad_before")
    return [[words(f"column_{name}", day=days.main) for name in columns], *rows] if rows else []
