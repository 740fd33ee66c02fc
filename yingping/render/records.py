"""A summary as plain values, for JSON."""

from typing import Any

from yingping.core.sides import SHARED_GRADES
from yingping.render.sentences import sentences
from yingping.render.wording import Wording
from yingping.summary.shares import as_rows
from yingping.summary.tables import FilmSummary, Platform, Repeat, Shares, Topic

Record = dict[str, Any]
_QUOTATIONS = 2
_SIDES, _OF_A_POINT = ("praise", "blame"), ("side", "reviews", "stars_gap")
_AS_STORED = (
    *("film", "title", "reviews", "counted", "rated", "sampling"),
    *("praised", "blamed", "divided"),
)


def as_record(summary: FilmSummary, say: Wording) -> Record:
    film = summary.film
    return {key: getattr(film, key) for key in _AS_STORED} | {
        "sentences": sentences(summary, say),
        **_figures(film.overall),
        "platforms": [{**each, **_figures(each)} for each in film.platforms],
        "bands": [
            {**each, "topics": [summary.topics[at].name for at in each["topics"]]}
            for each in film.bands
        ],
        "aspects": [{"aspect": each.name, **_sides(each)} for each in summary.shown("aspect")],
        "themes": [_topic(each) | {"english": each.english} for each in summary.shown("theme")],
        "people": [_person(summary, each) for each in summary.shown("person")],
        "points": [_point(each) for side in _SIDES for each in summary.points(side)],
        "repeats": list(map(_repeat, film.repeats)),
    }


def _figures(own: Platform) -> Record:
    return {
        "mean_stars": own["mean_stars"] and round(own["mean_stars"], 4),
        "by_stars": _shares(own["by_stars"]),
        "by_words": _shares(own["by_words"]),
    }


def _shares(shares: Shares | None) -> Record | None:
    return dict(zip(SHARED_GRADES, as_rows(shares), strict=True)) if shares else None


def _repeat(repeat: Repeat) -> Record:
    first, last = (at and f"{at:%Y-%m-%d %H:%M:%S}" for at in (repeat["first"], repeat["last"]))
    return {**repeat, "first": first, "last": last}


def _point(point: Topic) -> Record:
    return {"text": point.name} | {key: getattr(point, key) for key in _OF_A_POINT}


def _topic(topic: Topic) -> Record:
    return {
        "name": topic.name,
        "terms": topic.terms,
        "reviews": topic.reviews,
        **_sides(topic),
        "stars_gap": topic.stars_gap,
        "quotations": {
            side: [each["text"] for each in topic.quoted(side)[:_QUOTATIONS]] for side in _SIDES
        },
    }


def _person(summary: FilmSummary, person: Topic) -> Record:
    reasons = [{"name": r.name, "english": r.english, **_sides(r)} for r in summary.reasons(person)]
    return _topic(person) | {"reasons": reasons}


def _sides(topic: Topic) -> Record:
    return {"praise": topic.praise, "blame": topic.blame}
