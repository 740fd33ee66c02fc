"""The short written report on one film, as plain data. The document and the page both show it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from yingping.render.news import FilmNews
from yingping.render.quotable import quotable
from yingping.render.sentences import counts, on_aspects, on_the_sample, percents
from yingping.render.wording import Figure, Wording, joined, percent, shortened, signed
from yingping.summary.shares import as_rows
from yingping.summary.tables import (
    FEW_REVIEWS,
    FilmSummary,
    Period,
    Platform,
    Shares,
    Topic,
    leading_shares,
)

_POINTS, _PEOPLE, _REASONS, _ALERTS, _SORE_TOPICS = 5, 4, 2, 2, 2
# As many of each unit as fit across a page.
_PERIODS = {"day": 9, "week": 9, "month": 7, "year": 9}
_FEWEST_MENTIONS, _FEWEST_AT_RISK, _LEAST_SHARE_AT_RISK = 5, 10, 0.02
_ENOUGH_COVERED, _LEAST_LEANING = 0.8, 0.1
_SITES, _FEWEST_FOR_STARS = 3, 3
_LONGEST_COPY = 40


class _Rated(NamedTuple):
    period: Period
    shares: Shares


class Section(NamedTuple):
    name: str
    """The key of its heading."""
    lines: list[str]
    table: Sequence[list[str]] = ()
    """The headings come first. The page draws the same figures in its own way."""


def written_sections(news: FilmNews, say: Wording) -> list[Section]:
    summary = news.summary
    return [
        Section("verdict", [_verdict(summary, say), *list(on_the_sample(summary, say))[1:]]),
        _points(summary, "praise", say),
        _points(summary, "blame", say),
        Section("people", list(_people(summary, say)) or [say("no_people")]),
        _trend(news, say),
        Section("risks", list(_risks(news, say)) or [say("no_risks")]),
        Section("quotable", list(quotable(summary, say)) or [say("no_quotable")]),
    ]


def lead(share: list[float], other: list[float]) -> int:
    """1 if a share is clearly above the other, -1 if below, and 0 if their intervals overlap."""
    return (share[1] > other[2]) - (share[2] < other[1])


def standing(shares: Shares, other: Shares) -> int:
    """As `lead`, for the good and the bad share together."""
    return min(max(lead(shares["good"], other["good"]) - lead(shares["bad"], other["bad"]), -1), 1)


def _verdict(summary: FilmSummary, say: Wording) -> str:
    verdicts = []
    for part in summary.film.parts:
        shares = leading_shares(part)
        if not shares or shares["reviews"] < FEW_REVIEWS:
            continue
        good, middling, bad = as_rows(shares)
        lows = {"good": good[1], "middling": middling[1], "bad": bad[1]}
        most = [name for name, low in lows.items() if low > 0.5]
        even = "lukewarm" if middling[0] > max(good[0], bad[0]) else "divided"
        leaning = lead(good, bad) * (abs(good[0] - bad[0]) >= _LEAST_LEANING)
        key = most[0] if most else ("leans_bad", even, "leans_good")[leaning + 1]
        said, stars = say(f"verdict_{key}"), part["mean_stars"]
        said = say("with_mean", said=said, stars=stars) if stars else say("sentence", said=said)
        verdicts.append(_on(part["platform"], said, say))
        # The whole sample may look well while its latest reviews do not.
        rated = _telling_periods(summary, part["platform"])
        if rated and (way := standing(rated[-1].shares, rated[0].shares)):
            verdicts.append(say("has_risen" if way > 0 else "has_fallen"))
    return say("between_sentences").join(verdicts) or say("no_verdict")


def _on(platform: str, said: str, say: Wording) -> str:
    return say("of_film", film=say.platform(platform), message=said) if platform else said


def _points(summary: FilmSummary, side: str, say: Wording) -> Section:
    points = [each for each in summary.points(side)[:_POINTS] if each.reviews]
    # Platforms that differ get a column each, since no one figure would hold for them all.
    starred = [part for part in summary.film.parts if part["mean_stars"] is not None][:_SITES]
    sites = ([part["platform"]] * bool(part["platform"]) for part in starred)
    of_stars = (" · ".join([say("their_stars"), *map(say.platform, own)]) for own in sites)
    rows = [[say("point"), say("reviews"), *of_stars]]
    for each in points:
        stars = (_their_stars(summary, each, part) for part in starred)
        text = say("point_in_own_words", point=each.name) if each.is_own else each.name
        rows.append([text, f"{each.reviews:,}", *stars])
    aspects = on_aspects(summary, "praised" if side == "praise" else "blamed", say)
    lines = [*[say("no_points")] * (not points), *aspects]
    return Section(f"points_{side}", lines, rows if points else [])


def _their_stars(summary: FilmSummary, point: Topic, part: Platform) -> str:
    """The mean stars of the reviews that make a point, and their distance from the mean."""
    mean, gap = part["mean_stars"] or 0, point.stars_gap
    if part["platform"]:
        own = summary.reviews[summary.mentions.of_topic(point.topic).review]
        own = own[(own.platform == part["platform"]) & ~np.isnan(own.stars)]
        is_enough = len(own) >= _FEWEST_FOR_STARS
        gap = float(np.average(own.stars, weights=own.weight)) - mean if is_enough else None
    return "–" if gap is None else f"{mean + gap:.1f}★ ({signed(gap)})"


def _people(summary: FilmSummary, say: Wording) -> Iterator[str]:
    for person in summary.shown("person")[:_PEOPLE]:
        if person.reviews >= _FEWEST_MENTIONS:
            said = [say("judged", name=person.name, **counts(person))]
            reasons = summary.reasons(person)
            for side, other in (("praise", "blame"), ("blame", "praise")):
                own = [each for each in reasons if getattr(each, side) > getattr(each, other)]
                if names := [say.gloss(each) or each.name for each in own[:_REASONS]]:
                    said.append(say(f"{side}_for", names=say("comma").join(names)))
            yield joined(said, say("between_sentences"))


def _trend(news: FilmNews, say: Wording) -> Section:
    film, part = news.summary.film, news.summary.film.parts[0]
    rated = _telling_periods(news.summary, part["platform"])
    good_news = list(_alerts(news, say, are_better=True))
    if not rated:
        key = "quota_drawn" if part["sampling"] == "quota" else "no_trend"
        why = say(key if film.first_day else "no_dates", name=news.title)
        return Section("trend", [_on(part["platform"], why, say), *good_news])
    way, unit = standing(rated[-1].shares, rated[0].shares), rated[0].period.unit
    key = ("trend_worse", "trend_steady", "trend_better")[way + 1]
    table = [
        [say(f"by_{unit}"), *(_name(each)[5 * (unit in ("day", "week")) :] for each, _ in rated)],
        [say("reviews"), *(f"{shares['reviews']:,}" for _, shares in rated)],
        [say("good"), *(percent(shares["good"][0]) for _, shares in rated)],
        [say("bad"), *(percent(shares["bad"][0]) for _, shares in rated)],
    ]
    return Section("trend", [_move(key, rated[0], rated[-1], part, say), *good_news], table)


def _rated(summary: FilmSummary, unit: str, platform: str) -> list[_Rated]:
    """The periods whose shares rest on enough reviews to be quoted."""
    own = (each for each in summary.periods if (each.unit, each.platform or "") == (unit, platform))
    rated = (_Rated(each, each.shares) for each in own if each.shares)
    return [each for each in rated if each.shares["reviews"] >= FEW_REVIEWS]


def _telling_periods(summary: FilmSummary, platform: str) -> list[_Rated]:
    """The latest few periods, in the finest unit that covers nearly as many reviews as any."""
    units = [_rated(summary, unit, platform)[-most:] for unit, most in _PERIODS.items()]
    sizes = [sum(period.reviews for period, _ in own) * (len(own) > 1) for own in units]
    enough = max(_ENOUGH_COVERED * max(sizes), 1)
    return next((own for own, size in zip(units, sizes, strict=True) if size >= enough), [])


def _name(period: Period) -> str:
    return str(period.first)[: {"month": 7, "year": 4}.get(period.unit)]


def _move(key: str, first: _Rated, last: _Rated, part: Platform, say: Wording) -> str:
    ends, by = {}, "stars" if part["basis"] == "stars" else "verdict"
    for end, (period, shares) in (("before", first), ("after", last)):
        within = {"from": str(period.first), "to": str(period.last)}
        count = Figure(shares["reviews"], platform=part["platform"], **within, **{by: "rated"})
        figures = percents(shares, part, by, **within) | {"count": count}
        when = say(f"in_{period.unit}", date=_name(period))
        ends[end] = say("period_shares", when=when, **figures)
    return _on(part["platform"], say(key, **ends), say)


def _alerts(news: FilmNews, say: Wording, are_better: bool) -> Iterator[str]:
    alerts = [*filter(None, [*news.changes.alerts, news.changes.past_turn])]
    alerts = [each for each in alerts if each.kind != "surge"]
    alerts = [each for each in alerts if (each.detail == "better") == are_better]
    for alert in sorted(alerts, key=lambda each: -each.severity)[:_ALERTS]:
        reasons = [
            say("with_count", name=f"“{each.text}”", count=Figure(len(each.rows), rows=each.rows))
            for each in alert.reasons[:_REASONS]
        ]
        why = [say("said_newly", names=joined(reasons, say("comma")))] if reasons else []
        yield joined([news.message(alert), *why], say("between_sentences"))


def _risks(news: FilmNews, say: Wording) -> Iterator[str]:
    summary, film = news.summary, news.summary.film
    yield from _alerts(news, say, are_better=False)
    fewest = max(_FEWEST_AT_RISK, _LEAST_SHARE_AT_RISK * film.counted)
    topics = [*summary.shown("theme"), *summary.shown("person")]
    sore = [each for each in topics if each.blame >= max(fewest, 3 * each.praise)]
    # A topic costs the rating what its reviews lack of the mean, taken together.
    sore.sort(key=lambda each: (each.reviews * min(each.stars_gap or 0, 0), -each.blame))
    if film.sampling == "quota" or film.counted < FEW_REVIEWS:
        sore = []
        yield say("risks_unknown")
    for each in sore[:_SORE_TOPICS]:
        gap = round(each.stars_gap or 0, 1)
        key = "sore_and_costly" if gap < 0 else "sore"
        yield say(key, name=say.topic(each), stars=-gap, **counts(each))
    for at, repeat in enumerate(film.repeats[:1]):
        if repeat["copies"] >= _FEWEST_AT_RISK:
            copies = Figure(repeat["copies"], rows=(summary.reviews.repeat == at).nonzero()[0])
            yield say("pasted_risk", copies=copies, text=shortened(repeat["text"], _LONGEST_COPY))
