"""What choosing any column needs: the file's columns, the user's word, and a way to refuse."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from storage.files.cells import DateOrder
from storage.files.sources import Source
from storage.files.survey import Column, sample_columns
from yingping.errors import YingpingError

NO_COLUMN = "none"


@dataclass(frozen=True)
class Choices:
    """What the user has settled. A column is a name, a position from 1, or "none"."""

    text_column: str | None = None
    rating_column: str | None = None
    film_column: str | None = None
    scale: str | None = None
    date_order: DateOrder | None = None


class Chooser:
    def __init__(self, source: Source, choices: Choices) -> None:
        self.source = source
        self.choices = choices
        self.columns, self.first_rows = sample_columns(source)

    def given(self, choice: str | None, flag: str) -> Column | None:
        if choice is None:
            return None
        by_name = [column for column in self.columns if column.name == choice] or [
            column
            for column in self.columns
            if column.name.strip().casefold() == choice.strip().casefold()
        ]
        # A position wins over a header like pandas' 0, 1, 2, as the help promises positions.
        if choice.isdecimal() and 1 <= int(choice) <= len(self.columns):
            return self.columns[int(choice) - 1]
        if not by_name:
            known = listed(self.columns)
            self.refuse(f"has no column {choice!r}", f"Give {flag} one of: {known}")
        return by_name[0]

    def refuse(self, cause: str, advice: str) -> NoReturn:
        raise YingpingError(f"{self.source.path} {cause}. {advice}.")


def listed(columns: Sequence[Column]) -> str:
    return ", ".join(f"{column.place + 1} ({column.name[:30]})" for column in columns[:30])


def flag_for(flag: str, column: Column) -> str:
    numbered = column.name.startswith("#") or column.name.isdecimal()
    name = column.name if column.name.isalnum() else shlex.quote(column.name)
    return f"{flag} {column.place + 1 if numbered else name}"
