"""A summary as plain values, for JSON."""

from collections.abc import Mapping
from typing import Any

from yingping.core.sides import SHARED_GRADES
from yingping.render.sentences import sentences
from yingping.render.wording import Wording
from yingping.summary.tables import FilmSummary, Topic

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
        **_figures(vars(film)),
        "platforms": [{**each, **_figures(each)} for each in film.platforms],
        "bands": [
            {**each, "topics": [summary.topics[at].name for at in each["topics"]]}
            for each in film.bands
        ],
        "aspects": [{"aspect": each.name, **_sides(each)} for each in summary.shown("aspect")],
        "themes": [_topic(each) | {"english": each.english} for each in summary.shown("theme")],
        "people": [_person(summary, each) for each in summary.shown("person")],
        "points": [_point(each) for side in _SIDES for each in summary.points(side)],
        "repeats": [
            {
                **each,
                **{
                    end: each[end] and f"{each[end]:%Y-%m-%d %H:%M:%S}" for end in ("first", "last")
                },
            }
            for each in film.repeats
        ],
    }


def _figures(own: Mapping[str, Any]) -> Record:
    """Of a film or of a platform."""
    return {"mean_stars": own["mean_stars"] and round(own["mean_stars"], 4)} | {
        basis: own[basis] and {grade: own[basis][grade] for grade in SHARED_GRADES}
        for basis in ("by_stars", "by_words")
    }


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
