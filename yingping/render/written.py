"""The short written report on one film, as plain data. The document and the page both show it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from yingping.changes.news import Reason, Trend
from yingping.render.news import FilmNews
from yingping.render.quotable import quotable
from yingping.render.sentences import counts, on_aspects, on_the_sample
from yingping.render.trend import course, trend_sentences, trend_table
from yingping.render.wording import Figure, Wording, joined, percent, shortened, tenths
from yingping.summary.shares import as_rows, lead
from yingping.summary.tables import (
    FEW_REVIEWS,
    FilmSummary,
    Platform,
    Topic,
    is_weighted,
    leading_shares,
)
from yingping.text.lexicon import synonyms

_POINTS, _PEOPLE, _REASONS, _ALERTS, _BLAMED_TOPICS = 5, 4, 2, 2, 2
_FEWEST_MENTIONS, _FEWEST_AT_RISK, _LEAST_SHARE_AT_RISK = 5, 10, 0.02
_LEAST_LEANING, _LEAST_COST, _LEAST_SHARE_BLAMING = 0.1, 0.3, 1 / 3
_FEWEST_FOR_A_REASON, _LEAST_SHARE_OF_A_REASON = 3, 0.05
_SITES, _FEWEST_FOR_STARS = 3, 5
_LONGEST_TEXT = 40


class Section(NamedTuple):
    name: str
    """The key of its heading."""
    lines: list[str]
    table: Sequence[list[str]] = ()
    """The headings come first. The page draws the same figures in its own way."""


def written_sections(news: FilmNews, say: Wording) -> list[Section]:
    summary = news.summary
    trends = [news.changes.trends.get(part["platform"], Trend()) for part in summary.film.parts]
    return [
        Section(
            "verdict", [_verdict(summary, trends, say), *list(on_the_sample(summary, say))[1:]]
        ),
        _points(summary, "praise", say),
        _points(summary, "blame", say),
        Section("people", list(_people(summary, say)) or [say("no_people")]),
        _trend(news, trends[0], say),
        Section("risks", list(_risks(news, say)) or [say("no_risks")]),
        Section("quotable", list(quotable(summary, say)) or [say("no_quotable")]),
    ]


def _verdict(summary: FilmSummary, trends: list[Trend], say: Wording) -> str:
    verdicts = []
    for part, trend in zip(summary.film.parts, trends, strict=True):
        shares = leading_shares(part)
        if not shares or (shares["reviews"] < FEW_REVIEWS and part["sampling"] != "stated"):
            continue
        good, middling, bad = as_rows(shares)
        lows = {"good": good[1], "middling": middling[1], "bad": bad[1]}
        most = [name for name, low in lows.items() if low > 0.5]
        even = "lukewarm" if middling[0] > max(good[0], bad[0]) else "divided"
        leaning = lead(good, bad) * (abs(good[0] - bad[0]) >= _LEAST_LEANING)
        key = most[0] if most else ("leans_bad", even, "leans_good")[leaning + 1]
        said, stars = say(f"verdict_{key}"), part["mean_stars"]
        said = say("once_weighted", said=said) if is_weighted(part) else said
        said = say("with_mean" if stars else "sentence", said=said, stars=tenths(stars or 0))
        verdicts.append(_on(part["platform"], said, say))
        # The overall rating may be good while the latest reviews are bad.
        if trend.directions:
            verdicts.append(say("sentence", said=course(trend, say)))
    return say("between_sentences").join(verdicts) or say("no_verdict")


def _on(platform: str, said: str, say: Wording) -> str:
    return say("of_film", film=say.platform(platform), message=said) if platform else said


def _points(summary: FilmSummary, side: str, say: Wording) -> Section:
    made = [each for each in summary.points(side) if each.reviews]
    points = made[:_POINTS] + [each for each in made[_POINTS:] if each.is_own]
    # Platforms that differ get a column each, since no one figure would hold for them all.
    starred = [part for part in summary.film.parts if part["mean_stars"] is not None][:_SITES]
    sites = ([part["platform"]] * bool(part["platform"]) for part in starred)
    of_stars = (" · ".join([say("their_stars"), *map(say.platform, own)]) for own in sites)
    rows = [[say("point"), say("reviews"), *of_stars]]
    for each in points:
        stars = (_their_stars(summary, each, part) for part in starred)
        text = shortened(each.name, _LONGEST_TEXT)
        text = say("point_in_own_words", point=text) if each.is_own else text
        rows.append([text, _size_of(each, summary), *stars])
    aspects = on_aspects(summary, "praised" if side == "praise" else "blamed", say)
    lines = [*[say("no_points")] * (not points), *aspects]
    return Section(f"points_{side}", lines, rows if points else [])


def _size_of(point: Topic, summary: FilmSummary) -> str:
    """Give a point's count, with its share unless the sample's mix of ratings would bias that."""
    film, share = summary.film, percent(point.reviews / summary.film.counted)
    is_fair = film.counted >= FEW_REVIEWS and all(
        part["sampling"] == "plain" for part in film.parts
    )
    return f"{point.reviews:,} ({share})" if is_fair else f"{point.reviews:,}"


def _their_stars(summary: FilmSummary, point: Topic, part: Platform) -> str:
    """Format the mean stars of the reviews that make a point, and their gap from the mean."""
    tallies = [summary.tally(point, part["platform"])] if part["platform"] else point.platforms
    gap = tallies[0]["stars_gap"] if part["platform"] else point.stars_gap
    if gap is None or sum(each["with_stars"] for each in tallies) < _FEWEST_FOR_STARS:
        return "–"
    return f"{tenths((part['mean_stars'] or 0) + gap)}★ ({tenths(gap, '+')})"


def _people(summary: FilmSummary, say: Wording) -> Iterator[str]:
    for person in summary.shown("person")[:_PEOPLE]:
        if person.reviews >= _FEWEST_MENTIONS:
            said = [say("judged", name=person.name, **counts(person))]
            sides = ("praise", "blame")[:: 1 if person.praise >= person.blame else -1]
            for side, other in (sides, sides[::-1]):
                # Among many clauses, a few will name some craft by chance.
                fewest = max(_FEWEST_FOR_A_REASON, _LEAST_SHARE_OF_A_REASON * getattr(person, side))
                names = [
                    say("with_count", name=say.gloss(each) or each.name, count=counts(each)[side])
                    for each in summary.reasons(person)
                    if getattr(each, side) >= max(fewest, 2 * getattr(each, other))
                ]
                if names:
                    said.append(say(f"{side}_for", names=joined(names[:_REASONS], say("comma"))))
                # The reasons of a small minority, told alone, would misreport the person.
                elif getattr(person, side) >= 2 * getattr(person, other):
                    break
            yield joined(said, say("between_sentences"))


def _trend(news: FilmNews, trend: Trend, say: Wording) -> Section:
    film, part = news.summary.film, news.summary.film.parts[0]
    good_news = list(_alerts(news, say, are_better=True))
    if not trend.columns:
        key = "quota_drawn" if part["is_unbalanced"] else "no_trend"
        why = say(key if film.first_day else "no_dates", name=news.title)
        return Section("trend", [_on(part["platform"], why, say), *good_news])
    said = trend_sentences(news.summary, part, trend, say)
    lines = [_on(part["platform"], each, say) for each in said]
    return Section("trend", lines + good_news, trend_table(trend, part["platform"], say))


def _alerts(news: FilmNews, say: Wording, are_better: bool) -> Iterator[str]:
    alerts = [*filter(None, [*news.changes.alerts, news.changes.past_turn])]
    alerts = [each for each in alerts if each.kind != "surge"]
    alerts = [each for each in alerts if (each.detail == "better") == are_better]
    told: set[int] = set()
    for alert in sorted(alerts, key=lambda each: -each.severity)[:_ALERTS]:
        # What two reviews share is a lead for the brief, but too little to hand in as a cause.
        sure = [each for each in alert.reasons if len(each.rows) >= _FEWEST_FOR_A_REASON]
        # Two alerts may have one cause, and its reviews must not seem to be twice as many.
        new = [each for each in sure if 2 * len(told & {*each.rows}) <= len(each.rows)]
        told.update(*(each.rows for each in new[:_REASONS]))
        reasons = [_reason(each, say) for each in new[:_REASONS]]
        said = [news.message(alert)]
        said += [say("alert_unweighted")] * any(map(is_weighted, news.summary.film.parts))
        if reasons:
            said.append(say("said_newly", names=joined(reasons, say("comma"))))
        elif not sure and (instead := news.without_reason(alert)):
            said.append(instead)
        yield joined(said, say("between_sentences"))


def _reason(reason: Reason, say: Wording) -> str:
    count, words = Figure(len(reason.rows), rows=reason.rows), say("comma").join(reason.terms)
    if not words:
        return say("with_count", name=f"“{reason.text}”", count=count)
    return say("count_saying", text=reason.text, count=count, words=words)


def _risks(news: FilmNews, say: Wording) -> Iterator[str]:
    summary, film = news.summary, news.summary.film
    yield from _alerts(news, say, are_better=False)
    if film.is_unbalanced or film.counted < FEW_REVIEWS:
        yield say("risks_by_rating" if film.is_unbalanced else "risks_unknown")
    else:
        for each in _blamed_topics(summary)[:_BLAMED_TOPICS]:
            cost, said = tenths(-(each.stars_gap or 0)), each.quoted("blame")[0]
            text = Figure(said["text"], rows=[said["review"]], q=said["text"])
            key = "blamed_and_costly" if float(cost) >= _LEAST_COST else "blamed_topic"
            yield say(key, name=say.topic(each), stars=cost, text=text, **counts(each))
    for at, repeat in enumerate(film.repeats[:1]):
        if repeat["copies"] >= _FEWEST_AT_RISK:
            copies = Figure(repeat["copies"], rows=(summary.reviews.repeat == at).nonzero()[0])
            yield say("pasted_risk", copies=copies, text=shortened(repeat["text"], _LONGEST_TEXT))


def _blamed_topics(summary: FilmSummary) -> list[Topic]:
    """Find the people and subjects that are widely blamed, the worst first.

    Every film is blamed for its story or its pace, and the points tell of those already.
    """
    common = {each.english for each in synonyms() if each.section != "subjects"}
    size = summary.film.counted
    # Among a few dozen reviews, fewer than ten are a crowd.
    fewest = max(min(_FEWEST_AT_RISK, _FEWEST_MENTIONS + size // 40), _LEAST_SHARE_AT_RISK * size)
    blamed = [
        each
        for each in (*summary.shown("theme"), *summary.shown("person"))
        if each.blame >= max(fewest, 2 * each.praise, _LEAST_SHARE_BLAMING * each.reviews)
        and each.english not in common
        and each.quoted("blame")
    ]
    return sorted(blamed, key=lambda each: each.blame * (min(each.stars_gap or 0, 0) - 1))
