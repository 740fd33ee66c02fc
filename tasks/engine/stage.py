"""A stage is a function from upstream artifacts to its own, and declares all else it reads."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

from storage.artifacts import Artifact
from storage.settings import RunSettings, Settings
from tasks.engine.sources import Sources
from tasks.engine.workers import map_shards
from yingping.core.progress import Progress

Summary = dict[str, Any]
Upstream = Sequence[Artifact | None]
P = ParamSpec("P")
First = TypeVar("First")
Second = TypeVar("Second")
# Two threads importing a library with import cycles, such as SciPy, can get partial modules.
_importing = threading.Lock()


@dataclass(frozen=True)
class Job:
    """What a stage is handed when it has to build."""

    sources: Sources
    settings: Settings
    """This and `sources` expose only what the stage declares, so all that it reads is keyed."""
    options: Mapping[str, Any]
    output: Path
    scratch: Path
    """A folder for checkpoints, which survives if the process is killed."""
    earlier_artifacts: Callable[[], Iterator[Artifact]]
    """The artifacts made in the same way from other reviews, the last used first."""
    progress: Progress
    workers: RunSettings

    def earlier(self) -> Artifact | None:
        """The last artifact whose rows may be reused."""
        return next(self.earlier_artifacts(), None)

    def map(
        self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], is_light: bool = False
    ) -> list[Any]:
        """Call `function` with each shard's arguments. Light work stays in this process."""
        results = []
        for result in map_shards(function, calls, self.workers, is_light):
            results.append(result)
            self.progress("shards", len(results), len(calls))
        return results


class Run(Protocol):
    """Decides what calling a stage does: plan it, build it, or run it as a Prefect task."""

    settings: Settings

    def execute(self, stage: "Stage[...]", inputs: Upstream) -> Artifact: ...

    def together(
        self, first: Callable[["Run"], First], second: Callable[["Run"], Second]
    ) -> tuple[First, Second]:
        """Run two branches of the graph, which a subclass may do at the same time."""
        return first(self), second(self)


@dataclass(frozen=True)
class Stage(Generic[P]):
    name: str
    build: Callable[Concatenate[Job, P], Summary]
    sources: tuple[str, ...] = ()
    """Attributes of `Sources`."""
    settings: tuple[str, ...] = ()
    """Sections of the settings."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """What one call of the stage is asked for, such as a classifier or a day."""
    load: Callable[[], None] | None = None
    """Loads the slow libraries that `build` needs. It may be called early, as Prefect starts."""

    keyed_by_row: tuple[str, ...] = ()
    """The sources and sections that the stage checks row by row, so unaffected rows are reused."""

    def with_options(self, **options: Any) -> "Stage[P]":
        return replace(self, options=options)

    def load_libraries(self) -> None:
        if self.load:
            with _importing:
                self.load()

    def __call__(self, run: Run, /, *inputs: P.args, **_: P.kwargs) -> Artifact:
        return run.execute(self, inputs)  # type: ignore[arg-type]


def stage(
    name: str,
    sources: tuple[str, ...] = (),
    settings: tuple[str, ...] = (),
    **more: Any,
) -> Callable[[Callable[Concatenate[Job, P], Summary]], Stage[P]]:
    """Declare a function to be a stage. It fills `job.output` and returns a summary.

    It imports torch and other slow libraries in its body, since `status` imports every stage.
    """
    return lambda build: Stage(name, build, sources, settings, **more)
