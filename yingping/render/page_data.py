"""One film's tables as the plain values that the page's script reads.

The page knows a review by its place among the rows that it holds, and counts days from 1970-01-01.
"""

import zlib
from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np

from yingping.changes.news import Alert
from yingping.core.arrays import Integers
from yingping.core.sides import SHARED_GRADES
from yingping.douban.addresses import is_douban_id
from yingping.render.news import BriefFacts, FilmNews
from yingping.render.sentences import sentences
from yingping.render.wording import Figure, Linked, Wording, shortened, time_range, worded
from yingping.render.written import written_sections
from yingping.summary.tables import FEW_REVIEWS, Film, FilmSummary, Repeat, Reviews, Topic

Record = dict[str, Any]
_MOST_TERMS = 6
_LONGEST_TITLE, _LONGEST_NAME = 80, 60
_SECTIONS = {
    "aspect": "aspects",
    "theme": "themes",
    "person": "people",
    "reason": "reasons",
    "point": "points",
}


def film_row(summary: FilmSummary, held: Integers, say: Wording) -> Record:
    """Build a film's row in the table of all films. Reviews that name no film have the key ""."""
    film = summary.film
    address = f"https://movie.douban.com/subject/{film.film}/"
    as_stored = ("sampling", "basis", "trained_on", "by_stars", "by_words", "mean_stars")
    return {key: getattr(film, key) for key in as_stored} | {
        "key": film.film or "",
        "title": shortened(say.title(film), _LONGEST_TITLE),
        "address": address if is_douban_id(film.film or "") else None,
        "stored": film.reviews,
        "reviews": film.counted,
        "held": len(held),
        "is_few": film.counted < FEW_REVIEWS,
        "has_votes": bool((summary.reviews.votes[held] > 0).any()),
        "is_unbalanced": film.is_unbalanced,
        "platforms": [{**each, "name": say.platform(each["platform"])} for each in film.platforms],
        "days": film.first_day and [_day(film.first_day), _day(film.last_day)],
        "release": _day(film.release),
        "aspects": [(a.name, a.praise, a.blame, a.praised_share) for a in summary.shown("aspect")],
    }


def film_details(
    news: FilmNews, held: Integers, say: Wording, brief: BriefFacts | None = None
) -> Record:
    """Build the data for a film's own page. Even a minor theme is shown if it has an alert."""
    summary, places = news.summary, np.full(len(news.summary.reviews), -1)
    places[held] = np.arange(len(held))
    alerted, links = {alert.topic for alert in news.changes.alerts}, _Links(summary, places)
    details: Record = {section: [] for section in _SECTIONS.values()}
    for topic in summary.topics:
        if topic.is_shown or topic.topic in alerted:
            details[_SECTIONS[topic.kind]].append(_topic(summary, topic, places, say))
    for ranked in ("aspects", "points"):
        details[ranked].sort(key=lambda each: -each["reviews"])
    return details | {
        # A preview that runs no script shows these.
        "sentences": sentences(summary, say)[1:],
        "written": {own.name: links.within(own.lines) for own in written_sections(news, say)},
        "news": brief and links.within(_news(news, brief, say)),
        "cited": links.cited,
        "grades": dict(_grades(summary)),
        "repeats": [_repeat(each, say) for each in summary.film.repeats],
        "periods": [
            (each.unit, each.platform, _day(each.first), _day(each.last), each.reviews, each.shares)
            for each in summary.periods
            if each.reviews
        ],
        "reviews": _reviews(summary.reviews[held], summary.film),
    }


def _news(news: FilmNews, brief: BriefFacts, say: Wording) -> Record:
    return {
        "alerts": [_alert(news, alert, say) for alert in brief.alerts_of(news)],
        "changes": list(news.sentences(brief.collected.get(news.key))),
        "table": list(news.table_rows()),
    }


def _alert(news: FilmNews, alert: Alert, say: Wording) -> Record:
    def quoted(text: str, rows: list[int]) -> str:
        return worded(Figure(text, rows=rows, q=text))

    record, count = news.record(alert), f"{len(alert.reviews):,}"
    key = f"read_{alert.detail}" if alert.kind in ("turn", "slide") else "read_reviews"
    return {
        "kind": say(f"kind_{alert.kind}"),
        "is_better": alert.detail == "better",
        "message": news.message(alert),
        "reasons_note": record["reasons_note"],
        "reasons": [
            [
                each["said"],
                each["quotation"] != each["text"] and quoted(each["quotation"], reason.rows),
            ]
            for each, reason in zip(record["reasons"], alert.reasons, strict=True)
        ],
        "quotations": [
            quoted(text, alert.reviews) for text in record["quotations"] if not alert.reasons
        ],
        "read": worded(Figure(say(key, n=count), rows=alert.reviews)),
    }


