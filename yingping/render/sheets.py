"""The workbook as plain tables. Each has one row for a fact, so that it can be pivoted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from yingping.core.arrays import Integers
from yingping.core.sides import SHARED_GRADES, SIDES
from yingping.render.news import FilmNews
from yingping.render.wording import Wording, shortened
from yingping.summary.shares import as_rows
from yingping.summary.tables import FilmSummary, Kind, Platform

_MOST_OPINIONS = 200_000
_LONGEST_OPINION = 200
_MOST_CHARTED_FILMS = 12
_MOST_CHARTED_DAYS = 60
_GRADE_COLOURS = ("#2a7f62", "#b8b8b8", "#c8553d")

Row = list[Any]


@dataclass(frozen=True)
class Chart:
    """Stacked bars, a series for each of `columns`."""

    title: str
    kind: Literal["bar", "column"]
    rows: range
    labels: int
    """The column that names the bars."""
    columns: Sequence[int]
    colours: Sequence[str] = _GRADE_COLOURS


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    rows: list[Row]
    shares: Sequence[int] = ()
    """The columns that hold fractions."""
    charts: list[Chart] = field(default_factory=list)


class Sheets:
    def __init__(self, films: Sequence[FilmNews], say: Wording) -> None:
        self._films, self._say = films, say

    def __iter__(self) -> Iterator[Sheet]:
        yield from (self._overview(), self._alerts(), self._days(), self._points())
        yield from (self._topics("aspect"), self._topics("theme"), self._topics("person"))
        yield from (self._opinions(), self._quotations())

    def _sheet(self, name: str, columns: str, rows: list[Row]) -> Sheet:
        say = self._say
        header = [
            say.phrases.get(f"column_{key}") or say(key) for key in ["film", *columns.split()]
        ]
        return Sheet(say.phrases.get(f"sheet_{name}") or say(name), header, rows)

    def _overview(self) -> Sheet:
        say, sheet = self._say, self._sheet("films", "film_id reviews rated mean_stars", [])
        for basis in ("column_by_stars", "column_by_words"):
            for share in (say(basis, share=say(grade)) for grade in SHARED_GRADES):
                ends = (say(end, share=share) for end in ("column_low", "column_high"))
                sheet.header.extend([share, *ends])
        sheet.header.append(say("platform"))
        for film in self._films:
            own = film.summary.film
            counts: Row = [own.reviews, own.rated]
            sheet.rows.append([film.title, own.film, *counts, *_figures(own.overall), None])
            for each in own.platforms if len(own.platforms) > 1 else ():
                counts = [each["reviews"], each["by_stars"] and each["by_stars"]["reviews"]]
                name = say.platform(each["platform"])
                sheet.rows.append(
                    [f"{film.title} · {name}", own.film, *counts, *_figures(each), name]
                )
        charted = sheet.rows[:_MOST_CHARTED_FILMS]
        first = 5 if any(row[5] is not None for row in charted) else 14
        chart = Chart(
            say("chart_shares"), "bar", range(len(charted)), 0, range(first, first + 9, 3)
        )
        return replace(sheet, shares=range(5, 23), charts=[chart])

    def _alerts(self) -> Sheet:
        rows = [
            [film.title, alert.day, self._say(f"kind_{alert.kind}"), film.message(alert)]
            for film in self._films
            for alert in film.changes.alerts
        ]
        return self._sheet("alerts", "day kind message", rows)

    def _days(self) -> Sheet:
        """This sheet holds counts, since they can be summed over any period, unlike shares."""
        say, sheet = self._say, self._sheet("days", "day reviews copies", [])
        for basis in ("column_by_stars", "column_as_read"):
            sheet.header.extend(say(basis, share=say(grade)) for grade in SHARED_GRADES)
        sheet.header.append(say("platform"))
        for film in self._films:
            start, platforms = len(sheet.rows), film.summary.film.platforms
            for day in film.summary.periods:
                if day.unit == "day" and (day.platform or len(platforms) == 1):
                    counts = day.reviews + day.copies, day.copies, *day.ratings, *day.verdicts
                    platform = say.platform(day.platform or platforms[0]["platform"])
                    sheet.rows.append([film.title, day.first, *counts, platform])
            columns = range(4, 7) if film.summary.film.basis == "stars" else range(7, 10)
            rows = range(start, len(sheet.rows))[-_MOST_CHARTED_DAYS:]
            if len(rows) > 1 and len(platforms) == 1 and len(sheet.charts) < _MOST_CHARTED_FILMS:
                title = say("chart_days", film=film.title)
                sheet.charts.append(Chart(title, "column", rows, 1, columns))
        return sheet

    def _points(self) -> Sheet:
        rows = [
            [film.title, each.name, self._say(side), each.reviews, each.stars_gap]
            for film in self._films
            for side in ("praise", "blame")
            for each in film.summary.points(side)
        ]
        return self._sheet("points", "point side reviews stars_gap", rows)

    def _topics(self, kind: Kind) -> Sheet:
        name = "people" if kind == "person" else f"{kind}s"
        sheet = self._sheet(name, "name reviews praise blame terms", [])
        for film in self._films:
            start = len(sheet.rows)
            for each in film.summary.shown(kind):
                counts = each.reviews, each.praise, each.blame
                sheet.rows.append(
                    [film.title, self._say.topic(each), *counts, "、".join(each.terms)]
                )
            rows = range(start, len(sheet.rows))
            if kind == "aspect" and rows and len(sheet.charts) < _MOST_CHARTED_FILMS:
                title = self._say("chart_aspects", film=film.title)
                sheet.charts.append(Chart(title, "bar", rows, 1, (3, 4), _GRADE_COLOURS[::2]))
        return sheet

    def _opinions(self) -> Sheet:
        """List the mentions behind the aspects' counts. Over the limit, the newest are kept."""
        aspects = [film.summary.shown("aspect") for film in self._films]
        total, rows = sum(each.praise + each.blame for own in aspects for each in own), []
        for film, own in zip(self._films, aspects, strict=True):
            names = {each.topic: self._say.topic(each) for each in own}
            reviews = film.summary.reviews
            found = film.summary.mentions[np.isin(film.summary.mentions.topic, list(names))]
            newest = np.argsort(reviews.time[found.review].astype(np.int64), kind="stable")[::-1]
            found = found[np.sort(newest[: len(found) * _MOST_OPINIONS // max(total, 1)])]
            numbers = (found.topic, found.side, found.review, found.start, found.end)
            for (topic, side, review, start, end), confidence, facts in zip(
                np.column_stack(numbers).tolist(),
                found.confidence.tolist(),
                _facts(film.summary, found.review),
                strict=True,
            ):
                written = shortened(reviews.text[review][start:end], _LONGEST_OPINION)
                said = names[topic], self._say(SIDES[side]), written, round(confidence, 2)
                rows.append([film.title, *said, *facts])
        name = "opinions" if total <= _MOST_OPINIONS else "newest_opinions"
        return self._sheet(name, "aspect side opinion confidence day stars votes review", rows)

    def _quotations(self) -> Sheet:
        say, rows = self._say, []
        for film in self._films:
            quoted = [
                (topic, each)
                for topic in film.summary.topics
                for side in ("praise", "blame")
                for each in topic.quoted(side)[:2]
            ]
            facts = _facts(film.summary, np.array([each["review"] for _, each in quoted], int))
            for (topic, each), own in zip(quoted, facts, strict=True):
                names = say(f"kind_{topic.kind}"), say.topic(topic), say(each["side"])
                rows.append([film.title, *names, each["text"], *own])
        return self._sheet("quotations", "kind name side quotation day stars votes review", rows)


def _figures(own: Platform) -> Iterator[float | None]:
    """The mean stars, and then each share with its interval."""
    yield own["mean_stars"]
    for shares in (own["by_stars"], own["by_words"]):
        yield from (n for row in as_rows(shares) for n in row) if shares else [None] * 9


def _facts(summary: FilmSummary, rows: Integers) -> Iterator[tuple[Any, ...]]:
    """Each review's day, stars, votes and id."""
    own = summary.reviews[rows]
    stars = [None if np.isnan(each) else each for each in own.stars.tolist()]
    return zip(own.day.tolist(), stars, own.votes.tolist(), own.id, strict=True)
