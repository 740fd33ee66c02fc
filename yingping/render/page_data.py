"""One film's tables as the plain values that the page's script reads.

The page knows a review by its place among the rows that it holds, and counts days from 1970-01-01.
"""

import zlib
from datetime import date
from typing import Any

import numpy as np

from yingping.changes.news import FilmChanges
from yingping.core.arrays import Integers
from yingping.core.sides import BAD, GOOD, UNKNOWN
from yingping.douban.addresses import film_in_url
from yingping.render.sentences import sentences
from yingping.render.wording import Wording, shortened, time_range
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Repeat, Reviews, Topic

Record = dict[str, Any]
FEWEST_FOR_A_SHARE = 5
_CLEAREST, _MOST_TERMS = 4, 6
_LONGEST_TITLE, _LONGEST_NAME, _LONGEST_REPEAT = 80, 30, 160
_FEWEST_DIGITS_OF_AN_ID = 7
_SECTIONS = {
    "aspect": "aspects",
    "theme": "themes",
    "person": "people",
    "reason": "reasons",
    "point": "points",
}


def film_row(summary: FilmSummary, held: Integers, say: Wording) -> Record:
    """What the table of all films needs. Reviews that name no film have the key ""."""
    film = summary.film
    as_stored = ("sampling", "basis", "trained_on", "by_stars", "by_words", "mean_stars")
    return {key: getattr(film, key) for key in as_stored} | {
        "key": film.film or "",
        "title": shortened(say.title(film), _LONGEST_TITLE),
        "address": _douban_address(film.film or ""),
        "stored": film.reviews,
        "reviews": film.counted,
        "held": len(held),
        "is_few": film.counted < FEW_REVIEWS,
        "has_votes": bool((summary.reviews.votes[held] > 0).any()),
        "platforms": [{**each, "name": say.platform(each["platform"])} for each in film.platforms],
        "days": film.first_day and [_day(film.first_day), _day(film.last_day)],
        "release": _day(film.release),
        "most_praised": next(iter(film.praised), None),
        "most_blamed": next(iter(film.blamed), None),
        "aspects": [
            (
                a.name,
                a.praise,
                a.blame,
                a.praised_share if a.praise + a.blame >= FEWEST_FOR_A_SHARE else None,
            )
            for a in summary.shown("aspect")
        ],
    }


def film_details(
    summary: FilmSummary, changes: FilmChanges, held: Integers, say: Wording
) -> Record:
    """What the film's own page needs. A theme that has an alert is shown, however minor."""
    places = np.full(len(summary.reviews), -1)
    places[held] = np.arange(len(held))
    reviews, alerted = summary.reviews[held], {alert.topic for alert in changes.alerts}
    details: Record = {section: [] for section in _SECTIONS.values()}
    for topic in summary.topics:
        if topic.is_shown or topic.topic in alerted:
            details[_SECTIONS[topic.kind]].append(_topic(summary, topic, places, say))
    details["aspects"].sort(key=lambda each: -each["reviews"])
    return details | {
        # The first sentence only repeats the page's heading.
        "sentences": sentences(summary, say)[1:],
        "repeats": [_repeat(each, say) for each in summary.film.repeats],
        "alerts": {each.key: places[each.reviews].tolist() for each in changes.alerts},
        "clearest": {"good": _clearest(reviews, GOOD), "bad": _clearest(reviews, BAD)},
        "periods": [
            (each.unit, each.platform, _day(each.first), _day(each.last), each.reviews, each.shares)
            for each in summary.periods
            if each.reviews
        ],
        "reviews": _reviews(reviews, [each["platform"] for each in summary.film.platforms]),
    }


def aspect_label(aspect: str, say: Wording) -> str:
    name = say.name("aspect", aspect)
    return name[:1].upper() + name[1:]


def _topic(summary: FilmSummary, topic: Topic, places: Integers, say: Wording) -> Record:
    own = summary.mentions.of_topic(topic.topic)
    # An opinion is itself the praise or blame. Of a name, the clauses around it are.
    marked = [] if topic.kind == "aspect" else [own.passage_start, own.passage_end]
    columns = np.column_stack([places[own.review], own.side, own.start, own.end, *marked])
    name = aspect_label(topic.name, say) if topic.kind == "aspect" else topic.name
    record = {key: getattr(topic, key) for key in ("reviews", "praise", "blame")} | {
        "key": f"{topic.kind}:{topic.name}",
        "name": shortened(name, _LONGEST_NAME),
        "mentions": columns[columns[:, 0] >= 0].tolist(),
    }
    if topic.person:
        reason, person = say.gloss(topic) or topic.name, f"person:{topic.person}"
        name = f"{shortened(topic.person, _LONGEST_NAME)} · {reason}"
        return record | {
            "key": f"{person}/{topic.name}",
            "name": name,
            "reason": reason,
            "person": person,
        }
    if topic.kind not in ("theme", "person"):
        return record
    sides = topic.typical_sides or ["none"]
    return record | {
        "gloss": say.gloss(topic),
        "terms": [term for term in topic.terms if term != topic.name][:_MOST_TERMS],
        "stars_gap": topic.stars_gap,
        "quotations": [
            {**each, "review": int(places[each["review"]])}
            for side in sides
            for each in topic.quoted(side)[: 2 // len(sides)]
        ],
    }


def _reviews(reviews: Reviews, platforms: list[str]) -> dict[str, list[Any]]:
    """As columns. What few reviews have is a list of their rows."""
    columns = {
        "text": reviews.text,
        "tenths_of_stars": np.nan_to_num(reviews.stars * 10).round().astype(int),
        "day": np.where(np.isnat(reviews.time), None, reviews.day.astype(int)),  # type: ignore[call-overload]
        "votes": reviews.votes,
        "rating": reviews.rating,
        "verdict": reviews.verdict,
        "repeat": reviews.repeat,
        "platform": (reviews.platform[:, None] == np.array(platforms, object)).argmax(axis=1),
        "disagreeing": np.flatnonzero(reviews.disagrees & reviews.is_counted),
        "trained_on": np.flatnonzero(reviews.trained_on),
        "uncounted": np.flatnonzero(~reviews.is_counted),
    }
    return {name: column.tolist() for name, column in columns.items()}


def _clearest(reviews: Reviews, grade: int) -> list[int]:
    """By votes, then by the model's sureness. Stars must agree, so that no jibe is praise."""
    agrees = np.isin(reviews.rating, [grade, UNKNOWN])
    rows = np.flatnonzero((reviews.verdict == grade) & agrees & reviews.is_counted)
    chosen: list[int] = rows[np.lexsort((-reviews.sureness[rows], -reviews.votes[rows]))].tolist()
    return chosen[:_CLEAREST]


def _repeat(repeat: Repeat, say: Wording) -> Record:
    return {
        "key": f"repeat:{zlib.crc32(repeat['text'].encode()):08x}",
        "name": say("copies_of", text=shortened(repeat["text"], 12)),
        "text": shortened(repeat["text"], _LONGEST_REPEAT),
        "copies": repeat["copies"],
        "times": time_range(repeat["first"], repeat["last"]),
    }


def _day(day: date | None) -> int | None:
    return (day - date(1970, 1, 1)).days if day else None


def _douban_address(key: str) -> str | None:
    """A shorter number is a title, as 2012 and 1921 are."""
    address = f"https://movie.douban.com/subject/{key}/"
    return address if film_in_url(address) == key and len(key) >= _FEWEST_DIGITS_OF_AN_ID else None
