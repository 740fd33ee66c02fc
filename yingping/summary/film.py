"""One film's summary: grade its reviews, find its topics, and count."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from yingping.core.arrays import rows_by
from yingping.core.sides import BAD, GOOD, MIDDLING, UNKNOWN
from yingping.corpus.labels import NO_LABEL
from yingping.opinions.aspects import Aspects, built_in_aspects
from yingping.summary.aspects import find_aspects
from yingping.summary.corrections import Correction, corrected_points, with_topics, with_verdicts
from yingping.summary.counting import count
from yingping.summary.facts import FilmFacts
from yingping.summary.from_words import ErrorProfile
from yingping.summary.passages import Passages
from yingping.summary.ratings import Ratings
from yingping.summary.repeats import find_repeats
from yingping.summary.sampling import listings_of
from yingping.summary.scored import Scored
from yingping.summary.shares import chances_of_grades, grades_by_stars, grades_by_words
from yingping.summary.tables import FilmSummary, Findings, Repeat, Reviews, Topic
from yingping.summary.talk import Talk
from yingping.text.normalise import as_shown

# Words disagree with their stars when the model gives the stars' side less than this.
_DISAGREES_BELOW = 0.2


def summarise_film(
    table: pa.Table,
    facts: FilmFacts,
    record: Mapping[str, Any],
    digest: str = "",
    previous: Sequence[Topic] = (),
    corrections: Sequence[Correction] = (),
) -> FilmSummary:
    """Summarise a `table` of stored reviews and their scores. `record` is the model's record.

    `previous` has the last summary's points, which keep their texts while they hold.
    `corrections` are not applied here, but the points that they name are kept.
    """
    scored = Scored(table)
    reviews, repeats = _graded(scored)
    rows = np.flatnonzero(reviews.is_counted)
    passages = Passages(scored, rows)
    talk = Talk(passages, facts, previous, corrected_points(corrections))
    aspects = find_aspects(
        passages, Aspects(facts.aspects) if facts.aspects else built_in_aspects()
    )
    found = [aspects, talk.findings()]
    ratings = Ratings(reviews, facts, ErrorProfile.of(record))
    return count(facts, digest, ratings, repeats, Findings.join(found))


def shown(reviews: pa.Table) -> pa.Table:
    """Strip users' names, links and HTML from the texts, since no summary may hold them."""
    texts = pa.array(map(as_shown, reviews["text"].to_pylist()), pa.string())
    return reviews.set_column(reviews.column_names.index("text"), "text", texts)


def corrected(
    summary: FilmSummary,
    corrections: Sequence[Correction],
    facts: FilmFacts,
    record: Mapping[str, Any],
    digest: str = "",
) -> FilmSummary:
    """Apply corrections and recount. Topics are not searched for again, so this is fast."""
    for each in corrections:
        if each.action == "shares":
            stated = dict(zip("hml", map(float, each.values), strict=True))
            facts = replace(facts, stated=stated, is_stated_by_user=True)
    found = Findings(list(summary.topics), summary.mentions)
    found = with_topics(summary.reviews, found, corrections)
    reviews, found = with_verdicts(summary.reviews, found, corrections)
    ratings = Ratings(reviews, facts, ErrorProfile.of(record))
    return count(facts, digest, ratings, summary.film.repeats, found)


def _graded(scored: Scored) -> tuple[Reviews, list[Repeat]]:
    ids, times, platforms, listings, files, trained_on = (
        scored.table[name].to_numpy()
        for name in ("id", "time", "platform", "listing", "source", "trained_on")
    )
    repeats, repeat, is_counted = find_repeats(scored.text, times)
    rating, listings = grades_by_stars(scored.stars), listings.copy()
    by_label = np.select([scored.label == 1, scored.label == 0], [GOOD, BAD], UNKNOWN)
    for rows in rows_by(platforms).values():
        if (rating[rows] == UNKNOWN).all():
            rating[rows] = by_label[rows]
        own = rows[is_counted[rows]]
        listings[own] = listings_of(listings[own], files[own], rating[own], scored.stars[own])
    chances = chances_of_grades(scored.p_stars)
    agreement = np.abs(1 - scored.label - scored.p_positive)
    reviews = Reviews(
        id=ids,
        text=scored.text,
        stars=scored.stars,
        time=times,
        votes=scored.table["votes"].fill_null(0).to_numpy(),
        platform=platforms,
        listing=listings,
        rating=rating,
        verdict=grades_by_words(chances),
        p_positive=scored.p_positive,
        p_bad=chances[:, BAD],
        p_middling=chances[:, MIDDLING],
        p_good=chances[:, GOOD],
        disagrees=(scored.label != NO_LABEL) & (agreement < _DISAGREES_BELOW),
        trained_on=trained_on,
        repeat=repeat,
        weight=is_counted.astype(float),
    )
    return reviews, repeats
