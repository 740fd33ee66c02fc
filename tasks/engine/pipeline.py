"""Decides whether each stage is cached and why not, and builds it. Prefect is not needed here."""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from storage.artifacts import Artifact, ArtifactStore, Recipe
from storage.settings import Settings
from storage.workspace import Workspace
from tasks.engine.code import code_and_libraries
from tasks.engine.job import Job, Stage, Summary
from tasks.engine.meter import Meter
from tasks.engine.sources import Sources
from yingping.errors import YingpingError

_UNKNOWN = "not built yet"
_SOURCE_NAMES = {
    "reviews": "the stored reviews",
    "characters": "the bundled parser's character vectors",
}


@dataclass(frozen=True)
class Outlook:
    name: str
    reasons: list[str]
    """Why the stage would run. Empty if it is cached."""


class Pipeline:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace = workspace
        self.settings = settings
        self.sources = Sources(workspace, settings)
        self.store = ArtifactStore(workspace)
        self.artifacts: dict[str, Artifact] = {}
        """The up-to-date artifact of each stage that has been looked up or built."""

    def recipe(self, stage: Stage) -> Recipe:
        code, libraries = code_and_libraries(_module(stage))
        values = self.settings.model_dump(mode="json", include=set(stage.settings))
        return {
            "input": {
                name: self.artifacts[name].digest if name in self.artifacts else _UNKNOWN
                for name in stage.inputs
            },
            "source": {name: self.sources.digest(name) for name in stage.sources},
            "setting": {
                f"{section}.{name}": value
                for section, settings in values.items()
                for name, value in settings.items()
            }
            | dict(stage.variant),
            "code": code,
            "library": libraries,
        }

    def look_up(self, stage: Stage) -> Artifact | None:
        if artifact := self.store.find(stage.name, self.recipe(stage)):
            self.artifacts[stage.name] = artifact
        return artifact

    def outlook(self, stages: Iterable[Stage]) -> list[Outlook]:
        return [
            Outlook(stage.name, [] if self.look_up(stage) else self._why_stale(stage))
            for stage in stages
        ]

    def require_inputs(self, stage: Stage) -> None:
        if missing := [name for name in stage.inputs if name not in self.artifacts]:
            raise YingpingError(
                f"{stage.name} reads {missing[0]}, which is missing or out of date. "
                "Run `yingping run` to bring it up to date; `yingping status` says why."
            )

    def build(self, stage: Stage, afresh: bool = False) -> Artifact:
        """`afresh` forgoes the rows that an earlier artifact could lend."""
        self.require_inputs(stage)
        recipe = self.recipe(stage)
        sections = {name: getattr(self.settings, name) for name in stage.settings}

        def write(output: Path) -> Summary:
            with Meter(stage.name) as meter:
                job = Job(
                    stage,
                    {name: self.artifacts[name] for name in stage.inputs},
                    self.sources,
                    cast(Settings, SimpleNamespace(**sections)),
                    output,
                    self.store.scratch(stage.name, recipe),
                    lambda: None if afresh else self._earlier(stage, recipe),
                    meter,
                    self.settings.run,
                )
                summary: Summary = importlib.import_module(_module(stage)).build(job)
                return summary

        self.artifacts[stage.name] = self.store.build(stage.name, recipe, write)
        return self.artifacts[stage.name]

    def _earlier(self, stage: Stage, recipe: Recipe) -> Artifact | None:
        for artifact in self.store.recent(stage.name):
            changes = {(kind, name) for kind, name, _, _ in _changes(artifact.recipe, recipe)}
            is_same_method = all(kind == "input" or name == "reviews" for kind, name in changes)
            if is_same_method and not artifact.damaged_file():
                return artifact
        return None

    def _why_stale(self, stage: Stage) -> list[str]:
        recipe = self.recipe(stage)
        if self.store.folder(stage.name, recipe).exists():
            return ["its output is damaged"]
        last = next(self.store.recent(stage.name), None)
        if last is None:
            return ["it has no stored output"]
        changes = _changes(last.recipe, recipe)
        # A setting may swap the stage's code and inputs, and is then the reason to read first.
        changes.sort(key=lambda change: change[0] != "setting")
        return [_describe(*change) for change in changes] or ["it has no stored output"]


def _module(stage: Stage) -> str:
    return f"tasks.{stage.module or stage.name}"


def _changes(old: Recipe, new: Recipe) -> list[tuple[str, str, Any, Any]]:
    return [
        (kind, name, old[kind].get(name), new[kind].get(name))
        for kind in new
        for name in sorted({*old[kind], *new[kind]})
        if old[kind].get(name) != new[kind].get(name)
    ]


def _describe(kind: str, name: str, old: Any, new: Any) -> str:
    match kind:
        case "input":
            return f"its input {name} " + ("may change" if new == _UNKNOWN else "changed")
        case "source":
            return f"{_SOURCE_NAMES.get(name, 'the ' + name.replace('_', ' '))} changed"
        case "code":
            return f"the code in {name} changed"
        case _:
            return f"the {kind} {name} changed from {old} to {new}"
