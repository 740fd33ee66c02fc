"""A stage as the flow declares it, and what its `build` function is handed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from storage.artifacts import Artifact
from storage.settings import RunSettings, Settings
from tasks.engine.sources import Sources
from tasks.engine.workers import map_shards
from yingping.progress import Progress

Summary = dict[str, Any]


@dataclass(frozen=True)
class Stage:
    name: str
    inputs: tuple[str, ...] = ()
    """Earlier stages."""
    sources: tuple[str, ...] = ()
    """Attributes of `Sources`."""
    settings: tuple[str, ...] = ()
    """Sections of the settings."""
    module: str = ""
    """The file in tasks/ that has its `build`, if that is not `name`."""
    variant: Mapping[str, Any] = field(default_factory=dict)
    """Tells apart stages that share a module."""


@dataclass(frozen=True)
class Job:
    stage: Stage
    inputs: Mapping[str, Artifact]
    sources: Sources
    settings: Settings
    """Only the sections that the stage declares, so that none can be read and not keyed."""
    output: Path
    scratch: Path
    """For checkpoints: it outlives a kill."""
    earlier: Callable[[], Artifact | None]
    """The last artifact made in the same way from other reviews, whose rows may be reused."""
    progress: Progress
    run: RunSettings

    def input(self, name: str) -> Path:
        return self.inputs[name].folder

    def map(
        self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], is_light: bool = False
    ) -> list[Any]:
        """`function` on each shard's arguments. Light work is not worth starting processes for."""
        results = []
        for result in map_shards(function, calls, self.run, is_light):
            results.append(result)
            self.progress("shards", len(results), len(calls))
        return results


@dataclass(frozen=True)
class StageRun:
    name: str
    state: Literal["ran", "cached"]
    seconds: float

    def __str__(self) -> str:
        return f"{self.name}: " + (
            f"ran in {self.seconds:.1f} s" if self.state == "ran" else "cached"
        )
