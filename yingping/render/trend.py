"""A film's trend, as a table and in words."""

from collections.abc import Iterator
from typing import cast

from yingping.changes.news import PointMove, Stretch, Trend
from yingping.render.sentences import percents, within
from yingping.render.wording import Figure, Wording, joined, percent
from yingping.summary.tables import FilmSummary, Platform, Shares, is_weighted


def course(trend: Trend, say: Wording) -> str:
    """Say how opinion moved, as in "rose and fell again"."""
    return say(
        "_".join(["course", *("better" if way > 0 else "worse" for way in trend.directions)])
    )


def trend_table(trend: Trend, platform: str, say: Wording) -> list[list[str]]:
    shares = [each.shares for each in trend.columns]
    heading = " · ".join([say("from_day"), *map(say.platform, filter(None, [platform]))])
    return [
        [heading, *(str(each.first).replace("-", " · ", 1) for each in trend.columns)],
        [say("reviews"), *(f"{each['reviews']:,}" for each in shares)],
        [say("good"), *(percent(each["good"][0]) for each in shares)],
        [say("bad"), *(percent(each["bad"][0]) for each in shares)],
    ]


def trend_sentences(
    summary: FilmSummary, part: Platform, trend: Trend, say: Wording
) -> Iterator[str]:
    if is_weighted(part):
        yield say("trend_weighted")
    if not trend.directions:
        yield say("trend_steady", first=trend.columns[0].first, last=trend.columns[-1].last)
        return
    ratings = joined((_rating_in(each, part, say) for each in trend.stretches), say("then"))
    yield say("trend_moved", course=course(trend, say), stretches=ratings)
    said = [
        say(key, points=joined((_moved(summary, each, say) for each in moves), say("comma")))
        for key, moves in (("said_more", trend.said_more), ("said_less", trend.said_less))
        if moves
    ]
    points = joined(said, say("between_clauses")) or say("said_alike")
    yield say("as_it_rose" if min(trend.directions) > 0 else "as_it_fell", points=points)


def _rating_in(stretch: Stretch, part: Platform, say: Wording) -> str:
    by = "stars" if part["basis"] == "stars" else "verdict"
    days = {"from": str(stretch.first), "to": str(stretch.last)}
    size, key = stretch.shares["reviews"], "weighted" if is_weighted(part) else "shares"
    count = Figure(size, platform=part["platform"], **days, **{by: "rated"})
    when = within(stretch.first, stretch.last, say)
    shares = percents(cast(Shares, stretch.shares), part, by, **days)
    return say(f"period_{key}", when=when, count=count, **shares)


def _moved(summary: FilmSummary, move: PointMove, say: Wording) -> str:
    before, after = (
        Figure(percent(share), rows=rows, topic=move.topic)
        for share, rows in zip(move.shares, move.rows, strict=True)
    )
    return say("point_moved", point=summary.topics[move.topic].name, before=before, after=after)
