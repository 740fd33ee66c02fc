"""Decides which column is which, by contents before names. Where that is unclear, it asks."""

import re
from dataclasses import dataclass

from yingping.tabular.cells import DateOrder, read_rating
from yingping.tabular.choosing import Chooser, Options, described, listed, quoted, taking, without
from yingping.tabular.columns import Column
from yingping.tabular.detail_columns import (
    choose_clock,
    choose_platform,
    choose_time,
    choose_user,
    choose_votes,
    date_order,
)
from yingping.tabular.film_column import choose_film
from yingping.tabular.loose_fields import refuse_fields
from yingping.tabular.names import read_name
from yingping.tabular.questions import Choice
from yingping.tabular.rating_column import choose_rating
from yingping.tabular.sources import Source

_OWN_COLUMNS = {"id", "film", "text", "stars", "label", "time", "votes", "kind", "source"}
_NEVER_TEXT = ("unrelated", "film_fact", "other", "user", "film", "film_id", "headline", "time")
_GARBLED = re.compile(r"(\\x[0-9a-f]{2}){3}|(\\u[0-9a-f]{4}){2}|([ä-é][^\0-\x7f一-龥]{2}){2}")
OWN_ID = re.compile(r"(short|long)-\d+|row-[0-9a-f]{24}(-\d+)?")


@dataclass
class Layout:
    text: str
    excerpt: str | None = None
    """The column of excerpts, which are used where the full text is missing."""
    rating: str | None = None
    scale: str | None = None
    film: str | None = None
    title: str | None = None
    """The film's title, where `film` is its id."""
    time: str | None = None
    clock: str | None = None
    """The time of day, where `time` has only the date."""
    date_order: DateOrder = "mdy"
    votes: str | None = None
    user: str | None = None
    """This tells apart people who wrote the same words, and is never stored."""
    platform: str | None = None
    usual_site: str | None = None
    """If `platform` holds URLs, this site is assumed for cells that name no known site."""
    left_out: tuple[str, ...] = ()
    own_export: bool = False


def choose_layout(source: Source, options: Options, ratings: bool, details: bool) -> Layout:
    file = Chooser(source, options)
    own = _is_own_export(file) and not (options.text_column or options.rating_column)
    if own:
        named = {column.name: column for column in file.columns}
        file.given = {role: named[role] for role in ("text", "film", "time", "votes")} | file.given
        file.unassigned = [
            c for c in file.unassigned if c.name not in {*_OWN_COLUMNS, "listing", "film_title"}
        ]
    text, excerpt = (given, None) if (given := file.given.get("text")) else _text(file)
    layout = Layout(text.name, file.take(excerpt), own_export=own)
    file.take(text)
    if own:
        layout.rating, layout.scale, layout.title = "stars", "5", "film_title"
    elif ratings:
        rating, layout.scale = choose_rating(file, text)
        layout.rating = file.take(rating)
    if details:
        time = choose_time(file)
        layout.time, layout.date_order = file.take(time), date_order(file, time)
        layout.clock = file.take(choose_clock(file, time))
        layout.votes = file.take(choose_votes(file))
        film, title = choose_film(file, text)
        layout.film, layout.title = file.take(film), layout.title or file.take(title)
    if details and not own:
        layout.user = user.name if (user := choose_user(file)) else None
        platform, layout.usual_site = choose_platform(file, text)
        layout.platform = file.take(platform)
    _refuse_unpaired(file, {"rating": ratings, "time": details})
    names = (*(column.name for column in file.unassigned), *source.unpaired)
    layout.left_out = (*map(quoted, dict.fromkeys(names)), *source.left_out)
    return layout


def _refuse_unpaired(file: Chooser, wanted: dict[str, bool]) -> None:
    for key in file.source.unpaired:
        role = {"stars": "rating", "rating": "rating", "time": "time"}.get(str(read_name(key).role))
        if role and wanted[role] and role not in file.given:
            file.refuse("unpaired_list", [without(role)], column=quoted(key))


def _is_own_export(file: Chooser) -> bool:
    if not _OWN_COLUMNS.issubset(file.source.names):
        return False
    ids = file.columns[file.source.names.index("id")].sample
    return not ids or any(OWN_ID.fullmatch(cell) for cell in ids)


