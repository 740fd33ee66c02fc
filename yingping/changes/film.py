"""Judges a film's newest days, each platform against itself."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any, cast

import numpy as np

from yingping.changes import findings
from yingping.changes.daily import FEWEST_ON_A_DAY, WEEK, Shift
from yingping.changes.news import ALERT_DAYS, Alert, Figures, FilmChanges, PlatformDay, Reason
from yingping.changes.reasons import ReasonFinder
from yingping.changes.timeline import Arrivals, timelines_of
from yingping.changes.topics import Move, TopicsOfDay
from yingping.changes.trend import find_trend
from yingping.core.arrays import Integers
from yingping.core.sides import BAD, BLAME, GOOD, PRAISE, SIDES, UNKNOWN
from yingping.opinions.aspects import OTHER
from yingping.summary.quotations import quotations
from yingping.summary.tables import FilmSummary
from yingping.topics.wordings import swears

_QUOTATIONS = 2
_QUOTABLE_LENGTH = 40
_PAST_DAYS_TRIED, _GROWTH_AT_RELEASE = 5, 3
_POINTS_A_SIDE, _FEWEST_REVIEWS = 3, 3
_DIRECTIONS: dict[int | None, str] = {GOOD: "better", BAD: "worse"}


def film_changes(
    summary: FilmSummary,
    arrivals: Arrivals,
    today: date,
    is_replay: bool = False,
    cached_reasons: Mapping[str, list[Reason]] | None = None,
) -> FilmChanges:
    """Find the changes and alerts of a film's newest days. A replay judges only `today`.

    `cached_reasons` has the `reasons` of an earlier run.
    """
    written = summary.reviews.day
    days, sizes = np.unique(written[written <= np.datetime64(today)], return_counts=True)
    counts = dict(zip(days.tolist(), sizes.tolist(), strict=True))
    if not counts:
        return FilmChanges()
    main = today if is_replay else main_day(counts, today)
    first = today if is_replay else max(counts) - timedelta(days=ALERT_DAYS)
    judged = [day for day in counts if day >= first and counts[day] >= findings.FEWEST_CASES]
    platforms, alerts, past = [], [], []
    finder = ReasonFinder(summary.reviews, cached_reasons or {})
    for platform, timeline in timelines_of(summary.reviews, arrivals).items():
        course = findings.Course(timeline)
        for day in {main, *judged}:
            own = _FilmDay(summary, platform, course, np.datetime64(day), finder)
            if own.day.written:
                alerts += own.alerts() if day in judged else []
                platforms += [own.news()] if day == main else []
        worst = timeline.worst_days()
        tried = worst[worst < np.datetime64(first)][:_PAST_DAYS_TRIED]
        for fall in [day for day in tried if course.turn(day) == BAD][:1]:
            past.append(next(_FilmDay(summary, platform, course, fall, finder).turn_and_slide()))
    # The same news on two platforms is one alert, with the figures of the larger.
    distinct = {alert.key: alert for alert in sorted(alerts, key=lambda own: len(own.reviews))}
    return FilmChanges(
        main,
        counts.get(main, 0),
        platforms,
        sorted(distinct.values(), key=lambda own: (own.day, own.severity, own.key))[::-1],
        max(past, key=lambda own: len(own.reviews), default=None),
        finder.found,
        {part["platform"]: find_trend(summary, part, main) for part in summary.film.parts},
    )


def main_day(counts: Mapping[date, int], today: date) -> date:
    """Choose the day to report: the newest, or the day before if the newest has hardly begun."""
    newest = max(counts)
    before = newest - timedelta(days=1)
    is_unfinished = newest == today or counts[newest] < FEWEST_ON_A_DAY
    return before if is_unfinished and 2 * counts[newest] < counts.get(before, 0) else newest


class _FilmDay:
    """One platform's day of a film, from which its alerts and its news are built."""

    def __init__(
        self,
        summary: FilmSummary,
        platform: str,
        course: findings.Course,
        day: np.datetime64,
        finder: ReasonFinder,
    ) -> None:
        self.day, self._summary, self._platform = course.day(day), summary, platform
        self._course, self._finder, self._balance = course, finder, findings.balance(self.day)

    def alerts(self) -> list[Alert]:
        moves = list(self.turn_and_slide())
        complaints = _deduplicated(list(self._complaints()), moves)
        return [*moves, *complaints, *self._surge(), *self._copies()]

    def news(self) -> PlatformDay:
        day, balance, slide = self.day, self._balance, findings.slide(self.day)
        is_release = self._is_release()
        # A few previews make a baseline, but the day of the release is still an opening.
        if is_release and balance and not balance.is_new:
            balance = None
        shares = self._shares(balance) if balance else self._opening()
        state: Any = "opening" if shares else "too_few"
        if balance:
            ongoing = "steady" if balance.direction is None else "lasting"
            state = "turn" if balance.is_new else ongoing
            # One sharp day moves its whole week's share, but that is not a slide.
            if slide and balance.is_new and slide.direction == balance.direction:
                slide = None
        listed = {}
        if state != "opening":
            topics = {"risen": self._topics.risen(), "turned": self._topics.turned()}
            listed = {name: list(map(_moved, moves)) for name, moves in topics.items()}
        if state == "opening" or (is_release and shares):
            rows = np.flatnonzero(day.age == 0)
            listed |= {f"opening_{SIDES[s]}": self._points(s, rows) for s in (PRAISE, BLAME)}
        left_out = day.written - int(day.count(day.comparable)[0])
        week = self._shares(slide, WEEK) if slide else None
        return PlatformDay(self._platform, day.written, left_out, state, shares, week, listed)

    def _is_release(self) -> bool:
        """Say whether the day outnumbers all days before it, and dwarfs each recent one."""
        day = self.day
        earlier, busiest = np.sum(day.timeline.written < day.date), day.count(day.age > 0).max()
        return bool(day.written > max(earlier, _GROWTH_AT_RELEASE * busiest))

    def _opening(self) -> Figures | None:
        """Give the shares of the day alone, if it has enough reviews."""
        for basis in self.day.timeline.grades:
            rows = self._graded(basis, 1)
            if (total := len(rows["total"])) >= FEWEST_ON_A_DAY:
                shares = {grade: {"share": len(rows[grade]) / total} for grade in ("good", "bad")}
                return {"basis": basis, "rows": rows, **shares}
        return None

    def _points(self, side: int, rows: Integers) -> list[Figures]:
        """Find the points that most of these reviews make."""
        mentions, points = self._summary.mentions, self._summary.points(SIDES[side])
        own = mentions[np.isin(mentions.review, rows)]
        made = {each.topic: own.of_topic(each.topic).review.tolist() for each in points}
        most = sorted(made, key=lambda topic: -len(made[topic]))[:_POINTS_A_SIDE]
        return [{"topic": at, "rows": made[at]} for at in most if len(made[at]) >= _FEWEST_REVIEWS]

    def _shares(self, balance: findings.Balance, days: int = 1) -> Figures:
        return {
            "direction": _DIRECTIONS.get(balance.direction),
            "basis": balance.basis,
            "good": _figures(balance.good),
            "bad": _figures(balance.bad),
            "rows": self._graded(balance.basis, days),
        }

    def _graded(self, basis: str, days: int) -> dict[str, list[int]]:
        grades = self.day.timeline.grades[basis]
        flags = {"total": grades != UNKNOWN, "good": grades == GOOD, "bad": grades == BAD}
        return {
            name: self.day.rows(range(days), own & self.day.comparable).tolist()
            for name, own in flags.items()
        }

    def turn_and_slide(self) -> Iterator[Alert]:
        slide = self._course.new_slide(self.day.date)
        for kind, balance, days in (("turn", self._balance, 1), ("slide", slide, WEEK)):
            if not (balance and balance.is_new):
                continue
            figures, is_worse = self._shares(balance, days), balance.direction == BAD
            rows = np.array(figures["rows"]["bad" if is_worse else "good"], int)
            # The reviews whose words agree with their stars explain the move best.
            says_so = (self._summary.reviews.p_positive[rows] < 0.5) == is_worse
            quoted = self._most_upvoted(rows[says_so] if says_so.any() else rows)
            # Three stars mostly come with a complaint, so they explain a fall but no rise.
            grades = self.day.timeline.grades[balance.basis]
            moved = grades != GOOD if is_worse else grades == GOOD
            reasons = self._reasons(np.flatnonzero(moved), balance.good.days_before, days)
            points = self._points(BLAME if is_worse else PRAISE, rows)
            more = {"detail": figures["direction"], "points": points}
            yield self._alert(kind, figures, quoted, rows, reasons, **more)

    def _complaints(self) -> Iterator[Alert]:
        for move in self._topics.complaints():
            topic, mentions = move.topic, self._summary.mentions.of_topic(move.topic.topic)
            # Many who tell of an event take no side in so many words.
            telling = mentions.review[mentions.side != PRAISE]
            mentions = mentions[np.isin(mentions.review, move.rows)]
            quoted = quotations(self._summary.reviews, mentions, BLAME, _QUOTATIONS)
            texts = [each["text"] for each in quoted] or self._most_upvoted(move.rows)
            counts = move.shift.total, move.shift.count_before, move.shift.total_before
            reasons = self._reasons(telling, move.shift.days_before) or [
                Reason(texts[0], texts[-1], [], move.rows.tolist(), *counts)
            ]
            # A theme is named by its commonest term, which may change. Its gloss does not.
            more = {"detail": topic.english or topic.name, "topic": topic.topic}
            yield self._alert("complaint", _figures(move.shift), texts, move.rows, reasons, **more)

    def _surge(self) -> Iterator[Alert]:
        if surge := findings.surge(self.day):
            rows = self.day.rows(range(1), self.day.distinct)
            reasons = self._reasons(rows, WEEK)
            yield self._alert("surge", surge, self._most_upvoted(rows), rows, reasons)

    def _copies(self) -> Iterator[Alert]:
        if groups := findings.copies(self.day):
            day, repeat, reasons = self.day, self.day.timeline.repeat, []
            burst = day.rows(range(1), np.isin(repeat, groups))
            figures = {"count": len(burst), "total": day.written, "groups": len(groups)}
            for group in groups[:_QUOTATIONS]:
                text, is_copy = self._summary.film.repeats[group]["text"], repeat == group
                rows, before = day.rows(range(1), is_copy).tolist(), is_copy[day.age > 0]
                counts = day.written, int(before.sum()), len(before)
                reasons.append(Reason(text, text, [], rows, *counts))
            yield self._alert("copies", figures, [r.text for r in reasons], burst, reasons)

    def _reasons(self, alerted: Integers, days_before: int, days: int = 1) -> list[Reason]:
        """Find what sets the last `days` apart from the `days_before` that precede them."""
        spans = range(days), range(days, days + days_before)
        now, before = (self.day.rows(ages, self.day.comparable) for ages in spans)
        return self._finder(now, before, alerted)

    @cached_property
    def _topics(self) -> TopicsOfDay:
        # On a small day no topic could be tested.
        found = self._summary.topics if self.day.written >= FEWEST_ON_A_DAY else []
        topics = [
            each for each in found if each.kind not in ("reason", "point") and each.name != OTHER
        ]
        # Of two topics that rest on the same reviews, the more specific one is reported.
        topics.sort(key=lambda each: (each.kind == "aspect", each.kind == "theme"))
        return TopicsOfDay(self.day, topics, self._summary.mentions)

    def _alert(
        self, kind: Any, figures: Figures, texts: list[str], rows: Integers, why: Any, **more: Any
    ) -> Alert:
        where = self._summary.film.film, self._platform, kind, cast(date, self.day.date.item())
        return Alert(*where, figures, texts, rows.tolist(), reasons=why, **more)

    def _most_upvoted(self, rows: Integers) -> list[str]:
        """Choose the most upvoted texts, with swearing last and ties broken by quotable length."""
        reviews = self._summary.reviews[rows]
        off_length = np.array([abs(len(text) - _QUOTABLE_LENGTH) for text in reviews.text])
        is_rude = np.array([swears(text) for text in reviews.text])
        order = np.lexsort((off_length, -reviews.votes, is_rude))
        return list(dict.fromkeys(reviews.text[order]))[:_QUOTATIONS]


def _deduplicated(complaints: list[Alert], moves: list[Alert]) -> list[Alert]:
    """Keep only the largest of the complaints that a turn or slide already explains."""
    told = {row for move in moves for reason in move.reasons for row in reason.rows}
    explained = [own for own in complaints if 2 * len(told & {*own.reviews}) > len(own.reviews)]
    largest = max(explained, key=lambda own: len(own.reviews), default=None)
    return [own for own in complaints if own is largest or own not in explained]


def _moved(move: Move) -> Figures:
    return {"topic": move.topic.topic, "rows": move.rows.tolist()} | _figures(move.shift)


def _figures(shift: Shift) -> Figures:
    shares = {name: round(getattr(shift, name), 4) for name in ("share", "share_before")}
    counts = {name: value for name, value in vars(shift).items() if name != "p_higher"}
    return counts | shares | {"p_value": float(f"{shift.p_value:.2g}")}
