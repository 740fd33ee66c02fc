"""Which column is which. Names and contents both count, and a doubt is the user's to settle."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import pyarrow as pa

from storage.files.cells import BLANKS, DateOrder, possible_orders, read_time
from storage.files.scales import Fit, fit_scale, on_scale, scale_in_words
from storage.files.sources import Source
from storage.files.survey import Column, as_text, count_values, sample_columns
from yingping.errors import YingpingError

NO_COLUMN = "none"
_RATING_ROLES = ("stars", "rating", "label")
_OWN_COLUMNS = {"id", "film", "text", "stars", "label", "time", "votes", "kind", "source"}
OWN_ID = re.compile(r"(short|long)-\d+|row-[0-9a-f]{24}")


@dataclass(frozen=True)
class Choices:
    """What the user has settled. A column is a name, a position from 1, or "none"."""

    text_column: str | None = None
    rating_column: str | None = None
    film_column: str | None = None
    scale: str | None = None
    date_order: DateOrder | None = None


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
    return _Chooser(source, choices).layout(ratings, details)


class _Chooser:
    def __init__(self, source: Source, choices: Choices) -> None:
        self._source = source
        self._choices = choices
        self._columns, self._first_rows = sample_columns(source)

    def layout(self, ratings: bool, details: bool) -> Layout:
        choices = self._choices
        if self._is_own_export() and choices == Choices():
            title = "film_title" if "film_title" in self._source.names else None
            return Layout("text", "stars", "5", "film", title, "time", "mdy", "votes", True)
        text = self._given(choices.text_column, "--text-column") or self._text()
        others = [column for column in self._columns if column is not text]
        candidates = self._rating_candidates(others, text) if ratings else []
        time = self._time(others) if details else None
        spelled = time and any(possible_orders(cell) for cell in time.sample)
        unordered = [time] if time and spelled and not choices.date_order else []
        count_values(self._source, list({*candidates, *unordered}))
        rating, scale = self._rating(candidates, text)
        others = [column for column in others if column is not rating and details]
        film, title = self._film(others) if details else (None, None)
        votes = next((c for c in others if c.says.role == "votes" and c.length < 12), None)
        order = self._date_order(unordered[0]) if unordered else choices.date_order or "mdy"
        names = (column and column.name for column in (rating, film, title, time, votes))
        rating_name, film_name, title_name, time_name, votes_name = names
        return Layout(
            text.name, rating_name, scale, film_name, title_name, time_name, order, votes_name
        )

    def _is_own_export(self) -> bool:
        if not _OWN_COLUMNS.issubset(self._source.names):
            return False
        ids = self._columns[self._source.names.index("id")].sample
        return not ids or any(OWN_ID.fullmatch(cell) for cell in ids)

    def _given(self, choice: str | None, flag: str) -> Column | None:
        if choice is None:
            return None
        by_name = [column for column in self._columns if column.name == choice] or [
            column
            for column in self._columns
            if column.name.strip().casefold() == choice.strip().casefold()
        ]
        # A position wins over a header like pandas' 0, 1, 2, as the help promises positions.
        if choice.isdecimal() and 1 <= int(choice) <= len(self._columns):
            return self._columns[int(choice) - 1]
        if by_name:
            return by_name[0]
        self._refuse(f"has no column {choice!r}", f"Give {flag} one of: {_listed(self._columns)}")

    def _text(self) -> Column:
        columns = self._columns
        named = [c for c in columns if c.says.role == "text" and (c.wordy or not c.sample)]
        # A name can mislead: `comment` over user names, while the reviews are beside it.
        unnamed = [c for c in columns if c.says.role in (None, "name") and c.prose and c.varied]
        if any(column.prose for column in named) or unnamed:
            named = [c for c in named if c.prose or not (c.handles or len(c.sample) >= 20)]
        found = [c for c in named if c.sample] or ([] if unnamed else named)
        found = [c for c in found if c.says.exact] or found or unnamed or self._short_texts()
        if not found:
            self._refuse(
                "has no column that looks like the text of reviews",
                f"If it has one, name it with --text-column. Its columns: {_listed(columns)}",
            )
        found.sort(key=lambda column: -column.length)
        rivals = [c for c in found[1:] if c.sample != found[0].sample and _rivals(c, found[0])]
        if rivals:
            self._refuse(
                f"has more than one column that may be the text: {_listed([found[0], *rivals])}",
                f"Choose one, as in {_flag('--text-column', found[0])}",
            )
        return found[0]

    def _short_texts(self) -> list[Column]:
        """With no sentences anywhere, only a short file or a lone column can still be reviews."""
        if len(self._columns) == 1 and not self._source.has_header:
            return [column for column in self._columns if column.wordy]
        return [
            column
            for column in self._columns
            if column.wordy and (column.says.role is None or column.says == ("text", False))
            if column.prose or (len(column.sample) < 20 and not column.handles)
        ]

    def _rating_candidates(self, columns: list[Column], text: Column) -> list[Column]:
        choice = self._choices.rating_column
        if choice == NO_COLUMN:
            return []
        if given := self._given(choice, "--rating-column"):
            if given is text:
                self._refuse(f"cannot have {text.name!r} as both text and rating", "Choose two")
            return [given]
        return [
            column
            for column in columns
            if column.says.role in _RATING_ROLES
            or (column.says.role in (None, "text", "other", "count") and not column.wordy)
        ]

    def _rating(self, candidates: list[Column], text: Column) -> tuple[Column | None, str | None]:
        forced = self._choices.scale
        given = self._choices.rating_column is not None
        roles = {c: c.says.role if c.says.role in _RATING_ROLES else None for c in candidates}
        fits = {c: fit_scale(c.counts, roles[c] or ("rating" if given else None)) for c in roles}
        named = [c for c in candidates if (roles[c] or given) and _has_values(c)]
        clear = [c for c in candidates if fits[c].scales and (c in named or fits[c].spelled)]
        if not clear and named:
            if forced:
                return named[0], forced
            self._refuse(
                f"has values in {named[0].name!r} that fit no rating scale: {_examples(named[0])}",
                "Name the right column with --rating-column, give its scale with --scale 5, 10, "
                "50 or label, or read the file as unrated with --rating-column none",
            )
        clear = clear or self._unnamed_ratings(candidates, fits, text)
        if not clear:
            return None, None
        best = self._one_of(clear, fits)
        # Numbers that repeat a column of rating words are the rating too, and may have fewer gaps.
        for other in (c for c in candidates if c.says.role is None and len(fits[c].scales) == 1):
            fuller = fits[other].rated_share > fits[best].rated_share > 0.5
            if fuller and _agree(self._first_rows, best, other, fits):
                best = other
        if not forced and len(fits[best].scales) > 1:
            options = (
                f"--scale {scale} for {scale_in_words(scale)}" for scale in fits[best].scales
            )
            self._refuse(
                f"has ratings in {best.name!r} whose scale is unclear: {_examples(best)}",
                f"Settle it with {' or '.join(options)}",
            )
        return best, forced or fits[best].scales[0]

    def _unnamed_ratings(
        self, candidates: list[Column], fits: dict[Column, Fit], text: Column
    ) -> list[Column]:
        """Small numbers under no telling name. They may as well be votes or a row's number."""
        found = [
            column
            for column in candidates
            if column.says.role in (None, "text") and fits[column].scales
            if not _counts_rows(column)
        ]
        likely = [column for column in found if fits[column].rated_share > 0.6]
        if found and (not likely or text.says.role == "text") and not self._choices.scale:
            doubtful = (likely or found)[0]
            self._refuse(
                f"has numbers in {doubtful.name!r} that may or may not be ratings: "
                f"{_examples(doubtful)}",
                f"Say so with {_flag('--rating-column', doubtful)}, or --rating-column none",
            )
        return likely or found

    def _one_of(self, clear: list[Column], fits: dict[Column, Fit]) -> Column:
        """Stars say more than a label. Several columns of stars must say the same."""
        stars = [c for c in clear if fits[c].scales[0] not in ("label", "signed")]
        if any(c.says.role in _RATING_ROLES or fits[c].spelled for c in stars):
            clear = stars
        clear = [c for c in clear if c.says.exact or fits[c].spelled] or clear
        clear = [c for c in clear if fits[c].rated_share] or clear
        best = max(clear, key=lambda c: (len(fits[c].scales) == 1, fits[c].rated_share))
        for other in clear:
            if other is not best and not _agree(self._first_rows, best, other, fits):
                self._refuse(
                    f"has more than one column that may be the rating: {_listed([best, other])}",
                    f"Choose one, as in {_flag('--rating-column', best)}",
                )
        return best

    def _film(self, columns: list[Column]) -> tuple[Column | None, Column | None]:
        if self._choices.film_column == NO_COLUMN:
            return None, None
        if given := self._given(self._choices.film_column, "--film-column"):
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

    def _time(self, columns: list[Column]) -> Column | None:
        named = [c for c in columns if c.says.role == "time" and (c.dates or not c.sample)]
        unnamed = [
            column
            for column in columns
            # Under no name, a plain number is more likely an id than a timestamp.
            if column.says.role is None and column.dates
            if not column.sample[0].replace(".", "", 1).isdigit()
        ]
        return max(named, key=lambda c: bool(c.sample), default=next(iter(unnamed), None))

    def _date_order(self, time: Column) -> DateOrder:
        possible = [orders for cell in time.counts if (orders := possible_orders(cell))]
        orders = sorted(set.intersection(*possible) or set.union(*possible))
        for cell in time.counts:
            if len({read_time(cell, order) for order in orders}) > 1:
                self._refuse(
                    f"has dates in {time.name!r}, such as {cell!r}, whose order of day and month "
                    "is unclear",
                    f"Settle it with {' or '.join(f'--date-order {order}' for order in orders)}",
                )
        return orders[0]

    def _refuse(self, cause: str, advice: str) -> NoReturn:
        raise YingpingError(f"{self._source.path} {cause}. {advice}.")


