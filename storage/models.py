"""Registers trained models, and records which one is in use and why."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from storage.atomic import remove, replacing
from storage.records import StoredRecord
from storage.workspace import Workspace
from yingping.core import folders
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED


@dataclass
class Entry:
    trained: str
    decision: str
    """This says why the model was, or was not, put in use after training."""
    evidence: dict[str, Any] | None = None
    """These are the figures behind the decision, from `promotion.decide`."""
    origin: str | None = None
    """This names the model that it was fine-tuned from."""


class Index(StoredRecord):
    file = "models/index.json"
    if_damaged = (
        "The current model is unknown. Delete the file, then choose a model with "
        "`yingping models use ID`. The models themselves are safe."
    )
    in_use: list[str] = Field(default_factory=list)
    """These models have been current, oldest first. An empty list means the bundled model."""
    models: dict[str, Entry] = Field(default_factory=dict)
    labels_tried: dict[str, int] = Field(default_factory=dict)
    """This maps a digest of the training method to the number of labels at its last run."""

    @property
    def current(self) -> str:
        return self.in_use[-1] if self.in_use else BUNDLED


def model_id(folder: Path) -> str:
    """Hash model.json. It holds every other file's digest, so the id covers the whole model."""
    return folders.file_digest(folder / "model.json")[:12]


def model_name(folder: Path) -> str:
    return BUNDLED if folder == folders.BUNDLED_MODEL else model_id(folder)


class ModelRegistry:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def folder(self, name: str) -> Path:
        return folders.BUNDLED_MODEL if name == BUNDLED else self._workspace.models / name

    def locate(self, chosen: str) -> Path:
        """Find the folder for an id, `bundled`, or a path. An id wins over a path of that name."""
        if chosen == BUNDLED or chosen in self.stored_ids():
            return self.folder(chosen)
        return folders.expand_home(chosen).resolve()

    def choose(self, chosen: str | None = None) -> Path:
        """Return the folder of the `chosen` model or else the current one, unless it is damaged."""
        folder = self.locate(chosen) if chosen else self.folder(self.index().current)
        try:
            folders.read_description(folder, "model")
        except YingpingError as error:
            advice = " `yingping models rollback` returns to the model that was in use before."
            raise YingpingError(f"{error}{'' if chosen else advice}") from None
        return folder

    def origin_of_current(self) -> str | None:
        """Name the model that the current one was fine-tuned from, if it is still intact.

        Retraining starts from that model again with all current labels, because fine-tuning a
        fine-tuned model again and again would make it forget what the first one knew.
        """
        index = self.index()
        origin = index.models[index.current].origin if index.current in index.models else None
        return origin if origin and self.is_whole(origin) else None

    def passed_over(self) -> str | None:
        """Name the newest trained model, if it is still stored and is not in use."""
        index = self.index()
        newest = next(reversed(index.models), index.current)
        return newest if newest != index.current and self.folder(newest).exists() else None

    def listing(self) -> list[dict[str, Any]]:
        """Describe the bundled model and each stored one, oldest first."""
        index, stored = self.index(), self.stored_ids()
        names = [BUNDLED, *sorted(stored - set(index.models))]
        return [
            {"id": name, "current": name == index.current, "folder": self.folder(name)}
            | asdict(index.models.get(name, Entry("", "")))
            | {"validation": self.validation(name)}
            for name in [*names, *(name for name in index.models if name in stored)]
        ]

    def stored_ids(self) -> set[str]:
        return {path.parent.name for path in self._workspace.models.glob("[!.]*/model.json")}

    def index(self) -> Index:
        return Index.load(self._workspace)

    def is_whole(self, name: str) -> bool:
        return self.validation(name) is not None

    def validation(self, name: str) -> dict[str, Any] | None:
        """Return a model's scores on its own validation reviews, or None if it is damaged."""
        try:
            description = folders.read_description(self.folder(name), "model")
        except YingpingError:
            return None
        return dict(description["record"]["validation"])

    def add(self, source: Path) -> str:
        """Copy a model into the registry, unless an intact copy is there."""
        name = model_id(source)
        if not self.is_whole(name):
            with replacing(self.folder(name)) as partial:
                shutil.copytree(source, partial)
        return name

    def record_decision(self, name: str, entry: Entry, promote: bool) -> None:
        with Index.changing(self._workspace) as index:
            index.models[name] = entry
            if promote and index.current != name:
                index.in_use.append(name)

    def record_attempt(self, method: str, labels: int) -> None:
        with Index.changing(self._workspace) as index:
            index.labels_tried[method] = labels

    def use(self, name: str) -> None:
        if name != BUNDLED and name not in self.stored_ids():
            raise YingpingError(f"There is no model {name} here. `yingping models` lists them.")
        folders.read_description(self.folder(name), "model")
        with Index.changing(self._workspace) as index:
            if index.current != name:
                index.in_use.append(name)

    def roll_back(self) -> str:
        """Return to the most recent earlier model in use that is still intact."""
        with Index.changing(self._workspace) as index:
            if not index.in_use:
                raise YingpingError(
                    "The bundled model is in use, and none was before it. "
                    "Choose another with `yingping models use ID`."
                )
            index.in_use.pop()
            while index.in_use and not self.is_whole(index.current):
                index.in_use.pop()
            return index.current

    def delete(self, name: str) -> None:
        with Index.changing(self._workspace) as index:
            if name == index.current:
                raise YingpingError(f"Model {name} is in use. Switch with `yingping models use`.")
            if name not in self.stored_ids():
                raise YingpingError(f"There is no model {name} here. `yingping models` lists them.")
            # Its entry stays, so that a run which stores it again does not put it back in use.
            remove(self.folder(name))
