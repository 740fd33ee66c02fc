"""Finds out whether each stage is cached or why it is stale, and builds it, without Prefect."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from storage.artifacts import Artifact, ArtifactStore, Recipe
from storage.models import ModelRegistry
from storage.settings import Settings
from storage.workspace import Workspace
from tasks.engine.code import code_and_libraries
from tasks.engine.meter import Meter
from tasks.engine.sources import Sources
from tasks.engine.stage import Job, Run, Stage, Summary, Upstream
from yingping.core.errors import YingpingError
from yingping.core.threads import limited_threads

Graph = Callable[[Run], object]
RERUN_ASKED = "a rerun was asked for"
_MODULES_NAMED = 3
_NOT_BUILT = "not built yet"
_WAIT_SECONDS = 4 * 3600
_SOURCE_NAMES = {
    "reviews": "the stored reviews",
    "arrivals": "the stored reviews",
    "characters": "the bundled parser's character vectors",
    "doubtful": "the setting train.doubtful",
    "verdicts": "the corrected verdicts",
    "teacher_reviews": "the setting teacher.reviews",
}


@dataclass(frozen=True)
class StagePlan:
    name: str
    reasons: list[str]
    """Why the stage would run. Empty if it is cached."""


class Pipeline(Run):
    """A `Run` that builds each stage that is not cached."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace = workspace
        self.settings = settings
        self.sources = Sources(workspace, settings)
        self.store = ArtifactStore(workspace)
        self.artifacts: dict[str, Artifact] = {}
        """The up-to-date artifact of each stage that has been looked up or built."""

    @classmethod
    def ready(
        cls, workspace: Workspace, overrides: Sequence[str], model: str | None = None
    ) -> "Pipeline":
        """Make a pipeline, refusing an empty workspace. `model` overrides the scoring model."""
        pipeline = cls(workspace, workspace.settings(overrides))
        pipeline.sources.require_reviews()
        if model:
            pipeline.sources.scoring_model = ModelRegistry(workspace).choose(model)
        return pipeline

    def execute(self, stage: Stage[...], inputs: Upstream) -> Artifact:
        return self.reuse(stage, inputs) or self.build(stage, inputs)

    def plan(
        self, graph: Graph, only: str | None = None, start: str | None = None, force: bool = False
    ) -> list[StagePlan]:
        """Looks up each stage, and builds none."""
        chosen, plans = choose(list(self.stages(graph)), only, start, force), []

        def look_up(stage: Stage[...], inputs: Upstream) -> Artifact | None:
            if stage.name == only:
                _require_built(stage, inputs)
            artifact = self.look_up(stage, inputs)
            if stage.name in chosen:
                asked = [RERUN_ASKED] * chosen[stage.name]
                plans.append(
                    StagePlan(stage.name, asked if artifact else self.why_stale(stage, inputs))
                )
            return artifact

        graph(_Walk(self.settings, look_up))
        return plans

    def stages(self, graph: Graph) -> dict[str, Stage[...]]:
        met: list[Stage[...]] = []
        graph(_Walk(self.settings, lambda stage, _: met.append(stage)))
        return {stage.name: stage for stage in met}

    def recipe(self, stage: Stage[...], inputs: Upstream) -> Recipe:
        code, libraries = code_and_libraries(stage.build.__module__)
        values = self.settings.model_dump(mode="json", include=set(stage.settings))
        return {
            "input": {
                each.stage: each.digest if each.is_built else _NOT_BUILT for each in inputs if each
            },
            "source": {name: self.sources.digest(name) for name in stage.sources},
            "setting": {
                f"{section}.{name}": value
                for section, settings in values.items()
                for name, value in settings.items()
            },
            "option": dict(stage.options),
            "code": code,
            "library": libraries,
        }

    def look_up(self, stage: Stage[...], inputs: Upstream) -> Artifact | None:
        if artifact := self.store.find(stage.name, self.recipe(stage, inputs)):
            self.artifacts[stage.name] = artifact
        return artifact

    def reuse(self, stage: Stage[...], inputs: Upstream) -> Artifact | None:
        if artifact := self.look_up(stage, inputs):
            artifact.mark_used()
        return artifact

    def build(self, stage: Stage[...], inputs: Upstream, afresh: bool = False) -> Artifact:
        """Build a stage. With `afresh` it reuses no earlier rows."""
        _require_built(stage, inputs)
        recipe = self.recipe(stage, inputs)

        def write(output: Path) -> Summary:
            stage.load_libraries()
            with Meter(stage.name) as meter, limited_threads():
                job = Job(
                    cast(Sources, _Declared(self.sources, stage.sources)),
                    cast(Settings, _Declared(self.settings, stage.settings)),
                    stage.options,
                    output,
                    self.store.scratch(stage.name, recipe),
                    lambda: iter(()) if afresh else self._earlier(stage, recipe),
                    meter,
                    self.settings.run,
                )
                return stage.build(job, *inputs)

        # Readers take no lock. A second builder waits, and then finds the work done.
        with self.workspace.lock(stage.name, wait=_WAIT_SECONDS):
            built = None if afresh else self.store.find(stage.name, recipe)
            self.artifacts[stage.name] = built or self.store.build(stage.name, recipe, write)
            self.store.forget_unused(stage.name)
        return self.artifacts[stage.name]

    def why_stale(self, stage: Stage[...], inputs: Upstream) -> list[str]:
        recipe = self.recipe(stage, inputs)
        if self.store.folder(stage.name, recipe).exists():
            return ["its output is damaged"]
        last = next(self.store.recent(stage.name), None)
        changes = _changes(last.recipe, recipe) if last else []
        # List changed settings first, since one may be why the code and inputs changed.
        changes.sort(key=lambda change: change[0] != "setting")
        # An upgrade changes dozens of modules, whose names would bury the other reasons.
        if len(code := [change for change in changes if change[0] == "code"]) > _MODULES_NAMED:
            changes = [each for each in changes if each not in code]
            changes.append(("code", f"{len(code)} modules", None, None))
        return [_describe(*change) for change in changes] or ["it has no stored output"]

    def _earlier(self, stage: Stage[...], recipe: Recipe) -> Iterator[Artifact]:
        harmless = ("reviews", *stage.keyed_by_row)
        for artifact in self.store.recent(stage.name):
            is_same_method = all(
                kind in ("input", "option") or name.partition(".")[0] in harmless
                for kind, name, _, _ in _changes(artifact.recipe, recipe)
            )
            if is_same_method and not artifact.damaged_file():
                yield artifact


