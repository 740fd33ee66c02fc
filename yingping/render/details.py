"""What a film's page and the list of its reviews need, as plain values.

A review is known there by its place among the rows that the report holds.
"""

import zlib
from collections.abc import Container
from typing import Any

import numpy as np

from yingping.core.arrays import Integers
from yingping.render.films import aspect_label, shortened
from yingping.render.trend import trend
from yingping.render.wording import Wording
from yingping.summary.film import FilmSummary
from yingping.summary.repeats import Repeat
from yingping.summary.sentences import sentences
from yingping.summary.shares import GRADES, UNRATED
from yingping.summary.topics import BLAME, NEITHER, PRAISE, Topic

_QUOTED = 4
_MOST_PEOPLE = 20
_MOST_TERMS = 6
_LONGEST_NAME, _LONGEST_REPEAT = 30, 160
# A side with less of a topic's praise and blame than this is not quoted.
_LEAST_PART_TO_QUOTE = 0.15


def film_details(
    film: FilmSummary,
    held: Integers,
    say: Wording,
    has_themes: bool,
    alerted: Container[str | None],
) -> dict[str, Any]:
    """Themes and people that are `alerted` on are shown however few mention them."""

    def shown(found: list[Topic], most: int) -> list[Topic]:
        return found[:most] + [each for each in found[most:] if each.name in alerted]

    topics = _Topics(film, held, say)
    themes = shown(film.all_themes, len(film.themes)) if has_themes else []
    people = shown(film.people, _MOST_PEOPLE) if has_themes else []
    return {
        # The first only repeats the page's heading.
        "sentences": sentences(film, say.language)[1:] if has_themes else [],
        "themes": list(map(topics.quoted, themes)),
        "people": list(map(topics.person, people)),
        "aspects": sorted(map(topics.plain, film.aspects), key=lambda each: -each["reviews"]),
        "pairs": list(map(topics.plain, film.pairs if has_themes else [])),
        "repeats": [_repeat(each, say) for each in film.repeats],
        "clearest": {grade: _clearest(film, held, grade) for grade in ("good", "bad")},
        "trend": trend(film),
        "reviews": _reviews(film, held),
    }


class _Topics:
    def __init__(self, film: FilmSummary, held: Integers, say: Wording) -> None:
        self._film, self._say = film, say
        self._places = np.full(len(film.rows), -1)
        self._places[np.searchsorted(film.rows, held)] = np.arange(len(held))

    def plain(self, topic: Topic) -> dict[str, Any]:
        own = topic.mentions
        places = self._places[np.searchsorted(self._film.rows, own.review)]
        # An opinion is itself the praise or blame. Of a name, the clauses around it are.
        is_opinion = topic.kind in ("aspect", "pair")
        marked = [] if is_opinion else [own.passage_start, own.passage_end]
        columns = np.column_stack([places, own.side, own.start, own.end, *marked])
        name = aspect_label(topic.name, self._say) if topic.kind == "aspect" else topic.name
        side = "-" * (topic.kind == "pair" and topic.blame > 0)
        return {
            "key": f"{topic.kind}:{side}{topic.name}",
            "name": shortened(name, _LONGEST_NAME),
            "reviews": topic.reviews,
            "praise": topic.praise,
            "blame": topic.blame,
            "mentions": columns[places >= 0].tolist(),
        }

    def quoted(self, topic: Topic) -> dict[str, Any]:
        gap = self._film.stars_gap(topic)
        return self.plain(topic) | {
            "gloss": self._gloss(topic),
            "terms": [term for term in topic.terms if term != topic.name][:_MOST_TERMS],
            "stars_gap": gap and round(gap, 2),
            "quotations": self._quotations(topic),
        }

    def person(self, person: Topic) -> dict[str, Any]:
        record = self.quoted(person)
        record["reasons"] = [
            self.plain(reason)
            | {
                "key": f"{record['key']}/{reason.name}",
                "name": f"{record['name']} · {self._gloss(reason) or reason.name}",
                "reason": self._gloss(reason) or reason.name,
            }
            for reason in self._film.reasons(person)
        ]
        return record

    def _gloss(self, topic: Topic) -> str | None:
        return topic.english if self._say.language == "en" else None

    def _quotations(self, topic: Topic) -> list[tuple[int, str, int, int]]:
        """One for each side that has a following, the larger first, with its term's place."""
        sizes = {PRAISE: topic.praise, BLAME: topic.blame}
        least = max(_LEAST_PART_TO_QUOTE * sum(sizes.values()), 1)
        sides = sorted((side for side in sizes if sizes[side] >= least), key=lambda s: -sizes[s])
        sides = sides or [NEITHER]
        return [
            (side, each.text, each.term_start - each.start, each.term_end - each.start)
            for side in sides
            for each in self._film.quotations(topic, side, 2 // len(sides))
        ]


def _reviews(film: FilmSummary, held: Integers) -> dict[str, list[Any]]:
    reviews = film.collection.reviews
    days = reviews.time[held].astype("datetime64[D]")
    repeat_of = {
        row: place for place, each in enumerate(film.repeats) for row in each.rows.tolist()
    }
    columns = {
        "text": reviews.text[held],
        "tenths_of_stars": np.nan_to_num(reviews.stars[held] * 10).round().astype(int),
        "day": np.where(np.isnat(days), None, days.astype(int)),  # type: ignore[call-overload]
        "votes": reviews.votes[held],
        "rating": film.grades_by_stars(held),
        "verdict": _verdicts(film, held),
    }
    flags = {
        "disagreeing": np.isin(held, film.disagreeing),
        "trained_on": reviews.trained_on[held],
        "uncounted": ~film.is_counted[np.searchsorted(film.rows, held)],
    }
    return {
        **{name: column.tolist() for name, column in columns.items()},
        **{name: np.flatnonzero(column).tolist() for name, column in flags.items()},
        "repeats": [
            (at, repeat_of[row]) for at, row in enumerate(held.tolist()) if row in repeat_of
        ],
    }


def _verdicts(film: FilmSummary, rows: Integers) -> Integers:
    """Exactly even odds mean that the model knew none of the words."""
    is_known = film.collection.reviews.p_positive[rows] != 0.5
    return np.where(is_known, film.grades_by_words(rows), UNRATED)


def _clearest(film: FilmSummary, held: Integers, grade: str) -> list[int]:
    """By votes, then by the model's sureness. Stars must agree, so that no jibe is praise."""
    reviews, wanted = film.collection.reviews, GRADES.index(grade)
    rating = film.grades_by_stars(held)
    places = np.flatnonzero(
        (_verdicts(film, held) == wanted)
        & ((rating == wanted) | (rating == UNRATED))
        & film.is_counted[np.searchsorted(film.rows, held)]
    )
    order = np.lexsort((-reviews.p_grades[held[places], wanted], -reviews.votes[held[places]]))
    chosen: list[int] = places[order[:_QUOTED]].tolist()
    return chosen


def _repeat(repeat: Repeat, say: Wording) -> dict[str, Any]:
    times = [
        str(time.astype("datetime64[m]")).replace("T", " ").removesuffix(" 00:00")
        for time in (repeat.first, repeat.last)
    ]
    return {
        "key": f"repeat:{zlib.crc32(repeat.text.encode()):08x}",
        "name": say("copies_of", text=shortened(repeat.text, 12)),
        "text": shortened(repeat.text, _LONGEST_REPEAT),
        "copies": repeat.copies,
        "times": None if np.isnat(repeat.first) else times,
    }
