"""From a film's reviews and the mentions found in them, to every figure of its summary."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from yingping.core.arrays import Flags, Floats
from yingping.core.sides import BLAME, NO_SIDE, PRAISE, SHARED_GRADES
from yingping.summary.facts import FilmFacts
from yingping.summary.periods import likely_release, periods_of
from yingping.summary.quotations import quotations
from yingping.summary.ratings import Ratings, leading_grades, rated
from yingping.summary.shares import effective_size, rounded, wilson
from yingping.summary.tables import (
    Band,
    Film,
    FilmSummary,
    Findings,
    Mentions,
    Repeat,
    Reviews,
    Tally,
    Topic,
)

_SHOWN_THEMES = 15
_QUOTATIONS = 3
_TOPICS_OF_A_BAND, _FEWEST_IN_A_BAND = 3, 3
_FEWEST_FOR_A_HEADLINE, _LEAST_SHARE_FOR_A_HEADLINE = 5, 0.02
_SIGNIFICANCE = 0.05


def count(
    facts: FilmFacts, digest: str, ratings: Ratings, repeats: list[Repeat], found: Findings
) -> FilmSummary:
    """Build a film's summary. Shares, mean stars and topic order are weighted, but not counts."""
    reviews, overall = ratings.reviews, ratings.overall
    found = _ranked(replace(found, mentions=found.mentions.once_each()), reviews.weight)
    mentions = found.mentions.once_each()
    topics = list(_counted(found.topics, mentions, ratings))
    periods = list(periods_of(reviews, leading_grades(reviews, overall), None))
    for each in ratings.platforms if len(ratings.platforms) > 1 else ():
        own = reviews[reviews.platform == each["platform"]]
        periods += periods_of(own, leading_grades(own, each), each["platform"])
    days = [each.first for each in periods if each.unit == "day" and each.platform is None]
    film = Film(
        facts.key,
        facts.title,
        digest,
        reviews=len(reviews),
        counted=int(reviews.is_counted.sum()),
        rated=rated(reviews),
        trained_on=int(reviews.trained_on[reviews.is_counted].sum()),
        sampling=overall["sampling"],
        is_unbalanced=overall["is_unbalanced"],
        basis=overall["basis"],
        by_stars=overall["by_stars"],
        by_words=overall["by_words"],
        mean_stars=overall["mean_stars"],
        platforms=ratings.platforms,
        bands=list(_bands(topics, mentions, reviews)) if overall["sampling"] == "quota" else [],
        **_headlines([] if overall["is_unbalanced"] else topics, mentions, reviews),
        repeats=repeats,
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        release=likely_release(reviews.day[reviews.is_counted]),
    )
    return FilmSummary(film, topics, periods, reviews, mentions)


def _ranked(found: Findings, weights: Floats) -> Findings:
    """Rank the topics by their weighted sizes. Without weights, they keep the order found."""
    if np.isin(weights, [0, 1]).all():
        return found
    topics, once = found.topics, found.mentions[found.mentions.is_first_of_review]
    sizes = np.bincount(once.topic, weights[once.review], len(topics))
    # Themes are found most notable first, and a common but bland one must not climb to the top.
    minor = set([at for at, each in enumerate(topics) if each.kind == "theme"][_SHOWN_THEMES + 5 :])
    order = sorted(
        range(len(topics)), key=lambda at: (not topics[at].is_own, at in minor, -sizes[at])
    )
    return found.take(order)


def _counted(topics: list[Topic], mentions: Mentions, ratings: Ratings) -> Iterator[Topic]:
    overall = _tallies(mentions, len(topics), ratings)
    of_platforms = [overall]
    if len(ratings.rows) > 1:
        parts = (mentions[np.isin(mentions.review, rows)] for rows in ratings.rows.values())
        of_platforms = [_tallies(each, len(topics), ratings) for each in parts]
    themes, has_shares = 0, not ratings.overall["is_unbalanced"]
    for at, (topic, tally) in enumerate(zip(topics, overall, strict=True)):
        themes += topic.kind == "theme" and not topic.is_own
        is_shown = topic.kind != "theme" or topic.is_own or themes <= _SHOWN_THEMES
        # Corrections may take every review out of a reviewer's point.
        is_shown &= topic.kind != "point" or topic.is_own or tally["reviews"] > 0
        quoted = []
        if is_shown and topic.kind != "reason":
            sides = [PRAISE] * bool(tally["praise"]) + [BLAME] * bool(tally["blame"])
            own, word = mentions.of_topic(at), _word_to_quote(topic)
            for side in sides or [NO_SIDE]:
                quoted += quotations(ratings.reviews, own, side, _QUOTATIONS, word)
        yield replace(
            topic,
            topic=at,
            is_shown=is_shown,
            reviews=tally["reviews"],
            praise=tally["praise"],
            blame=tally["blame"],
            praised_share=tally["praised"][0] if tally["praised"] and has_shares else None,
            stars_gap=tally["stars_gap"],
            platforms=[each[at] for each in of_platforms if topic.kind in ("aspect", "point")],
            quotations=quoted,
        )