@dataclass
class _Walk(Run):
    """A `Run` that only visits each stage."""

    settings: Settings
    visit: Callable[[Stage[...], Upstream], Artifact | None]

    def execute(self, stage: Stage[...], inputs: Upstream) -> Artifact:
        return self.visit(stage, inputs) or Artifact.missing(stage.name)


class _Declared:
    def __init__(self, whole: object, names: Iterable[str]) -> None:
        self._whole, self._names = whole, set(names)

    def __getattr__(self, name: str) -> Any:
        if name not in self._names:
            raise AttributeError(f"The stage reads {name}, which its @stage does not declare.")
        return getattr(self._whole, name)


def choose(names: list[str], only: str | None, start: str | None, force: bool) -> dict[str, bool]:
    """Map each stage to visit to whether it must rerun even if it is cached."""
    if only and start:
        raise YingpingError("--only and --from cannot go together. Give one of them.")
    if (named := only or start) and named not in names:
        raise YingpingError(f"There is no stage {named}. The stages are {', '.join(names)}.")
    if only:
        return {only: True}
    first_forced = names.index(start) if start else 0 if force else len(names)
    return {name: place >= first_forced for place, name in enumerate(names)}


def _require_built(stage: Stage[...], inputs: Upstream) -> None:
    if missing := [each.stage for each in inputs if each and not each.is_built]:
        raise YingpingError(
            f"{stage.name} reads {missing[0]}, which is missing or out of date. "
            "`yingping status` says why, and which command brings it up to date."
        )


def _changes(old: Recipe, new: Recipe) -> list[tuple[str, str, Any, Any]]:
    return [
        (kind, name, before.get(name), after.get(name))
        for kind, before, after in ((kind, old.get(kind, {}), new[kind]) for kind in new)
        for name in sorted({*before, *after})
        if before.get(name) != after.get(name)
    ]


def _describe(kind: str, name: str, old: Any, new: Any) -> str:
    match kind:
        case "input":
            return f"its input {name} " + ("may change" if new == _NOT_BUILT else "changed")
        case "source":
            return f"{_SOURCE_NAMES.get(name, 'the ' + name.replace('_', ' '))} changed"
        case "code":
            return f"the code in {name} changed"
        case "option":
            return f"the option {name} changed"
        case _:
            return f"the {kind} {name} changed from {old} to {new}"
