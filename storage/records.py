"""Loads and saves JSON files that cannot be rebuilt. A damaged one is an error, not empty."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Self

from pydantic import BaseModel

from storage.atomic import write_json
from storage.workspace import Workspace
from yingping.core.errors import YingpingError

_WAIT_SECONDS = 60


class StoredRecord(BaseModel):
    file: ClassVar[str]
    """The path is relative to the workspace."""
    if_damaged: ClassVar[str]
    """This advice ends the error message for a damaged file."""
    format: int = 1

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        path, empty = workspace.root / cls.file, cls()
        try:
            content = json.loads(path.read_bytes())
            if content["format"] > empty.format:
                raise YingpingError(f"A newer yingping wrote {path}. Upgrade yingping to read it.")
            return cls.model_validate(content)
        except FileNotFoundError:
            return empty
        except (ValueError, KeyError, TypeError):
            raise YingpingError(f"{path} is damaged. {cls.if_damaged}") from None

    def save(self, workspace: Workspace) -> None:
        write_json(workspace.root / self.file, self.model_dump(mode="json"))

    @classmethod
    @contextmanager
    def changing(cls, workspace: Workspace) -> Iterator[Self]:
        """Load the record, and save it if the block ends well. Other writers wait meanwhile."""
        with workspace.lock(f"{cls.__name__.lower()}-change", wait=_WAIT_SECONDS):
            yield (record := cls.load(workspace))
            record.save(workspace)