class _Links:
    """Turns the figures in a film's sentences into the filters that list their reviews."""

    def __init__(self, summary: FilmSummary, places: Integers) -> None:
        self._topics, self._places = summary.topics, places
        self.cited: dict[str, list[int]] = {}
        """The lists of reviews that no other filter gives."""

    def within(self, value: Any) -> Any:
        """Replace each `Linked` text in nested lists and dicts with its pieces and filters."""
        if isinstance(value, Linked):
            return [
                (text, own if own is None else self._filters(**own)) for text, own in value.pieces
            ]
        if isinstance(value, dict):
            return {key: self.within(each) for key, each in value.items()}
        return list(map(self.within, value)) if isinstance(value, list) else value

    def _filters(self, rows: Any = None, topic: int | None = None, **filters: Any) -> Record:
        if topic is not None:
            filters["topic"] = self._topics[topic].key
        if rows is not None:
            filters["cited"] = f"{zlib.crc32(np.array(rows, np.int64).tobytes()):08x}"
            self.cited[filters["cited"]] = self._places[rows].tolist()
        return {name: value for name, value in filters.items() if value}


def aspect_label(aspect: str, say: Wording) -> str:
    name = say.name("aspect", aspect)
    return name[:1].upper() + name[1:]


def _topic(summary: FilmSummary, topic: Topic, places: Integers, say: Wording) -> Record:
    own = summary.mentions.of_topic(topic.topic)
    # An aspect's span already shows the praise or blame. Other topics need their clauses too.
    marked = [] if topic.kind == "aspect" else [own.passage_start, own.passage_end]
    columns = np.column_stack([places[own.review], own.side, own.start, own.end, *marked])
    name = aspect_label(topic.name, say) if topic.kind == "aspect" else topic.name
    as_stored = ("key", "reviews", "praise", "blame", "side", "stars_gap")
    record = {key: getattr(topic, key) for key in as_stored} | {
        "name": shortened(name, _LONGEST_NAME),
        "mentions": columns[columns[:, 0] >= 0].tolist(),
    }
    if topic.person:
        reason = say.gloss(topic) or topic.name
        name = f"{shortened(topic.person, _LONGEST_NAME)} · {reason}"
        return record | {"name": name, "reason": reason, "person": f"person:{topic.person}"}
    if topic.kind not in ("theme", "person"):
        return record
    sides = topic.typical_sides or ["none"]
    return record | {
        "gloss": say.gloss(topic),
        "terms": [term for term in topic.terms if term != topic.name][:_MOST_TERMS],
        "quotations": [each for side in sides for each in topic.quoted(side)[: 2 // len(sides)]],
    }


def _grades(summary: FilmSummary) -> Iterator[tuple[str, list[int]]]:
    """Count the good, middling and bad reviews on each platform, and overall under the key ""."""
    reviews = summary.reviews[summary.reviews.is_counted]
    for part in (summary.film.overall, *summary.film.platforms):
        own = reviews[reviews.platform == part["platform"]] if part["platform"] else reviews
        grades = own.rating if part["basis"] == "stars" else own.verdict
        yield part["platform"], [int(np.sum(grades == n)) for n in SHARED_GRADES.values()]


def _reviews(reviews: Reviews, film: Film) -> dict[str, list[Any]]:
    """The reviews as columns. A flag is 1 or 0, which takes less room than true or false."""
    platforms = [each["platform"] for each in film.platforms]
    columns = {
        "text": reviews.text,
        "tenths_of_stars": np.nan_to_num(reviews.stars * 10).round().astype(int),
        "day": np.where(np.isnat(reviews.time), None, reviews.day.astype(int)),  # type: ignore[call-overload]
        "votes": reviews.votes,
        "rating": reviews.rating,
        "verdict": reviews.verdict,
        "repeat": reviews.repeat,
        "platform": (reviews.platform[:, None] == np.array(platforms, object)).argmax(axis=1),
        "disagrees": (reviews.disagrees & reviews.is_counted).astype(int),
        "trained_on": reviews.trained_on.astype(int),
        "is_counted": reviews.is_counted.astype(int),
    }
    return {name: column.tolist() for name, column in columns.items()}


def _repeat(repeat: Repeat, say: Wording) -> Record:
    return {
        "key": f"repeat:{zlib.crc32(repeat['text'].encode()):08x}",
        "name": say("copies_of", text=shortened(repeat["text"], 12)),
        "copies": repeat["copies"],
        "times": time_range(repeat["first"], repeat["last"]),
    }


def _day(day: date | None) -> int | None:
    return (day - date(1970, 1, 1)).days if day else None
