"""The few plain sentences that a summary opens with."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from yingping.core.sides import SHARED_GRADES
from yingping.render.wording import Figure, Wording, interval, joined, percent
from yingping.summary.shares import as_rows
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Platform, Shares, Topic, is_weighted

_POINTS, _THEMES, _ASPECTS = 3, 4, 2
_FEWEST_MENTIONS = 5
_NOTABLE_SHARE, _NOTABLE_COPIES = 0.01, 100
_SHORT_PART, _MONTH = 0.1, np.timedelta64(30, "D")


def sentences(summary: FilmSummary, say: Wording) -> list[str]:
    """Give a summary's opening sentences. The first names the film and counts its reviews."""
    return [*on_the_sample(summary, say), *_on_the_talk(summary, say)]


def on_the_sample(summary: FilmSummary, say: Wording) -> Iterator[str]:
    film = summary.film
    key = "said_reviews_dated" if film.first_day != film.last_day else "said_reviews"
    size = say.counted("reviews", film.reviews)
    yield say(key, title=say.title(film), reviews=size, first=film.first_day, last=film.last_day)
    yield from _on_the_dates(summary, say)
    if film.is_invented:
        yield say("said_invented")
    copies, texts = sum(each["copies"] for each in film.repeats), len(film.repeats)
    if copies and copies >= min(_NOTABLE_SHARE * film.reviews, _NOTABLE_COPIES):
        count = Figure(copies, rows=(summary.reviews.repeat >= 0).nonzero()[0])
        yield say("said_repeats" if texts > 1 else "said_one_repeat", count=count, texts=texts)
    if film.sampling == "mixed":
        yield say("said_mixed")
    elif film.sampling == "quota":
        yield say("said_quota")
        yield from _on_the_bands(summary, say)
    else:
        yield from _on_the_shares(film.overall, say)
    large = [each for each in film.platforms if each["reviews"] >= FEW_REVIEWS]
    for each in film.platforms if film.sampling == "mixed" else large * (len(large) > 1):
        yield _on_a_platform(each, say)
    if film.counted < FEW_REVIEWS:
        yield say("said_few")


def _on_the_dates(summary: FilmSummary, say: Wording) -> Iterator[str]:
    """Say when most reviews were written, where a few strays make the span seem far longer."""
    written = summary.reviews.day
    days = np.sort(written[~np.isnat(written)])
    if len(days) >= FEW_REVIEWS and (whole := days[-1] - days[0]) > _MONTH:
        strays = len(days) // 10
        firsts, lasts = days[: strays + 1], days[-strays - 1 :]
        at = (lasts - firsts).argmin()
        if lasts[at] - firsts[at] <= _SHORT_PART * whole:
            yield say(
                "said_mostly_within", when=within(firsts[at].item(), lasts[at].item(), say).strip()
            )


def within(first: date, last: date, say: Wording) -> str:
    return say("on_day" if first == last else "in_days", first=first, last=last)


def _on_the_shares(own: Platform, say: Wording) -> Iterator[str]:
    if shares := own["by_stars"]:
        key = "said_stars" if shares["reviews"] >= own["reviews"] else "said_some_stars"
        key = "said_labels" if own["mean_stars"] is None else key
        key = "said_stated" if own["sampling"] == "stated" else key
        rated = Figure(shares["reviews"], stars="rated", platform=own["platform"])
        yield say(key, count=rated, **percents(shares, own, "stars"))
        if own["is_unbalanced"]:
            yield say("said_lacks_a_band")
    if own["basis"] == "words" and (shares := own["by_words"]):
        low, high = interval(shares["good"])
        yield say("said_words", low=low, high=high, **percents(shares, own, "verdict"))


def _on_a_platform(own: Platform, say: Wording) -> str:
    said = joined(_on_the_shares(own, say), say("between_sentences"))
    fallback = say("sampling_quota" if own["sampling"] == "quota" else "no_words")
    name, listed = say.platform(own["platform"]), Figure(own["reviews"], platform=own["platform"])
    return say("on_platform", platform=name, count=listed, said=said or fallback)


def _on_the_bands(summary: FilmSummary, say: Wording) -> Iterator[str]:
    for band in summary.film.bands:
        topics, grade = [summary.topics[at] for at in band["topics"]], band["grade"]
        names = _with_counts(topics, band["mentions"], say, stars=grade)
        key = f"said_band_{topics[0].kind}" if topics else "said_band_size"
        count = Figure(band["reviews"], stars=grade)
        yield say(key, count=count, grade=say(grade).lower(), names=names)


def _on_the_talk(summary: FilmSummary, say: Wording) -> Iterator[str]:
    film = summary.film
    if film.sampling == "quota":
        return
    for side in ("praise", "blame"):
        if points := [each for each in summary.points(side)[:_POINTS] if each.reviews]:
            names = _with_counts(points, [each.reviews for each in points], say)
            yield say(f"said_points_{side}", names=names)
    themes = sorted(summary.shown("theme"), key=lambda each: -each.reviews)
    if themes := [each for each in themes[:_THEMES] if each.reviews >= _FEWEST_MENTIONS]:
        yield say("said_themes", names=say("comma").join(map(say.topic, themes)))
    for key in ("praised", "blamed", "divided"):
        yield from on_aspects(summary, key, say)
    for each in summary.shown("person")[:1]:
        if each.reviews >= _FEWEST_MENTIONS:
            yield say("said_person", name=each.name, **counts(each))


def _with_counts(topics: list[Topic], sizes: list[int], say: Wording, **filters: str) -> str:
    said = []
    for topic, size in zip(topics, sizes, strict=True):
        name = f"“{topic.name}”" if topic.kind == "point" else say.topic(topic)
        said.append(say("with_count", name=name, count=Figure(size, topic=topic.topic, **filters)))
    return joined(said, say("comma"))


def on_aspects(summary: FilmSummary, key: str, say: Wording) -> Iterator[str]:
    """Word the headline aspects under `key`, which is `praised`, `blamed` or `divided`."""
    aspects = (summary.aspects[name] for name in getattr(summary.film, key)[:_ASPECTS])
    # Weights may give the lead to the side that fewer of these reviews take.
    phrase = "sides_weighted" if any(map(is_weighted, summary.film.parts)) else "sides"
    names = [
        say(phrase, name=say.topic(each), share=percent(each.praised_share or 0), **counts(each))
        for each in aspects
    ]
    if names:
        yield say(f"said_{key}", names=joined(names, say("comma")))


def counts(topic: Topic) -> dict[str, Figure]:
    return {
        "count": Figure(topic.reviews, topic=topic.topic),
        "praise": Figure(topic.praise, topic=topic.topic, side="praise"),
        "blame": Figure(topic.blame, topic=topic.topic, side="blame"),
    }


def percents(shares: Shares, own: Platform, by: str, **filters: str) -> dict[str, object]:
    """Format shares `by` stars or verdict. Only unweighted ones link to their reviews."""
    said: dict[str, object] = {}
    for grade, (share, _, _) in zip(SHARED_GRADES, as_rows(shares), strict=True):
        figure = Figure(percent(share), platform=own["platform"], **filters, **{by: grade})
        said[grade] = figure if own["sampling"] == "plain" else figure.value
    return said
