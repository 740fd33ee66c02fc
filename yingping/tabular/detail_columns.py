"""Which columns hold a review's time and votes, and which tells its writer."""

import re

from yingping.tabular.cells import (
    DateOrder,
    possible_orders,
    read_time,
    read_votes,
)
from yingping.tabular.choosing import Chooser, flag_for, listed, quoted
from yingping.tabular.columns import Column, count_values
from yingping.tabular.film_column import says_title


def choose_time(file: Chooser) -> Column | None:
    if "time" in file.given:
        given = file.given["time"]
        if given and given.sample and not given.share(_is_date):
            file.refuse(
                f"has no time that can be read in {quoted(given.name)}, such as "
                f"{given.sample[0][:30]!r}. A time needs its year, month and day",
                "Name another column with --time-column, or leave it out with --time-column none",
            )
        return given
    named = [column for column in file.free if column.says.role == "time"]
    # `movie_date` is the day of release, unless it differs between one film's reviews.
    films = [column for column in file.free if column.says.role in ("film", "film_id")]
    named = [
        column
        for column in named
        if column.says.mentions & {"film", "text"} != {"film"}
        or not (column.follows(films[0]) if films else not column.varied)
    ]
    if dated := [column for column in named if column.dates]:
        return min(dated, key=lambda c: c.says.mentions & {"user", "text"} == {"user"})
    unnamed = [
        column
        for column in file.free
        if column.says.role not in ("unrelated", "time", "film", "film_id") and column.dates
        # A whole number is more likely an id, unless it is of milliseconds or spells a date.
        if column.share(re.compile(r"\d+(\.0)?").fullmatch) < 1
        or (
            column.says.role is None
            and column.share(re.compile(r"20\d{6}|\d{13,14}").fullmatch) == 1
        )
    ]
    days = {tuple(cell[:10] for cell in column.sample[:20]) for column in unnamed}
    if len(days) > 1:
        file.refuse(
            f"has more than one column that may be the review's time: {listed(unnamed)}",
            f"Choose one, as in {flag_for('time', unnamed[0])}, or use --time-column none",
        )
    if unnamed:
        return unnamed[0]
    for column in named:
        if column.share(_is_date):
            return column
        if column.share(re.compile(r"\d+\s*[-/.:月]\s*\d|[前昨今刚]").search) > 0.5:
            file.refuse(
                f"has times in {quoted(column.name)} that cannot be read, such as "
                f"{column.sample[0][:30]!r}. A time needs its year, month and day",
                "Name another column with --time-column, or leave it out with --time-column none",
            )
    return next((column for column in named if not column.sample), None)


def _is_date(cell: str) -> bool:
    return bool(read_time(cell) or possible_orders(cell))


def date_order(file: Chooser, time: Column | None) -> DateOrder:
    if file.choices.date_order or not (time and time.share(possible_orders)):
        return file.choices.date_order or "mdy"
    time.counts.clear()
    count_values(file.source, [time])
    possible = list(filter(None, map(possible_orders, time.counts)))
    orders = sorted(set.intersection(*possible) or set.union(*possible))
    for cell in time.counts:
        if len({read_time(cell, order) for order in orders}) > 1:
            file.refuse(
                f"has dates in {quoted(time.name)}, such as {cell!r}, whose order of day and "
                "month is unclear",
                f"Settle it with {' or '.join(f'--date-order {order}' for order in orders)}",
            )
    return orders[0]


def choose_votes(file: Chooser) -> Column | None:
    if "votes" in file.given:
        return file.given["votes"]
    counts = [
        column
        for column in file.free
        if column.says.role == "votes" and "id" not in column.says.mentions
        if not column.sample or column.share(lambda cell: read_votes(cell) is not None)
    ]
    return max(counts, key=lambda column: len(set(column.sample)) > 2, default=None)


def choose_user(file: Chooser) -> Column | None:
    """A row's number or a comment's id would make copies of one review look like two people."""
    columns = [column for column in file.free if len(set(column.sample)) > 1]
    named = [c for c in columns if c.says.role in ("user", "id") and "user" in c.says.mentions]
    named += [c for c in columns if c.name.casefold() in ("uid", "mid")]
    named += [c for c in columns if c.share(lambda cell: "/people/" in cell) > 0.5]
    unnamed = [
        column
        for column in columns
        if column.says.role in (None, "id", "name") and not says_title(column)
        if column.wordy and column.varied and column.length < 20
    ]
    return max(named or unnamed, key=lambda column: len(set(column.cells)), default=None)