def _text(file: Chooser) -> tuple[Column, Column | None]:
    """Chooses the text's column, and any column of its excerpts."""
    columns = file.unassigned
    if len(file.columns) == 1:
        refuse_fields(file, file.columns[0].sample)
    named = [c for c in columns if c.hint.role == "text" and (c.has_words or not c.sample)]
    # A name can mislead: a column `comment` may hold user names, with the reviews beside it.
    sentences = [
        c for c in columns if c.has_sentences and c.is_varied and c.hint.role not in _NEVER_TEXT
    ]
    unnamed = [c for c in sentences if c.hint.role in (None, "name")]
    if any(column.has_sentences for column in named) or unnamed:
        named = [
            c for c in named if c.has_sentences or not (c.has_user_names or len(c.sample) >= 20)
        ]
    found = [c for c in named if c.sample] or ([] if unnamed else named)
    found = [c for c in found if c.hint.exact] or found or unnamed or sentences
    found = found or _short_texts(file)
    if not any(column.hint.role == "text" for column in found):
        file.refuse_film_list(next((c for c in file.columns if c.hint.role == "film_fact"), None))
    if not found:
        wordy = [
            c
            for c in columns
            if c.has_words and not c.has_user_names and c.hint.role not in _NEVER_TEXT
        ]
        file.refuse("no_text", [taking("text", c) for c in wordy], columns=listed(file.columns))
    text = max(found, key=lambda column: column.mean_length)
    text = next(
        (c for c in sentences if c.mean_length > text.mean_length and _is_excerpt_of(text, c)), text
    )
    excerpts = [c for c in columns if c is not text and c.has_words and _is_excerpt_of(c, text)]
    rivals = [c for c in found if c is not text and c not in excerpts and _may_be_text_too(c, text)]
    if rivals:
        _ask_which_text(file, sorted([text, *rivals], key=lambda column: column.place))
    if text.share(_GARBLED.search) > 0.5:
        file.refuse("garbled_text", example=repr(text.sample[0][:20]))
    items = sum(cell.count("\n") + 1 for cell in text.sample)
    if (
        text.holds_lists
        and re.search("短评|评论|comments", text.name)
        and items > 3 * len(text.sample)
    ):
        paragraphs = Choice("paragraphs", taking("text", text).options)
        file.refuse("lists_of_texts", [paragraphs], **described(text))
    return text, next((column for column in excerpts if column in found), None)


def _ask_which_text(file: Chooser, columns: list[Column]) -> None:
    # Choosing one of 短评1, 短评2 and 短评3 would lose the reviews in the others.
    names = {re.sub(r"[\W_]*[\d一二三四五]+\W*$", "", column.name) for column in columns}
    are_many = len(columns) > 2 and all(column.has_sentences for column in columns)
    # Names such as 好评 and 差评 may have been taken for a first row.
    are_many |= all(
        c.sample and read_rating(c.sample[0] if c.name[0] == "#" else c.name) for c in columns
    )
    if are_many or (len(names) == 1 and columns[0].hint.role == "text"):
        file.refuse("several_reviews_a_row", columns=listed(columns))
    file.refuse("which_text", [taking("text", column) for column in columns])


def _short_texts(file: Chooser) -> list[Column]:
    """Find text columns in a file without sentences, if it is short or has just one column."""
    if len(file.columns) == 1 and not file.source.has_header:
        return [column for column in file.unassigned if column.has_words]
    return [
        column
        for column in file.unassigned
        if column.has_words and (column.hint.role is None or column.hint[:2] == ("text", False))
        if column.has_sentences or (len(column.sample) < 20 and not column.has_user_names)
    ]


def _is_excerpt_of(short: Column, whole: Column) -> bool:
    """Whether one column holds the openings of the other's texts."""
    pairs = [pair for pair in zip(short.cells[:300], whole.cells, strict=False) if all(pair)]
    plain = ([re.sub(r"\W|展开|这篇.评可能有剧透", "", cell) for cell in pair] for pair in pairs)
    alike = [(a, b) for a, b in plain if b.startswith(a)]
    longer = whole.mean_length <= short.mean_length or any(len(b) > len(a) for a, b in alike)
    return len(alike) > 0.8 * len(pairs) and (longer or short.hint.is_text <= whole.hint.is_text)


def _may_be_text_too(shorter: Column, longer: Column) -> bool:
    if shorter.hint.role == "text" or (shorter.has_sentences and shorter.mean_length >= 15):
        return shorter.has_sentences or not longer.has_sentences
    return shorter.mean_length * 3 > longer.mean_length and (
        shorter.is_varied or not longer.is_varied
    )
