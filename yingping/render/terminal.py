"""A summary as rows of text, for a terminal."""

from collections.abc import Iterator

from yingping.render.wording import Wording, interval, percent, shortened, tenths, time_range
from yingping.summary.shares import as_rows
from yingping.summary.tables import FilmSummary, Kind, Topic, leading_shares

Rows = Iterator[list[str]]
_TERMS, _PEOPLE, _REPEATS = 4, 8, 10
_LONGEST_REPEAT = 30


def sections(summary: FilmSummary, say: Wording) -> list[list[list[str]]]:
    """Build the summary's tables, each with headings in its first row, omitting empty ones."""
    topics = _topics(summary, say, "theme"), _topics(summary, say, "person")
    tables = [_shares(summary, say), _points(summary, say), *topics]
    tables += [_aspects(summary, say), _repeats(summary, say)]
    return [rows for rows in map(list, tables) if len(rows) > 1]


def _shares(summary: FilmSummary, say: Wording) -> Rows:
    film = summary.film
    yield [say(key) for key in ("shares_heading", "good", "middling", "bad")]
    for each in [film.overall, *film.platforms * (len(film.platforms) > 1)]:
        if shares := leading_shares(each):
            cells = (f"{percent(own[0])} ({'-'.join(interval(own))})" for own in as_rows(shares))
            site = each["platform"] and say.platform(each["platform"]) + " · "
            heading = site + say(f"{each['basis']}_row", count=shares["reviews"])
            yield [heading, *(cell.replace("%-", "-") for cell in cells)]


def _points(summary: FilmSummary, say: Wording) -> Rows:
    has_stars = any(each.stars_gap is not None for each in summary.shown("point"))
    yield [say(key) for key in ("points", "reviews", *["gap_column"] * has_stars)]
    for side, sign in (("praise", "+"), ("blame", "-")):
        for each in summary.points(side):
            yield [f"{sign} {each.name}", f"{each.reviews:,}", *[_gap(each)] * has_stars]


def _topics(summary: FilmSummary, say: Wording, kind: Kind) -> Rows:
    is_theme, topics = kind == "theme", summary.shown(kind)
    has_stars = any(each.stars_gap is not None for each in topics)
    first, last = ("themes", "column_terms") if is_theme else ("people", "reasons_column")
    yield [
        say(key) for key in (first, "reviews", "praise", "blame", *["gap_column"] * has_stars, last)
    ]
    for each in topics if is_theme else topics[:_PEOPLE]:
        name, more = say.topic(each), " ".join(each.terms[:_TERMS])
        if not is_theme:
            nicknames = [term for term in each.terms[:2] if term not in name]
            name += f" ({nicknames[0]})" if nicknames else ""
            more = say("comma").join(
                f"{say.gloss(own) or own.name} +{own.praise} -{own.blame}"
                for own in summary.reasons(each)
            )
        yield [name, f"{each.reviews:,}", *_sides(each), *[_gap(each)] * has_stars, more]


def _aspects(summary: FilmSummary, say: Wording) -> Rows:
    yield [say(key) for key in ("aspects", "praise", "blame")]
    for each in sorted(summary.shown("aspect"), key=lambda each: -each.praise - each.blame):
        yield [say.topic(each), *_sides(each)]


def _repeats(summary: FilmSummary, say: Wording) -> Rows:
    yield [say(key) for key in ("repeats", "column_copies", "when_column")]
    for each in summary.film.repeats[:_REPEATS]:
        when = " ~ ".join(time_range(each["first"], each["last"]))
        yield [shortened(each["text"], _LONGEST_REPEAT), f"{each['copies']:,}", when]


def _gap(topic: Topic) -> str:
    return "" if topic.stars_gap is None else tenths(topic.stars_gap, "+")


def _sides(topic: Topic) -> list[str]:
    return [f"{topic.praise:,}", f"{topic.blame:,}"]