def _word_to_quote(topic: Topic) -> str:
    """An unlisted theme's other terms may only share its reviews, so its name must be quoted."""
    name, is_unlisted = topic.name.strip("《》"), not (topic.english or topic.is_own)
    return name if topic.kind == "theme" and is_unlisted and name in topic.terms else ""


def _tallies(mentions: Mentions, topics: int, ratings: Ratings) -> list[Tally]:
    def summed(values: Floats | Flags) -> list[float]:
        return list(np.bincount(mentions.topic, values, topics).tolist())

    gap, weight = ratings.stars_gaps[mentions.review], ratings.reviews.weight[mentions.review]
    once, praises = mentions.is_first_of_review, mentions.side == PRAISE
    blames, starred = mentions.side == BLAME, once & ~np.isnan(gap)
    counts = zip(*map(summed, (once, praises, blames, starred)), strict=True)
    sided = (praises | blames) * weight
    shares = zip(*map(summed, (praises * weight, sided, sided * sided)), strict=True)
    gaps = zip(summed(starred * weight * np.nan_to_num(gap)), summed(starred * weight), strict=True)
    return [
        Tally(
            reviews=int(size),
            praise=int(praise),
            blame=int(blame),
            with_stars=int(with_stars),
            praised=rounded(wilson(pro / both, both**2 / squares)) if both else None,
            stars_gap=round(gap_sum / gap_weight, 4) if gap_weight else None,
        )
        for (size, praise, blame, with_stars), (pro, both, squares), (gap_sum, gap_weight) in zip(
            counts, shares, gaps, strict=True
        )
    ]


def _headlines(topics: list[Topic], mentions: Mentions, reviews: Reviews) -> dict[str, list[str]]:
    """List the aspects on which praise leads, blame leads or opinion divides, largest first."""
    fewest = max(_FEWEST_FOR_A_HEADLINE, _LEAST_SHARE_FOR_A_HEADLINE * reviews.is_counted.sum())
    found: dict[str, dict[str, float]] = {"praised": {}, "blamed": {}, "divided": {}}
    for topic in (each for each in topics if each.kind == "aspect"):
        own = mentions.of_topic(topic.topic)
        weights = reviews.weight[own.review]
        praise, blame = (float(weights[own.side == side].sum()) for side in (PRAISE, BLAME))
        if max(praise, blame) < fewest:
            continue
        # This is a sign test, on the effective number of reviews.
        size = round(effective_size(weights))
        leading = round(size * max(praise, blame) / (praise + blame))
        if _chance_of_at_least(leading, size) < _SIGNIFICANCE:
            found["praised" if praise > blame else "blamed"][topic.name] = max(praise, blame)
        elif min(praise, blame, topic.praise, topic.blame) >= 2 * _FEWEST_FOR_A_HEADLINE:
            found["divided"][topic.name] = praise + blame
    return {key: sorted(own, key=own.__getitem__, reverse=True) for key, own in found.items()}


def _chance_of_at_least(heads: int, tosses: int) -> float:
    """Compute a fair coin's binomial tail, since SciPy's is slow to import."""
    tails = np.arange(1, tosses - heads + 1)
    ways = np.append(0, np.log((tosses - tails + 1) / tails).cumsum())
    return float(np.exp(ways - tosses * np.log(2)).sum())


def _bands(topics: list[Topic], mentions: Mentions, reviews: Reviews) -> Iterator[Band]:
    """Yield the top topics of the good, middling and bad reviews, which no quota distorts."""
    once = mentions[mentions.is_first_of_review]
    for name, grade in SHARED_GRADES.items():
        is_own = reviews.is_counted & (reviews.rating == grade)
        sizes = np.bincount(once.topic[is_own[once.review]], minlength=len(topics)).tolist()
        made = [each for each in topics if each.is_shown and sizes[each.topic] >= _FEWEST_IN_A_BAND]
        points, themes = ([t.topic for t in made if t.kind == kind] for kind in ("point", "theme"))
        first = sorted(points or themes, key=lambda at: -sizes[at])[:_TOPICS_OF_A_BAND]
        if size := int(is_own.sum()):
            yield Band(grade=name, reviews=size, topics=first, mentions=[sizes[at] for at in first])
