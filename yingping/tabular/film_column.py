"""Chooses the column of a review's film, by its contents first and then by its name."""

import re
from itertools import pairwise

from yingping.douban.addresses import film_in_url, subject_in_url
from yingping.tabular.cells import NO_TITLE, read_title
from yingping.tabular.choosing import Chooser, described, separating
from yingping.tabular.columns import Column
from yingping.tabular.questions import Choice

_DOUBAN_ID = re.compile(r"[1-9]\d{6,7}(\.0)?")
_ADDRESS = re.compile(r"\S*(douban\.com|^/subject/)\S*")
_UNNAMED = re.compile(r"(#|字段|列|col|column|field)?[ _]?\d+", re.I)


def choose_film(file: Chooser, text: Column) -> tuple[Column | None, Column | None]:
    """The film's column and, if that holds ids, the column of their titles."""
    if "film" in file.given:
        return file.given["film"], None
    if len(file.columns) == 1 and not file.options.text_column and _has_two_fields(text):
        whole_lines = Choice("whole_lines", {"text_column": "1"})
        file.refuse("commas_in_lines", [separating(","), whole_lines])
    columns = [column for column in file.unassigned if column.sample]
    links = [column for column in columns if column.share(_ADDRESS.fullmatch) > 0.5]
    for column in links:
        for cell in column.sample:
            if (subject := subject_in_url(cell)) not in (None, "film"):
                file.refuse("not_films", [], subject=subject, example=cell, **described(column))
    title = _title(columns, text)
    named = [column for column in columns if column.hint.role == "film_id"]
    numbers = [
        column
        for column in columns
        if column.hint.role in (None, "id", "name") and not column.hint.mentions & {"user", "text"}
        if column.share(_DOUBAN_ID.fullmatch) > 0.9 and column.name.casefold() not in ("uid", "mid")
    ]
    ids = [
        *(column for column in named if column.share(_DOUBAN_ID.fullmatch) > 0.5),
        *(column for column in links if column.share(film_in_url) > 0.5),
        *named,
        *(
            column
            for column in numbers
            if _reviews_per_value(column, text) >= 3
            if column.hint.role or _UNNAMED.fullmatch(column.name)
            if not title or (title.depends_on(column) and column.depends_on(title))
        ),
    ]
    # A bare `title` or `name` may be the film's, the review's or the user's.
    bare = [c for c in columns if c.hint.role in ("name", "headline") and _may_be_title(c)]
    if any(column.share(lambda cell: "/review/" in cell) > 0.5 for column in links):
        # Long reviews have headlines, so only a title that repeats may be a film's.
        bare = [column for column in bare if ids or _reviews_per_value(column, text) >= 1.5]
    if ids:
        fitting = (c for c in bare if c.depends_on(ids[0]) and _names_these_films(c, ids[0], text))
        return ids[0], title if title and (title.has_words or _is_name(title)) else next(
            fitting, None
        )
    if title := title or next((c for c in bare if _is_title(c, file, text)), None):
        if _heads_groups(title) and not file.options.film:
            file.refuse("film_once", **described(title))
        return title, None
    doubtful = [
        *(column for column in (*bare, *numbers) if _reviews_per_value(column, text) >= 1.5),
        *(c for c in bare if says_title(c) and _is_diary(file, c, text)),
        *(c for c in columns if c.hint.role is None and _runs_of_titles(c, text)),
    ]
    if doubtful and not file.options.film:
        file.ask_whether("maybe_film", "film", doubtful[0])
    return None, None


def _has_two_fields(text: Column) -> bool:
    """Whether commas separate fields: the first or last field repeats, or the texts use ，."""
    rows = [cell.split(",") for cell in text.sample if "," in cell]
    repeats = any(len({row[end] for row in rows}) <= len(rows) / 3 for end in (0, -1))
    most = len(rows) > max(9, 0.75 * len(text.sample))
    return most and (repeats or text.share(lambda cell: "，" in cell) > 0.5)


def _title(columns: list[Column], text: Column) -> Column | None:
    short = [
        c for c in columns if c.mean_length < 60 and c.sample[0].lower() not in ("true", "false")
    ]
    in_title_marks = [c for c in short if c.share(re.compile("《[^《]+》").fullmatch) > 0.9]
    titles = (
        [column for column in short if column.hint.role == "film"]
        or in_title_marks
        or [
            column
            for column in short
            if column.has_words and _reviews_per_value(column, text) >= 2
            # This matches a name like `comment_movie`, or cells with a page title like `雾港 短评`.
            if (column.hint.role == "text" and "film" in column.hint.mentions)
            or column.share(lambda cell: read_title(cell) != cell) > 0.9
        ]
    )
    return max(
        titles,
        key=lambda c: (c.has_words, not "".join(c.sample).isascii(), c.hint.exact or _is_name(c)),
        default=None,
    )


def _heads_groups(column: Column) -> bool:
    """Whether each film appears only beside its first review, as with merged cells."""
    filled = list(filter(None, column.cells))
    return bool(column.cells[0]) and 1 < len(filled) == len(set(filled)) < len(column.cells) / 2


def _is_name(column: Column) -> bool:
    return "name" in column.hint.mentions or "名" in column.name


def says_title(column: Column) -> bool:
    return bool(re.search("title|标题|標題", column.name, re.I))


def _may_be_title(column: Column) -> bool:
    return (
        column.has_words and column.mean_length < 60 and not column.hint.mentions & {"text", "user"}
    )


def _names_these_films(column: Column, ids: Column, text: Column) -> bool:
    """Whether the column holds the ids' titles. With one review a film, its name decides."""
    return ids.depends_on(column) and (says_title(column) or _reviews_per_value(ids, text) >= 2)


def _is_title(column: Column, file: Chooser, text: Column) -> bool:
    has_user = any(other.hint.role == "user" for other in file.unassigned)
    return _reviews_per_value(column, text) >= 3 and (says_title(column) or has_user)


def _is_diary(file: Chooser, title: Column, text: Column) -> bool:
    """Whether this is one person's diary of films, with short texts and no column of users."""
    has_user = any(c.hint.role in ("user", "name") and c is not title for c in file.unassigned)
    return (
        len(title.sample) > 2 and text.mean_length < 140 and not (title.has_sentences or has_user)
    )


def _runs_of_titles(column: Column, text: Column) -> bool:
    """Whether each value fills one run of rows and never returns, as a film's title does."""
    cells = list(filter(None, column.cells))
    runs = 1 + sum(a != b for a, b in pairwise(cells))
    titles = column.has_words and column.mean_length < 40 and column.share(NO_TITLE.fullmatch) < 0.5
    return titles and runs <= 1.2 * len(set(cells)) and _reviews_per_value(column, text) >= 2.5


def _reviews_per_value(column: Column, text: Column) -> float:
    """How many different texts a value of the column has, on average."""
    pairs = {pair for pair in zip(column.cells, text.cells, strict=True) if all(pair)}
    return len(pairs) / max(len(dict(pairs)), 1)
