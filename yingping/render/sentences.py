"""The few plain sentences that a summary opens with."""

from collections.abc import Iterator, Mapping
from typing import Any

from yingping.core.platforms import INVENTED
from yingping.render.wording import Wording, interval, percent
from yingping.summary.shares import as_rows
from yingping.summary.tables import FEW_REVIEWS, FilmSummary, Platform, Shares, Topic

_POINTS, _THEMES, _ASPECTS = 3, 4, 2
_FEWEST_MENTIONS = 5
_NOTABLE_SHARE, _NOTABLE_COPIES = 0.01, 100


def sentences(summary: FilmSummary, say: Wording) -> list[str]:
    """The first names the film, and says how many reviews it has."""
    return [*on_the_sample(summary, say), *_on_the_talk(summary, say)]


def on_the_sample(summary: FilmSummary, say: Wording) -> Iterator[str]:
    film = summary.film
    key = "said_one_review" if film.reviews == 1 else "said_reviews"
    key = "said_reviews_dated" if film.first_day != film.last_day else key
    yield say(
        key, title=say.title(film), count=film.reviews, first=film.first_day, last=film.last_day
    )
    if any(each["platform"] == INVENTED for each in film.platforms):
        yield say("said_invented")
    copies, texts = sum(each["copies"] for each in film.repeats), len(film.repeats)
    if copies and copies >= min(_NOTABLE_SHARE * film.reviews, _NOTABLE_COPIES):
        yield say("said_repeats" if texts > 1 else "said_one_repeat", count=copies, texts=texts)
    if film.sampling == "mixed":
        yield say("said_mixed")
    elif film.sampling == "quota":
        yield say("said_quota")
        yield from _on_the_bands(summary, say)
    else:
        yield from _on_the_shares(vars(film), film.counted, say)
    large = [each for each in film.platforms if each["reviews"] >= FEW_REVIEWS]
    for each in film.platforms if film.sampling == "mixed" else large * (len(large) > 1):
        yield _on_a_platform(each, say)
    if film.counted < FEW_REVIEWS:
        yield say("said_few")


def _on_the_shares(own: Mapping[str, Any], count: int, say: Wording) -> Iterator[str]:
    """`own` is a film or one of its platforms."""
    if shares := own["by_stars"]:
        key = "said_stars" if shares["reviews"] >= count else "said_some_stars"
        key = "said_stated" if own["sampling"] == "stated" else key
        yield say(key, count=shares["reviews"], **_percents(shares))
    if own["basis"] == "words" and (shares := own["by_words"]):
        low, high = interval(shares["good"])
        yield say("said_words", low=low, high=high, **_percents(shares))


def _on_a_platform(own: Platform, say: Wording) -> str:
    name, count = say.platform(own["platform"]), own["reviews"]
    said = say("between_sentences").join(_on_the_shares(own, count, say))
    fallback = say("sampling_quota" if own["sampling"] == "quota" else "no_words")
    return say("on_platform", platform=name, count=count, said=said or fallback)


def _on_the_bands(summary: FilmSummary, say: Wording) -> Iterator[str]:
    for band in summary.film.bands:
        topics = [summary.topics[at] for at in band["topics"]]
        names = _with_counts(topics, band["mentions"], say)
        key = f"said_band_{topics[0].kind}" if topics else "said_band_size"
        yield say(key, count=band["reviews"], grade=say(band["grade"]).lower(), names=names)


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
        aspects = (summary.aspects[name] for name in getattr(film, key)[:_ASPECTS])
        sides = [say("sides", name=say.topic(a), praise=a.praise, blame=a.blame) for a in aspects]
        if sides:
            yield say(f"said_{key}", names=say("comma").join(sides))
    for each in summary.shown("person")[:1]:
        if each.reviews >= _FEWEST_MENTIONS:
            yield say(
                "said_person",
                name=each.name,
                count=each.reviews,
                praise=each.praise,
                blame=each.blame,
            )


def _with_counts(topics: list[Topic], counts: list[int], say: Wording) -> str:
    names = (f"“{each.name}”" if each.kind == "point" else say.topic(each) for each in topics)
    pairs = zip(names, counts, strict=True)
    return say("comma").join(say("with_count", name=name, count=count) for name, count in pairs)


def _percents(shares: Shares) -> dict[str, str]:
    good, middling, bad = (percent(own[0]) for own in as_rows(shares))
    return {"good": good, "middling": middling, "bad": bad}
