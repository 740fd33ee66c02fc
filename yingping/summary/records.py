"""A summary as plain values, for JSON."""

from typing import Any

import numpy as np

from yingping.summary.film import FilmSummary
from yingping.summary.repeats import Repeat
from yingping.summary.sentences import sentences
from yingping.summary.shares import GRADES, Shares
from yingping.summary.topics import BLAME, PRAISE, Topic

Record = dict[str, Any]


def as_record(film: FilmSummary, language: str = "en") -> Record:
    """`language` is that of `sentences`."""
    return {
        "film": film.key,
        "title": film.title,
        "reviews": len(film.rows),
        "counted": len(film.counted),
        "rated": film.by_stars.reviews if film.by_stars else 0,
        "sentences": sentences(film, language),
        "mean_stars": _rounded(film.mean_stars),
        "sampling": film.sampling,
        "by_stars": shares_record(film.by_stars),
        "by_words": shares_record(film.by_words),
        "aspects": [{"aspect": each.name, **_sides(each)} for each in film.aspects],
        **{key: [each.name for each in own] for key, own in vars(film.headlines).items()},
        "themes": [_topic(film, each) | {"english": each.english} for each in film.themes],
        "people": [_topic(film, each) | {"reasons": _reasons(film, each)} for each in film.people],
        "pairs": [{"text": each.name, **_sides(each)} for each in film.pairs],
        "repeats": list(map(_repeat, film.repeats)),
    }


def shares_record(shares: Shares | None) -> Record | None:
    if shares is None:
        return None
    return {grade: list(map(_rounded, vars(getattr(shares, grade)).values())) for grade in GRADES}


def _topic(film: FilmSummary, topic: Topic) -> Record:
    return {
        "name": topic.name,
        "terms": topic.terms,
        "reviews": topic.reviews,
        **_sides(topic),
        "stars_gap": _rounded(film.stars_gap(topic)),
        "quotations": {
            name: [each.text for each in film.quotations(topic, side)]
            for name, side in (("praise", PRAISE), ("blame", BLAME))
        },
    }


def _reasons(film: FilmSummary, person: Topic) -> list[Record]:
    reasons = film.reasons(person)
    return [{"name": each.name, "english": each.english, **_sides(each)} for each in reasons]


def _sides(topic: Topic) -> Record:
    return {"praise": topic.praise, "blame": topic.blame}


def _repeat(repeat: Repeat) -> Record:
    first, last = (
        None if np.isnat(time) else str(time.astype("datetime64[s]")).replace("T", " ")
        for time in (repeat.first, repeat.last)
    )
    return {"text": repeat.text, "copies": repeat.copies, "first": first, "last": last}


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 4)
