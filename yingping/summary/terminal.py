"""A summary as rows of text, for a terminal."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from yingping.summary.film import FilmSummary
from yingping.summary.shares import GRADES, Share
from yingping.summary.topics import BLAME, PRAISE, Topic
from yingping.summary.wording import interval, percent, phrase, topic_name

Rows = list[list[str]]
_TERMS, _PEOPLE, _PAIRS, _REPEATS, _QUOTED = 4, 8, 8, 10, 6
_LONGEST_REPEAT = 30


def sections(film: FilmSummary, language: str) -> Iterator[Rows]:
    """Tables, each with its headings in the first row. An empty one is left out."""
    parts: list[Callable[[FilmSummary, str], Rows]]
    parts = [_shares, _themes, _people, _aspects, _quotations, _pairs, _repeats]
    return (rows for part in parts if len(rows := part(film, language)) > 1)


def _shares(film: FilmSummary, language: str) -> Rows:
    def cell(share: Share) -> str:
        low, high = interval(share)
        return f"{percent(share.value)} ({low[:-1]}-{high})"

    return [_headings(language, "shares_heading", *GRADES)] + [
        [
            phrase(key, language, count=shares.reviews),
            *(cell(getattr(shares, grade)) for grade in GRADES),
        ]
        for key, shares in (("stars_row", film.by_stars), ("words_row", film.by_words))
        if shares
    ]


def _themes(film: FilmSummary, language: str) -> Rows:
    return _topics(film, language, "themes_heading", film.themes, "terms_column", _terms)


def _people(film: FilmSummary, language: str) -> Rows:
    def reasons(person: Topic) -> str:
        return phrase("comma", language).join(
            f"{each.english if language == 'en' else each.name} +{each.praise} -{each.blame}"
            for each in film.reasons(person)
        )

    people = film.people[:_PEOPLE]
    return _topics(film, language, "people_heading", people, "reasons_column", reasons)


def _topics(
    film: FilmSummary,
    language: str,
    heading: str,
    topics: list[Topic],
    last_heading: str,
    last: Callable[[Topic], str],
) -> Rows:
    counts = ("reviews_column", "praise_column", "blame_column", "gap_column")
    rows = [_headings(language, heading, *counts, last_heading)]
    for each in topics:
        gap = film.stars_gap(each)
        stars = "" if gap is None else f"{round(gap, 1) + 0:+.1f}"
        rows.append([_name(each, language), f"{each.reviews:,}", *_sides(each), stars, last(each)])
    return rows if film.mean_stars is not None else [row[:4] + row[5:] for row in rows]


def _aspects(film: FilmSummary, language: str) -> Rows:
    aspects = sorted(film.aspects, key=lambda each: -len(each.mentions))
    return [_headings(language, "aspects_heading", "praise_column", "blame_column")] + [
        [topic_name(each, language), *_sides(each)] for each in aspects
    ]


def _quotations(film: FilmSummary, language: str) -> Rows:
    rows, quoted = [[phrase("quotations_heading", language), ""]], set()
    for each in [*film.themes[:_QUOTED], *film.people[:2]]:
        name = each.name
        for side, sign, count in ((PRAISE, "+", each.praise), (BLAME, "-", each.blame)):
            # A side that hardly anyone takes is not typical.
            found = film.quotations(each, side, 3) if 5 * count >= each.praise + each.blame else []
            for text in [own.text for own in found if own.text not in quoted][:1]:
                rows.append([name, f"{sign} {text}"])
                quoted.add(text)
                name = ""
    return rows


def _pairs(film: FilmSummary, language: str) -> Rows:
    return [_headings(language, "pairs_heading", "reviews_column")] + [
        [f"{'+' if each.praise else '-'} {each.name}", f"{each.reviews:,}"]
        for each in film.pairs[:_PAIRS]
    ]


def _repeats(film: FilmSummary, language: str) -> Rows:
    rows = [_headings(language, "repeats_heading", "copies_column", "when_column")]
    for each in film.repeats[:_REPEATS]:
        times = (time.astype("datetime64[m]") for time in (each.first, each.last))
        written = (str(time).replace("T", " ") for time in times if not np.isnat(time))
        when = " ~ ".join(dict.fromkeys(time.removesuffix(" 00:00") for time in written))
        text = each.text[:_LONGEST_REPEAT] + "…" * (len(each.text) > _LONGEST_REPEAT)
        rows.append([text, f"{each.copies:,}", when])
    return rows


def _name(topic: Topic, language: str) -> str:
    nicknames = [term for term in topic.terms[:2] if term not in topic.name]
    if topic.kind == "person" and nicknames:
        return f"{topic.name} ({nicknames[0]})"
    return topic_name(topic, language)


def _terms(topic: Topic) -> str:
    return " ".join(topic.terms[:_TERMS])


def _sides(topic: Topic) -> list[str]:
    return [f"{topic.praise:,}", f"{topic.blame:,}"]


def _headings(language: str, *keys: str) -> list[str]:
    return list(map(partial(phrase, language=language), keys))
