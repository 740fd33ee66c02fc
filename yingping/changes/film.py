"""One film's day in words: its alerts, each with its evidence, and what else changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from yingping.changes import findings
from yingping.changes.daily import FEWEST_IN_A_BASELINE, FEWEST_ON_A_DAY, Shift
from yingping.changes.timeline import BAD, GOOD, Day, Timeline
from yingping.changes.topics import Move, TopicsOfDay
from yingping.changes.wording import BriefWording
from yingping.core.arrays import Integers
from yingping.opinions.aspects import OTHER
from yingping.summary.film import FilmSummary
from yingping.summary.topics import BLAME
from yingping.summary.wording import topic_name

_QUOTATIONS = 2
_LONGEST_QUOTATION = 80
_MOST_NEW_REPEATS = 3

Kind = Literal["turn", "surge", "complaint", "copies"]


@dataclass(frozen=True)
class Alert:
    film: str | None
    kind: Kind
    day: str
    message: str
    evidence: dict[str, object]
    """The figures in the message."""
    quotations: list[str]
    key: str
    """It stays the same as more of the day's reviews arrive, so that the alert is sent once."""
    topic: str | None = None


class FilmDay:
    """`timeline` has a row for each of the summary's `rows`."""

    def __init__(
        self, summary: FilmSummary, timeline: Timeline, date: np.datetime64, words: BriefWording
    ) -> None:
        self.summary, self.day, self._words = summary, Day(timeline, date), words
        self._reviews = summary.collection.reviews
        self.balance = findings.balance(self.day)

    def alerts(self) -> list[Alert]:
        if not self.day.written:
            return []
        return [*self._turn(), *self._complaints(), *self._surge(), *self._copies()]

    def sentences(self) -> Iterator[str]:
        words, day = self._words, self.day
        yield words("written", day=day.date, count=day.written)
        if not day.written:
            return
        if not (balance := self.balance):
            yield words("too_few", day=FEWEST_ON_A_DAY, before=FEWEST_IN_A_BASELINE)
        elif not balance.is_new:
            yield words("lasting" if balance.direction else "steady", shares=self._shares(balance))
        if left_out := day.written - int(day.count(day.comparable)[0]):
            yield words("left_out", count=left_out)
        for key, moves in (("risen", self._topics.risen()), ("turned", self._topics.turned())):
            if moves:
                yield words(key, topics=words("comma").join(map(self._moved, moves)))
        # A post becomes a pasted one with its third copy.
        third_copies = (self._reviews.time[each.rows[2]] for each in self.summary.repeats)
        is_new = [time.astype("datetime64[D]") == day.date for time in third_copies]
        for at in np.flatnonzero(is_new)[:_MOST_NEW_REPEATS]:
            repeat = self.summary.repeats[at]
            yield words("new_repeat", copies=repeat.copies, text=_shortened(repeat.text))

    def _turn(self) -> Iterator[Alert]:
        if not ((balance := self.balance) and balance.is_new):
            return
        way = "better" if balance.direction == GOOD else "worse"
        sides = self.day.timeline.sides[balance.basis]
        rows = self._rows_of_day(sides == balance.direction)
        # Reviews whose words say what their stars do are the ones that explain the turn.
        says_so = (self._reviews.p_positive[rows] < 0.5) == (balance.direction == BAD)
        yield self._alert(
            "turn",
            self._words(way, day=self.day.date, shares=self._shares(balance)),
            {"direction": way, "basis": balance.basis}
            | {"good": _figures(balance.good), "bad": _figures(balance.bad)},
            self._most_upvoted(rows[says_so] if says_so.any() else rows),
        )

    def _complaints(self) -> Iterator[Alert]:
        for move in self._topics.complaints():
            topic, figures = move.topic, _figures(move.shift)
            message = self._words(
                "complaint",
                day=self.day.date,
                topic=topic_name(topic, self._words.language),
                before=self._words.baseline(move.shift),
                **figures,
            )
            mentions = topic.mentions[np.isin(topic.mentions.review, move.rows)]
            quoted = self.summary.quotations(replace(topic, mentions=mentions), BLAME, _QUOTATIONS)
            texts = [each.text for each in quoted] or self._most_upvoted(move.rows)
            alert = self._alert("complaint", message, figures, texts)
            # A theme is named by its commonest term, which may change. Its gloss does not.
            yield replace(alert, key=f"{alert.key}|{topic.english or topic.name}", topic=topic.name)

    def _surge(self) -> Iterator[Alert]:
        if surge := findings.surge(self.day):
            message = self._words("surge", day=self.day.date, **vars(surge))
            quoted = self._most_upvoted(self._rows_of_day(self.day.voices))
            yield self._alert("surge", message, dict(vars(surge)), quoted)

    def _copies(self) -> Iterator[Alert]:
        if burst := findings.copies(self.day):
            figures = {"count": len(burst.rows), "total": self.day.written, "groups": burst.groups}
            key = "copies_one" if burst.groups == 1 else "copies_many"
            groups = list(dict.fromkeys(self.day.timeline.group[burst.rows].tolist()))
            texts = [self.summary.repeats[group].text for group in groups[:_QUOTATIONS]]
            message = self._words(key, day=self.day.date, **figures)
            yield self._alert("copies", message, dict(figures), texts)

    @cached_property
    def _topics(self) -> TopicsOfDay:
        film, topics = self.summary, []
        # Finding themes is the slow part, and on a small day none could be tested.
        if self.day.written >= FEWEST_ON_A_DAY:
            aspects = [each for each in film.aspects if each.name != OTHER]
            topics = [*film.people, *film.all_themes, *aspects]
        return TopicsOfDay(self.day, film.rows, topics)

    def _alert(
        self, kind: Kind, message: str, evidence: dict[str, object], texts: list[str]
    ) -> Alert:
        film, day, quotations = self.summary.key, str(self.day.date), list(map(_shortened, texts))
        return Alert(film, kind, day, message, evidence, quotations, f"{film or ''}|{day}|{kind}")

    def _shares(self, balance: findings.Balance) -> str:
        good, bad = balance.good, balance.bad
        return self._words(
            "shares",
            basis=self._words(f"basis_{balance.basis}"),
            before=self._words.baseline(good),
            total=good.total,
            total_before=good.total_before,
            good=good.share,
            bad=bad.share,
            good_before=good.share_before,
            bad_before=bad.share_before,
        )

    def _moved(self, move: Move) -> str:
        name = topic_name(move.topic, self._words.language)
        return self._words("moved", topic=name, **_figures(move.shift))

    def _rows_of_day(self, flags: np.ndarray) -> Integers:
        rows: Integers = self.summary.rows[flags & self.day.comparable & (self.day.age == 0)]
        return rows

    def _most_upvoted(self, rows: Integers) -> list[str]:
        """Among equals, those of a quotable length."""
        texts = self._reviews.text[rows]
        misfit = np.array([abs(len(text) - _LONGEST_QUOTATION // 2) for text in texts])
        order = np.lexsort((misfit, -self._reviews.votes[rows]))
        return list(dict.fromkeys(texts[order]))[:_QUOTATIONS]


def _figures(shift: Shift) -> dict[str, object]:
    shares = {name: round(getattr(shift, name), 4) for name in ("share", "share_before")}
    counts = {name: value for name, value in vars(shift).items() if name != "p_higher"}
    return counts | shares | {"p_value": float(f"{shift.p_value:.2g}")}


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_QUOTATION else f"{line[: _LONGEST_QUOTATION - 1]}…"
