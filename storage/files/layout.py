"""Which column is which. Names and contents both count, and a doubt is the user's to settle."""

import re
from dataclasses import dataclass

from storage.files.cells import DateOrder, possible_orders, read_time
from storage.files.choosing import NO_COLUMN, Choices, Chooser, flag_for, listed
from storage.files.names import read_name
from storage.files.rating_column import choose_rating, rating_candidates
from storage.files.sources import Source
from storage.files.survey import Column, count_values

_OWN_COLUMNS = {"id", "film", "text", "stars", "label", "time", "votes", "kind", "source"}
_LOOSE_SEPARATOR = re.compile(r"[\s，；;|]+")
_BARE_RATING = re.compile(r"[0-5]|-1")
OWN_ID = re.compile(r"(short|long)-\d+|row-[0-9a-f]{24}")


@dataclass(frozen=True)
class Layout:
    text: str
    rating: str | None = None
    scale: str | None = None
    film: str | None = None
    title: str | None = None
    """The film's title, where `film` is its id."""
    time: str | None = None
    date_order: DateOrder = "mdy"
    votes: str | None = None
    own_export: bool = False


def choose_layout(source: Source, choices: Choices, ratings: bool, details: bool) -> Layout:
    file = Chooser(source, choices)
    own = _is_own_export(file) and not (choices.text_column or choices.rating_column)
    text = file.given("text" if own else choices.text_column, "--text-column") or _text(file)
    others = [column for column in file.columns if column is not text]
    candidates = rating_candidates(file, others, text) if ratings and not own else []
    time = _time(file, others) if details else None
    year_last = time and any(possible_orders(cell) for cell in time.sample)
    unordered = [time] if time and year_last and not choices.date_order else []
    count_values(file.source, list({*candidates, *unordered}))
    order = _date_order(file, unordered[0]) if unordered else choices.date_order or "mdy"
    if own:
        return Layout("text", "stars", "5", "film", "film_title", "time", order, "votes", True)
    rating, scale = choose_rating(file, candidates, text)
    if not details:
        return Layout(text.name, _name(rating), scale)
    others = [column for column in others if column is not rating]
    film, title = map(_name, _film(file, others))
    votes = next((c for c in others if c.says.role == "votes" and c.length < 12), None)
    return Layout(text.name, _name(rating), scale, film, title, _name(time), order, _name(votes))


def _is_own_export(file: Chooser) -> bool:
    if not _OWN_COLUMNS.issubset(file.source.names):
        return False
    ids = file.columns[file.source.names.index("id")].sample
    return not ids or any(OWN_ID.fullmatch(cell) for cell in ids)


def _text(file: Chooser) -> Column:
    columns = file.columns
    if len(columns) == 1 and _holds_two_columns(columns[0]):
        file.refuse(
            "seems to have a rating and a text on each line, not clearly separated",
            "Put a comma (,) or a tab between them, or take whole lines with --text-column 1",
        )
    named = [c for c in columns if c.says.role == "text" and (c.wordy or not c.sample)]
    # A name can mislead: `comment` over user names, while the reviews are beside it.
    unnamed = [c for c in columns if c.says.role in (None, "name") and c.prose and c.varied]
    if any(column.prose for column in named) or unnamed:
        named = [c for c in named if c.prose or not (c.handles or len(c.sample) >= 20)]
    found = [c for c in named if c.sample] or ([] if unnamed else named)
    found = [c for c in found if c.says.exact] or found or unnamed or _short_texts(file)
    if not found:
        file.refuse(
            "has no column that looks like the text of reviews",
            f"If it has one, name it with --text-column. Its columns: {listed(columns)}",
        )
    found.sort(key=lambda column: -column.length)
    rivals = [c for c in found[1:] if c.sample != found[0].sample and _rivals(c, found[0])]
    if rivals:
        file.refuse(
            f"has more than one column that may be the text: {listed([found[0], *rivals])}",
            f"Choose one, as in {flag_for('--text-column', found[0])}",
        )
    return found[0]


def _short_texts(file: Chooser) -> list[Column]:
    """With no sentences anywhere, only a short file or a lone column can still be reviews."""
    if len(file.columns) == 1 and not file.source.has_header:
        return [column for column in file.columns if column.wordy]
    return [
        column
        for column in file.columns
        if column.wordy and (column.says.role is None or column.says == ("text", False))
        if column.prose or (len(column.sample) < 20 and not column.handles)
    ]


def _film(file: Chooser, columns: list[Column]) -> tuple[Column | None, Column | None]:
    if file.choices.film_column == NO_COLUMN:
        return None, None
    if given := file.given(file.choices.film_column, "--film-column"):
        return given, None
    ids = [column for column in columns if column.says.role == "film_id" and column.sample]
    # A bare `title` or `name` is the film's if it repeats; otherwise a review's or a user's.
    titles = [c for c in columns if c.says.role == "film" and c.sample and c.length < 60] or [
        column
        for column in columns
        if column.says.role == "name" and len(set(column.sample)) <= len(column.sample) / 5
        if column.sample and "title" in column.name.lower()
    ]
    title = max(titles, key=lambda c: (c.wordy, not "".join(c.sample).isascii()), default=None)
    return (ids[0], title) if ids else (title, None)


def _time(file: Chooser, columns: list[Column]) -> Column | None:
    named = [c for c in columns if c.says.role == "time" and (c.dates or not c.sample)]
    unnamed = [
        column
        for column in columns
        # Under no name, a whole number is more likely an id than a time.
        if column.says.role is None and column.dates
        if not all(cell.removesuffix(".0").isdigit() for cell in column.sample)
    ]
    return max(named, key=lambda c: bool(c.sample), default=next(iter(unnamed), None))


def _date_order(file: Chooser, time: Column) -> DateOrder:
    possible = list(filter(None, map(possible_orders, time.counts)))
    orders = sorted(set.intersection(*possible) or set.union(*possible))
    for cell in time.counts:
        if len({read_time(cell, order) for order in orders}) > 1:
            file.refuse(
                f"has dates in {time.name!r}, such as {cell!r}, whose order of day and month "
                "is unclear",
                f"Settle it with {' or '.join(f'--date-order {order}' for order in orders)}",
            )
    return orders[0]


def _name(column: Column | None) -> str | None:
    return column.name if column else None


def _holds_two_columns(column: Column) -> bool:
    """Rows such as `好看，5` or `1 好看`, where text and rating have no separator that counts."""
    pieces = [_LOOSE_SEPARATOR.split(cell) for cell in column.sample]
    if any(sum(read_name(piece).exact for piece in row) == len(row) > 1 for row in pieces[:3]):
        return True
    return len(pieces) > 2 and any(
        sum(len(row) > 1 and bool(_BARE_RATING.fullmatch(row[end])) for row in pieces)
        > 0.9 * len(pieces)
        for end in (0, -1)
    )


def _rivals(shorter: Column, longer: Column) -> bool:
    if shorter.says.role == "text" or (shorter.prose and shorter.length >= 15):
        return shorter.prose or not longer.prose
    return shorter.length * 3 > longer.length
