"""Stores the user's corrections. They cannot be rebuilt, so even undone ones are kept."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from storage.records import StoredRecord
from storage.workspace import CORRECTIONS_FILE
from yingping.summary.corrections import Correction


class Entry(BaseModel):
    number: int
    """`correct --undo` takes this number."""
    film: str | None
    correction: Correction
    is_undone: bool = False


class Corrections(StoredRecord):
    file = CORRECTIONS_FILE
    if_damaged = "Restore it from a backup, or move it away to go on without your corrections."
    entries: list[Entry] = Field(default_factory=list)

    @property
    def in_force(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_undone]

    def by_film(self, aliases: Mapping[str, str]) -> dict[str | None, list[Correction]]:
        """Films that were declared the same share their corrections."""
        films: dict[str | None, list[Correction]] = {}
        for entry in self.in_force:
            films.setdefault(aliases.get(entry.film or "", entry.film), []).append(entry.correction)
        return films

    def verdicts(self) -> dict[str, str]:
        """Map each corrected review's id to the last grade that the user gave it."""
        given = (entry.correction for entry in self.in_force)
        return {each.name: each.values[0] for each in given if each.action == "verdict"}
