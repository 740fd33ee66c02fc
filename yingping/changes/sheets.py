"""The brief's workbook as plain tables. Each has one row for a fact, so that it can be pivoted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from yingping.changes.brief import FilmChanges
from yingping.changes.wording import BriefWording
from yingping.opinions.records import as_written
from yingping.opinions.stars import is_credible
from yingping.render.reviews_page import MOST_WITH_THEMES
from yingping.summary.film import FilmSummary
from yingping.summary.reviews import Opinions
from yingping.summary.shares import GRADES, Shares
from yingping.summary.topics import BLAME, PRAISE, Topic
from yingping.summary.wording import aspect_name, topic_name

MOST_OPINIONS = 200_000
_LONGEST_OPINION = 200
_MOST_CHARTED_FILMS = 12
_MOST_CHARTED_DAYS = 60
_SIDES = {PRAISE: "column_praise", BLAME: "column_blame"}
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
    def __init__(self, films: Sequence[FilmChanges], words: BriefWording) -> None:
        self._films, self._themed, self._words = films, films[:MOST_WITH_THEMES], words
        self._found = [_credible_opinions(film.summary) for film in films]
        self.opinions = sum(len(found.confidence) for found in self._found)
        """Their number, of which at most `MOST_OPINIONS` have a row."""

    def __iter__(self) -> Iterator[Sheet]:
        yield from (self._overview(), self._alerts(), self._days(), self._aspects())
        yield from (self._topics("themes"), self._topics("people"))
        yield from (self._opinions(), self._quotations())

    def _sheet(self, name: str, columns: str, rows: list[Row]) -> Sheet:
        header = [self._words(f"column_{column}") for column in ["film", *columns.split()]]
        return Sheet(self._words(f"sheet_{name}"), header, rows)

    def _overview(self) -> Sheet:
        words = self._words
        sheet = self._sheet("films", "film_id reviews rated stars", [])
        for basis in ("column_by_stars", "column_by_words"):
            for grade in GRADES:
                share = words(basis, share=words(f"column_{grade}"))
                ends = (words(end, share=share) for end in ("column_low", "column_high"))
                sheet.header.extend([share, *ends])
        for film in self._films:
            own = film.summary
            rated, stars = own.by_stars.reviews if own.by_stars else 0, own.mean_stars
            shares = [*_with_intervals(own.by_stars), *_with_intervals(own.by_words)]
            sheet.rows.append([film.name, own.key, len(own.rows), rated, stars, *shares])
        charted = self._films[:_MOST_CHARTED_FILMS]
        first = 5 if all(film.summary.by_stars for film in charted) else 14
        columns = range(first, first + 9, 3)
        chart = Chart(words("chart_shares"), "bar", range(len(charted)), 0, columns)
        return Sheet(sheet.name, sheet.header, sheet.rows, range(5, 23), [chart])

    def _alerts(self) -> Sheet:
        rows = [
            [film.name, np.datetime64(a.day).item(), self._words(f"kind_{a.kind}"), a.message]
            for film in self._films
            for a in film.alerts
        ]
        return self._sheet("alerts", "day kind message", rows)

    def _days(self) -> Sheet:
        """Counts, since these can be summed over any period, and shares cannot."""
        sheet = self._sheet("days", "day reviews copies", [])
        for basis in ("column_by_stars", "column_as_read"):
            sheet.header.extend(
                self._words(basis, share=self._words(f"column_{g}")) for g in GRADES
            )
        for film in self._films:
            start = len(sheet.rows)
            sheet.rows.extend([film.name, *row] for row in _by_day(film.summary))
            rows = range(start, len(sheet.rows))[-_MOST_CHARTED_DAYS:]
            columns = range(4, 7) if film.summary.by_stars else range(7, 10)
            if len(rows) > 1 and len(sheet.charts) < _MOST_CHARTED_FILMS:
                title = self._words("chart_days", film=film.name)
                sheet.charts.append(Chart(title, "column", rows, 1, columns))
        return sheet

    def _aspects(self) -> Sheet:
        sheet = self._sheet("aspects", "aspect reviews praise blame terms", [])
        for film in self._films:
            start = len(sheet.rows)
            sheet.rows.extend(self._topic_row(film, topic) for topic in film.summary.aspects)
            if (rows := range(start, len(sheet.rows))) and len(sheet.charts) < _MOST_CHARTED_FILMS:
                title = self._words("chart_aspects", film=film.name)
                sheet.charts.append(Chart(title, "bar", rows, 1, (3, 4), _GRADE_COLOURS[::2]))
        return sheet

    def _topics(self, kind: str) -> Sheet:
        rows = [
            self._topic_row(f, topic) for f in self._themed for topic in getattr(f.summary, kind)
        ]
        return self._sheet(kind, "name reviews praise blame terms", rows)

    def _topic_row(self, film: FilmChanges, topic: Topic) -> Row:
        name, terms = topic_name(topic, self._words.language), "、".join(topic.terms)
        return [film.name, name, topic.reviews, topic.praise, topic.blame, terms]

    def _opinions(self) -> Sheet:
        rows, sides = [], {side == PRAISE: self._words(key) for side, key in _SIDES.items()}
        for film, found in zip(self._films, self._found, strict=True):
            collection, reviews = film.summary.collection, found.per_item(film.summary.counted)
            count = min(len(reviews), len(reviews) * MOST_OPINIONS // max(self.opinions, 1))
            by_time = np.argsort(collection.reviews.time[reviews].astype(np.int64), kind="stable")
            kept = np.sort(by_time[len(reviews) - count :])
            targets, aspects = found.target_term.tolist(), found.aspect.tolist()
            for at, facts in zip(kept.tolist(), _facts(film.summary, reviews[kept]), strict=True):
                aspect = collection.aspects.of(targets[at], aspects[at])
                what = (aspect_name(aspect, self._words.language), sides[found.is_praise[at]])
                written = as_written(collection.reviews.text[reviews[at]], *found.spans[at])
                said = (targets[at] or None, written[:_LONGEST_OPINION])
                rows.append([film.name, *what, *said, round(found.confidence[at], 2), *facts])
        columns = "aspect side target opinion confidence day stars votes review"
        return self._sheet("opinions", columns, rows)

    def _quotations(self) -> Sheet:
        rows = []
        for film in self._themed:
            own, quoted = film.summary, []
            for topic in (*own.aspects, *own.themes, *own.people):
                names = (self._words(f"kind_{topic.kind}"), topic_name(topic, self._words.language))
                for side, key in _SIDES.items():
                    quoted += [(*names, self._words(key), q) for q in own.quotations(topic, side)]
            facts = _facts(own, np.array([each[-1].row for each in quoted], int))
            for (*cells, quotation), fact in zip(quoted, facts, strict=True):
                rows.append([film.name, *cells, quotation.text, *fact])
        return self._sheet("quotations", "kind name side quotation day stars votes review", rows)


def _credible_opinions(film: FilmSummary) -> Opinions:
    """Those that the summary counts."""
    reviews = film.collection.reviews
    found = reviews.opinions(film.counted)
    stars = found.per_item(reviews.stars[film.counted])
    return found.where(is_credible(found.is_praise, found.confidence, stars))


def _with_intervals(shares: Shares | None) -> list[float | None]:
    if shares is None:
        return [None] * 9
    own = (getattr(shares, grade) for grade in GRADES)
    return [value for share in own for value in (share.value, share.low, share.high)]


def _by_day(film: FilmSummary) -> Iterator[Row]:
    times = film.collection.reviews.time[film.rows]
    dated = ~np.isnat(times)
    days, day_of = np.unique(times[dated].astype("datetime64[D]"), return_inverse=True)
    rows, counted = film.rows[dated], film.is_counted[dated]
    flags = [np.ones(len(rows), bool), ~counted]
    for grades in (film.grades_by_stars(rows), film.grades_by_words(rows)):
        flags += [counted & (grades == grade) for grade in range(len(GRADES))]
    counts = (np.bincount(day_of[each], minlength=len(days)).tolist() for each in flags)
    return map(list, zip(days.tolist(), *counts, strict=True))


def _facts(film: FilmSummary, rows: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """Each review's day, stars, votes and id."""
    reviews = film.collection.reviews
    days = reviews.time[rows].astype("datetime64[D]").tolist()
    table = reviews.table.select(["stars", "votes", "id"]).take(rows)
    return zip(days, *(column.to_pylist() for column in table.columns), strict=True)
