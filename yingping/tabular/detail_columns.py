"""Chooses the columns of a review's time, votes, writer and platform."""

import math
import re
import statistics

from yingping.core.platforms import known_site
from yingping.tabular.cells import (
    DateOrder,
    is_time,
    possible_orders,
    read_clock,
    read_time,
    read_votes,
)
from yingping.tabular.choosing import Chooser, described, taking, without
from yingping.tabular.columns import Column, count_values
from yingping.tabular.film_column import says_title
from yingping.tabular.questions import Choice

_PLATFORM_HEADER = re.compile(r"(来源|评论|source[ _]?)?(platform|site|website|平台|网站)", re.I)
_DEVICE = re.compile(r"ios|iphone|ipad|android|安卓|苹果|pc|web|wap|h5|app|\d+", re.I)


def choose_time(file: Chooser) -> Column | None:
    if "time" in file.given:
        given = file.given["time"]
        if given and given.sample and not given.share(is_time):
            file.refuse("unreadable_times", [without("time")], **described(given))
        return given
    named = [column for column in file.unassigned if column.hint.role == "time"]
    # `movie_date` is the day of release, unless it differs between one film's reviews.
    films = [column for column in file.unassigned if column.hint.role in ("film", "film_id")]
    named = [
        column
        for column in named
        if column.hint.mentions & {"film", "text"} != {"film"}
        or not (column.depends_on(films[0]) if films else not column.is_varied)
    ]
    if dated := [column for column in named if column.has_dates]:
        return min(dated, key=lambda c: c.hint.mentions & {"user", "text"} == {"user"})
    unnamed = [
        column
        for column in file.unassigned
        if column.hint.role not in ("unrelated", "time", "film", "film_id") and column.has_dates
        # A whole number is more likely an id, unless it is in milliseconds or spells a date.
        if column.share(re.compile(r"\d+(\.0)?").fullmatch) < 1
        or (
            column.hint.role is None
            and column.share(re.compile(r"20\d{6}|\d{13,14}").fullmatch) == 1
        )
    ]
    days = {tuple(cell[:10] for cell in column.sample[:20]) for column in unnamed}
    if len(days) > 1:
        file.refuse("which_time", [*(taking("time", c) for c in unnamed), without("time")])
    if unnamed:
        return unnamed[0]
    for column in named:
        if column.share(is_time):
            return column
        if column.share(re.compile(r"\d+\s*[-/.:月]\s*\d|[前昨今刚]").search) > 0.5:
            file.refuse("unreadable_times", [without("time")], **described(column))
    return next((column for column in named if not column.sample), None)


def choose_clock(file: Chooser, time: Column | None) -> Column | None:
    """The column of the time of day, where a table keeps it apart from the date."""
    clocks = (
        column
        for column in file.unassigned
        if time and column.share(lambda cell: read_clock(cell) is not None) > 0.8
        if column.hint.role == "time" or (not column.hint.role and column.place == time.place + 1)
    )
    return next(clocks, None)


def date_order(file: Chooser, time: Column | None) -> DateOrder:
    if file.options.date_order or not (time and time.share(possible_orders)):
        return file.options.date_order or "mdy"
    time.counts.clear()
    count_values(file.source, [time])
    possible = list(filter(None, map(possible_orders, time.counts)))
    orders = sorted(set.intersection(*possible) or set.union(*possible))
    for cell in time.counts:
        if len({read_time(cell, order) for order in orders}) > 1:
            choices = [Choice(order, {"date_order": order}) for order in orders]
            file.refuse("which_date_order", choices, example=cell, **described(time))
    return orders[0]


def choose_votes(file: Chooser) -> Column | None:
    if "votes" in file.given:
        return file.given["votes"]
    counts = [
        column
        for column in file.unassigned
        if column.hint.role == "votes" and "id" not in column.hint.mentions
        if not column.sample or column.share(lambda cell: read_votes(cell) is not None)
    ]
    return max(counts, key=lambda column: len(set(column.sample)) > 2, default=None)


def choose_user(file: Chooser) -> Column | None:
    """Choose the user's column. Row numbers and comment ids would hide duplicate reviews."""
    columns = [column for column in file.unassigned if len(set(column.sample)) > 1]
    named = [c for c in columns if c.hint.role in ("user", "id") and "user" in c.hint.mentions]
    named += [c for c in columns if c.name.casefold() in ("uid", "mid")]
    named += [c for c in columns if c.share(lambda cell: "/people/" in cell) > 0.5]
    unnamed = [
        column
        for column in columns
        if column.hint.role in (None, "id", "name") and not says_title(column)
        if column.has_words and column.is_varied and column.mean_length < 20
    ]
    return max(named or unnamed, key=lambda column: len(set(column.cells)), default=None)


def choose_platform(file: Chooser, text: Column) -> tuple[Column | None, str | None]:
    """Choose a column named as the platform, or else one of sites or URLs and its usual site."""
    columns = [column for column in file.columns if column is not text and column.sample]
    for column in columns:
        if _PLATFORM_HEADER.fullmatch(column.name) and not column.share(_DEVICE.fullmatch):
            return column, None
    if not (of_sites := [column for column in columns if column.share(known_site) > 0.5]):
        return None, None
    # Prefer a reviewer's URL to the film's, which a file from any site may take from Douban.
    best = max(of_sites, key=lambda c: len(set(c.sample)) if "/" in c.sample[0] else math.inf)
    return best, statistics.mode(filter(None, map(known_site, best.sample)))
