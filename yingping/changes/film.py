"""Judges a film's newest days, each platform against itself."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any, cast

import numpy as np

from yingping.changes import findings
from yingping.changes.daily import FEWEST_ON_A_DAY, Shift
from yingping.changes.news import ALERT_DAYS, Alert, Figures, FilmChanges, PlatformDay
from yingping.changes.timeline import Arrivals, Day, timelines_of
from yingping.changes.topics import Move, TopicsOfDay
from yingping.core.arrays import Flags, Integers
from yingping.core.sides import BAD, BLAME, GOOD
from yingping.opinions.aspects import OTHER
from yingping.summary.quotations import quotations
from yingping.summary.tables import FilmSummary

_QUOTATIONS = 2
_QUOTABLE_LENGTH = 40
_MOST_NEW_REPEATS = 3


def film_changes(
    summary: FilmSummary, arrivals: Arrivals, today: date, is_replay: bool = False
) -> FilmChanges:
    """A film is judged on its own newest days. A replay judges `today` alone."""
    written = summary.reviews.day
    days, sizes = np.unique(written[written <= np.datetime64(today)], return_counts=True)
    counts = dict(zip(days.tolist(), sizes.tolist(), strict=True))
    if not counts:
        return FilmChanges()
    main = today if is_replay else main_day(counts, today)
    first = today if is_replay else max(counts) - timedelta(days=ALERT_DAYS)
    judged = [day for day in counts if day >= first and counts[day] >= findings.FEWEST_CASES]
    platforms, alerts = [], []
    for platform, timeline in timelines_of(summary.reviews, arrivals).items():
        for day in {main, *judged}:
            own = _FilmDay(summary, platform, Day(timeline, np.datetime64(day)))
            if own.day.written:
                alerts += own.alerts() if day in judged else []
                platforms += [own.news()] if day == main else []
    # The same news on two platforms is one alert, with the figures of the larger.
    distinct = {alert.key: alert for alert in sorted(alerts, key=lambda own: len(own.reviews))}
    return FilmChanges(
        main,
        counts.get(main, 0),
        platforms,
        _new_repeats(summary, main)[:_MOST_NEW_REPEATS],
        sorted(distinct.values(), key=lambda own: (own.day, own.kind == "turn", own.key))[::-1],
    )


def main_day(counts: Mapping[date, int], today: date) -> date:
    """The newest day, unless it has hardly begun, as after a collection in the small hours."""
    newest = max(counts)
    before = newest - timedelta(days=1)
    is_unfinished = newest == today or counts[newest] < FEWEST_ON_A_DAY
    return before if is_unfinished and 2 * counts[newest] < counts.get(before, 0) else newest


def _new_repeats(summary: FilmSummary, day: date) -> list[int]:
    """A post becomes a pasted one with its third copy."""
    repeat, days = summary.reviews.repeat, summary.reviews.day
    met = np.unique(repeat[(days == np.datetime64(day)) & (repeat >= 0)]).tolist()
    return [at for at in met if np.sort(days[repeat == at])[2] == np.datetime64(day)]


class _FilmDay:
    """`day` has a row for each of the film's reviews, and dates only those of `platform`."""

    def __init__(self, summary: FilmSummary, platform: str, day: Day) -> None:
        self.day, self._summary, self._platform = day, summary, platform

    def alerts(self) -> list[Alert]:
        return [*self._turn(), *self._complaints(), *self._surge(), *self._copies()]

    def news(self) -> PlatformDay:
        day, balance = self.day, self._balance
        state: Any = "too_few"
        if balance:
            state = (
                "turn"
                if balance.is_new
                else "lasting"
                if balance.direction is not None
                else "steady"
            )
        return PlatformDay(
            self._platform,
            day.written,
            day.written - int(day.count(day.comparable)[0]),
            state,
            _shares(balance) if balance else None,
            list(map(_moved, self._topics.risen())),
            list(map(_moved, self._topics.turned())),
        )

    def _turn(self) -> Iterator[Alert]:
        if not ((balance := self._balance) and balance.is_new):
            return
        way = "better" if balance.direction == GOOD else "worse"
        rows = self._rows_of_day(self.day.timeline.grades[balance.basis] == balance.direction)
        # Reviews whose words say what their stars do are the ones that explain the turn.
        says_so = (self._summary.reviews.p_positive[rows] < 0.5) == (balance.direction == BAD)
        quoted = self._most_upvoted(rows[says_so] if says_so.any() else rows)
        yield self._alert("turn", {"direction": way} | _shares(balance), quoted, rows, way)

    def _complaints(self) -> Iterator[Alert]:
        for move in self._topics.complaints():
            topic, mentions = move.topic, self._summary.mentions.of_topic(move.topic.topic)
            mentions = mentions[np.isin(mentions.review, move.rows)]
            quoted = quotations(self._summary.reviews, mentions, BLAME, _QUOTATIONS)
            texts = [each["text"] for each in quoted] or self._most_upvoted(move.rows)
            # A theme is named by its commonest term, which may change. Its gloss does not.
            detail = topic.english or topic.name
            yield self._alert(
                "complaint", _figures(move.shift), texts, move.rows, detail, topic.topic
            )

    def _surge(self) -> Iterator[Alert]:
        if surge := findings.surge(self.day):
            rows = self._rows_of_day(self.day.distinct)
            yield self._alert("surge", vars(surge), self._most_upvoted(rows), rows)

    def _copies(self) -> Iterator[Alert]:
        if burst := findings.copies(self.day):
            figures = {"count": len(burst.rows), "total": self.day.written, "groups": burst.groups}
            groups = list(dict.fromkeys(self.day.timeline.repeat[burst.rows].tolist()))
            texts = [self._summary.film.repeats[group]["text"] for group in groups[:_QUOTATIONS]]
            yield self._alert("copies", figures, texts, burst.rows)

    @cached_property
    def _balance(self) -> findings.Balance | None:
        return findings.balance(self.day)

    @cached_property
    def _topics(self) -> TopicsOfDay:
        # On a small day no topic could be tested.
        found = self._summary.topics if self.day.written >= FEWEST_ON_A_DAY else []
        topics = [
            each for each in found if each.kind not in ("reason", "point") and each.name != OTHER
        ]
        # Of two topics that rest on the same reviews, the more particular one is told.
        topics.sort(key=lambda each: (each.kind == "aspect", each.kind == "theme"))
        return TopicsOfDay(self.day, topics, self._summary.mentions)

    def _alert(
        self, kind: Any, evidence: Figures, texts: list[str], rows: Integers, *more: Any
    ) -> Alert:
        film, day = self._summary.film.film, cast(date, self.day.date.item())
        return Alert(film, self._platform, kind, day, evidence, texts, rows.tolist(), *more)

    def _rows_of_day(self, flags: Flags) -> Integers:
        return np.flatnonzero(flags & self.day.comparable & (self.day.age == 0))

    def _most_upvoted(self, rows: Integers) -> list[str]:
        """Among equals, those of a quotable length come first."""
        reviews = self._summary.reviews[rows]
        off_length = np.array([abs(len(text) - _QUOTABLE_LENGTH) for text in reviews.text])
        order = np.lexsort((off_length, -reviews.votes))
        return list(dict.fromkeys(reviews.text[order]))[:_QUOTATIONS]


def _shares(balance: findings.Balance) -> Figures:
    return {"basis": balance.basis, "good": _figures(balance.good), "bad": _figures(balance.bad)}


def _moved(move: Move) -> Figures:
    return {"topic": move.topic.topic} | _figures(move.shift)


def _figures(shift: Shift) -> Figures:
    shares = {name: round(getattr(shift, name), 4) for name in ("share", "share_before")}
    counts = {name: value for name, value in vars(shift).items() if name != "p_higher"}
    return counts | shares | {"p_value": float(f"{shift.p_value:.2g}")}
