"""The few plain sentences that a summary opens with."""

from collections.abc import Iterator
from functools import partial

from yingping.summary.film import FEW_REVIEWS, FilmSummary
from yingping.summary.shares import GRADES, Shares
from yingping.summary.wording import interval, percent, phrase, topic_name

_THEMES, _ASPECTS = 4, 2
_FEWEST_MENTIONS = 5
_NOTABLE_SHARE, _NOTABLE_COPIES = 0.01, 100


def sentences(film: FilmSummary, language: str = "en") -> list[str]:
    """The first names the film, and says how many reviews it has."""
    return [*_on_the_sample(film, language), *_on_the_talk(film, language)]


def _on_the_sample(film: FilmSummary, language: str) -> Iterator[str]:
    say = partial(phrase, language=language)
    title, count = film.title or say("no_film"), len(film.rows)
    if film.dates and film.dates[1] != film.dates[2]:
        yield say(
            "reviews_dated", title=title, count=count, first=film.dates[1], last=film.dates[2]
        )
    else:
        yield say("one_review" if count == 1 else "reviews", title=title, count=count)
    copies, texts = sum(each.copies for each in film.repeats), len(film.repeats)
    if copies and copies >= min(_NOTABLE_SHARE * count, _NOTABLE_COPIES):
        yield say("repeats" if texts > 1 else "one_repeat", count=copies, texts=texts)
    rated = film.by_stars.reviews / len(film.counted) if film.by_stars else 0
    if film.by_stars:
        key = "by_stars" if rated == 1 else "by_some_stars"
        yield say(key, count=film.by_stars.reviews, **_percents(film.by_stars))
    if film.by_words and rated < 0.5 and rated * len(film.counted) < FEW_REVIEWS:
        low, high = interval(film.by_words.good)
        yield say("by_words", low=low, high=high, **_percents(film.by_words))
    if film.sampling == "uncorrected":
        yield say("uncorrected")
    if len(film.counted) < FEW_REVIEWS:
        yield say("few")


def _on_the_talk(film: FilmSummary, language: str) -> Iterator[str]:
    say = partial(phrase, language=language)
    themes = [each for each in film.themes if each.name not in film.collection.own_themes]
    if themes := [each for each in themes[:_THEMES] if each.reviews >= _FEWEST_MENTIONS]:
        yield say("themes", names=say("comma").join(topic_name(each, language) for each in themes))
    for key, aspects in vars(film.headlines).items():
        names = [
            say("sides", name=topic_name(each, language), praise=each.praise, blame=each.blame)
            for each in aspects[:_ASPECTS]
        ]
        if names:
            yield say(key, names=say("comma").join(names))
    for each in film.people[:1]:
        if each.reviews >= _FEWEST_MENTIONS:
            yield say(
                "person", name=each.name, count=each.reviews, praise=each.praise, blame=each.blame
            )


def _percents(shares: Shares) -> dict[str, str]:
    return {grade: percent(getattr(shares, grade).value) for grade in GRADES}
