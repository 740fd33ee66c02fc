"""Keeps track of which columns have a role, and asks the user where a role is unclear."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, get_args

from yingping.core.errors import YingpingError
from yingping.tabular.cells import DateOrder
from yingping.tabular.columns import Column, sample_columns
from yingping.tabular.questions import Choice, UnclearFileError
from yingping.tabular.scales import SCALES
from yingping.tabular.sources import Source

NO_COLUMN = "none"


@dataclass(frozen=True)
class Options:
    """The user's options. Each column is given as a name, a position from 1, or "none"."""

    text_column: str | None = None
    rating_column: str | None = None
    film_column: str | None = None
    time_column: str | None = None
    votes_column: str | None = None
    scale: str | None = None
    date_order: DateOrder | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    film: str | None = None
    """The film of reviews that name none."""
    platform: str | None = None
    skip_bad_lines: bool = False

    def __post_init__(self) -> None:
        if self.scale not in (None, *SCALES):
            raise YingpingError(f"--scale takes 5, 10, 50 or label. It got {self.scale!r}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise YingpingError(f"--date-order takes dmy, mdy or ymd. It got {self.date_order!r}.")
        if (given := self.separator) is not None and not re.fullmatch(r'[^"\r\n]+', given):
            raise YingpingError(f"--separator takes what parts a line's fields. It got {given!r}.")


class Chooser:
    def __init__(self, source: Source, options: Options) -> None:
        self.source = source
        self.options = options
        self.columns = sample_columns(source)
        self.given = {
            role: None
            if str(choice).casefold() == NO_COLUMN and role != "text"
            else self._find(str(choice), role)
            for role in ("text", "rating", "film", "time", "votes")
            if (choice := getattr(options, f"{role}_column")) is not None
        }
        """Maps each role that the user settled to its column, or to None for "none"."""
        self.unassigned = [column for column in self.columns if column not in self.given.values()]
        taken = [column for column in self.given.values() if column]
        if twice := next((column for column in taken if taken.count(column) > 1), None):
            roles = " and ".join(role for role, column in self.given.items() if column is twice)
            raise YingpingError(f"{twice.name!r} cannot be both {roles}. Choose two columns.")

    def take(self, column: Column | None) -> str | None:
        self.unassigned = [other for other in self.unassigned if other is not column]
        return column.name if column else None

    def refuse(self, key: str, choices: Sequence[Choice] = (), /, **values: Any) -> NoReturn:
        raise UnclearFileError(key, self.source.path, choices, **values)

    def ask_whether(self, key: str, role: str, column: Column) -> NoReturn:
        """Asks whether the column has the role, or the table has no such column."""
        self.refuse(key, [taking(role, column), without(role)], **described(column))

    def refuse_film_list(self, fact: Column | None) -> None:
        """Refuse a list of films: it has a film fact, varied titles, and no users or times."""
        by_role = {column.hint.role: column for column in reversed(self.columns)}
        titles = by_role.get("film") or by_role.get("headline") or by_role.get("name")
        if fact and titles and titles.is_varied and not {"user", "time"} & set(by_role):
            self.refuse("film_list", **described(fact))

    def _find(self, choice: str, role: str) -> Column:
        # A position wins over a header like pandas' 0, 1, 2, as the help promises positions.
        if choice.isdecimal() and 1 <= int(choice) <= len(self.columns):
            return self.columns[int(choice) - 1]
        by_name = [column for column in self.columns if column.name == choice] or [
            column
            for column in self.columns
            if column.name.strip().casefold() == choice.strip().casefold()
        ]
        if not by_name:
            raise YingpingError(
                f"{self.source.path} has no column {choice!r}. "
                f"Give --{role}-column one of: {listed(self.columns)}."
            )
        return by_name[0]


def listed(columns: Sequence[Column]) -> str:
    """Lists columns by position and name. One with no name shows its first cell."""
    shown = {c: c.sample[0] if c.name[:1] == "#" and c.sample else c.name for c in columns[:30]}
    return ", ".join(f"{c.place + 1} ({' '.join(shown[c].split())[:30]})" for c in shown)


def quoted(name: str) -> str:
    return f"column {name[1:]}" if name[:1] == "#" and name[1:].isdigit() else f'"{name}"'


def described(column: Column) -> dict[str, str]:
    """Return the `column` and `examples` that fill in a question or a choice's label."""
    common = [cell for cell, _ in column.counts.most_common(7)] or dict.fromkeys(column.sample[:3])
    examples = (" ".join(cell.split())[:25] for cell in sorted(common) if cell.strip())
    name = column.name if column.name.startswith("#") else f'"{column.name}"'
    return {"column": name, "examples": ", ".join(examples)}


def taking(role: str, column: Column) -> Choice:
    numbered = column.name.startswith(("#", "-")) or column.name.isdecimal()
    name = str(column.place + 1) if numbered or column.name.casefold() == NO_COLUMN else column.name
    return Choice(f"{role}_column", {f"{role}_column": name}, described(column))


def without(role: str) -> Choice:
    return Choice(f"without_{role}", {f"{role}_column": NO_COLUMN})


def separating(separator: str) -> Choice:
    return Choice("separator", {"separator": separator}, {"separator": separator})
