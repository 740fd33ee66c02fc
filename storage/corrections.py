"""The corrections that a user has made. Like reviews they cannot be rebuilt, so none is dropped."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from storage.atomic import write_json
from storage.workspace import Workspace
from yingping.core.errors import YingpingError
from yingping.summary.corrections import Correction

FORMAT = 1
_WAIT_SECONDS = 30


class Entry(BaseModel):
    number: int
    """What `correct --undo` takes."""
    film: str | None
    correction: Correction
    is_undone: bool = False


class Corrections(BaseModel):
    format: int = FORMAT
    entries: list[Entry] = []

    @classmethod
    def load(cls, workspace: Workspace) -> "Corrections":
        path = _path(workspace)
        try:
            stored = cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise YingpingError(
                f"{path} is damaged, or was written by a newer yingping. Restore it from a "
                "backup, or move it away to go on without your corrections."
            ) from None
        if stored.format > FORMAT:
            raise YingpingError(f"A newer yingping wrote {path}. Upgrade yingping to read it.")
        return stored

    @classmethod
    @contextmanager
    def changing(cls, workspace: Workspace) -> Iterator["Corrections"]:
        with workspace.lock("corrections", wait=_WAIT_SECONDS):
            stored = cls.load(workspace)
            yield stored
            write_json(_path(workspace), stored.model_dump(mode="json"))

    def by_film(self, aliases: Mapping[str, str]) -> dict[str | None, list[Entry]]:
        """Those in force. They follow a film that has been declared the same as another."""
        films: dict[str | None, list[Entry]] = {}
        for entry in self.entries:
            if not entry.is_undone:
                films.setdefault(aliases.get(entry.film or "", entry.film), []).append(entry)
        return films

    def verdicts(self) -> dict[str, str]:
        """The grade that each corrected review was last given, by the review's id."""
        in_force = (entry.correction for entry in self.entries if not entry.is_undone)
        return {each.name: each.values[0] for each in in_force if each.action == "verdict"}


def _path(workspace: Workspace) -> Path:
    return workspace.root / "corrections.json"
