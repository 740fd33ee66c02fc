"""The model that answers, kept in step with the workspace's registry."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yingping
from storage.models import ModelRegistry, model_name
from storage.workspace import Workspace
from yingping.model.model import Model

_LOOK_SECONDS = 0.5
_RETRY_SECONDS = 10
_SAMPLE = ["画面很美，但是剧情太拖沓"]


@dataclass(frozen=True)
class Loaded:
    name: str
    folder: Path
    model: Model


class CurrentModel:
    """Read `loaded` once for each batch. It is replaced whole, and only by a model that works."""

    def __init__(self, workspace: Workspace, chosen: str | None, tell: Callable[[str], None]):
        """A `chosen` model (an id, a folder or `bundled`) stays even if another is promoted."""
        self._registry, self._tell = ModelRegistry(workspace), tell
        self._is_fixed = bool(chosen)
        self.loaded = _load(self._registry.choose(chosen))
        self.problem: str | None = None
        """Why the registry's current model is not the one that answers."""

    @contextmanager
    def following(self) -> Iterator[None]:
        ended = threading.Event()

        def follow() -> None:
            while not ended.wait(_RETRY_SECONDS if self.problem else _LOOK_SECONDS):
                self.refresh()

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            ended.set()
            follower.join()

    def refresh(self) -> None:
        if self._is_fixed:
            return
        try:
            name = self._registry.index().current
            if (folder := self._registry.folder(name)) != self.loaded.folder:
                self.loaded = _load(folder)
                self._tell(f"Now answering with the model {name}.")
            self.problem = None
        except Exception as error:  # whatever is wrong with a new model, the old one still answers
            if self.problem != str(error):
                self._tell(f"Still answering with the model {self.loaded.name}: {error}")
            self.problem = str(error)


def _load(folder: Path) -> Loaded:
    model = yingping.load(folder)
    # Load the lazily loaded parts now, while the folder is sure to exist.
    model.predict(_SAMPLE)
    model.explain(_SAMPLE[0])
    yingping.opinions.extract(_SAMPLE, model)
    return Loaded(model_name(folder), folder, model)