def _rivals(shorter: Column, longer: Column) -> bool:
    if shorter.says.role == "text" or (shorter.prose and shorter.length >= 15):
        return shorter.prose or not longer.prose
    return shorter.length * 3 > longer.length


def _agree(rows: pa.Table, one: Column, other: Column, fits: dict[Column, Fit]) -> bool:
    cells = list(
        zip(*(as_text(rows[c.name][:2000]).to_pylist() for c in (one, other)), strict=True)
    )
    for scale in fits[other].scales:
        pairs = [(on_scale(a, fits[one].scales[0])[:2], on_scale(b, scale)[:2]) for a, b in cells]
        both = [a == b for a, b in pairs if (None, None) not in (a, b)]
        if sum(both) >= 0.95 * len(both):
            return True
    return False


def _counts_rows(column: Column) -> bool:
    runs = ([str(start + n) for n in range(len(column.sample))] for start in (0, 1))
    return len(column.sample) > 2 and column.sample in runs


def _has_values(column: Column) -> bool:
    return any(on_scale(cell, "label") != (None, None, True) for cell in column.counts)


def _examples(column: Column) -> str:
    common = (cell for cell, _ in column.counts.most_common(7) if cell.casefold() not in BLANKS)
    return ", ".join(cell[:20] for cell in sorted(common))


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join(f"{column.place + 1} ({column.name[:30]})" for column in columns[:30])


def _flag(flag: str, column: Column) -> str:
    numbered = column.name.startswith("#") or column.name.isdecimal()
    name = column.name if column.name.isalnum() else shlex.quote(column.name)
    return f"{flag} {column.place + 1 if numbered else name}"
