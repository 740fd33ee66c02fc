"""What a training run returns."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from storage.atomic import replacing
from storage.models import ModelRegistry, model_id
from storage.workspace import Workspace
from tasks.engine.job import StageRun
from tasks.engine.pipeline import Pipeline
from yingping.folders import changed_file


@dataclass(frozen=True)
class RunResult:
    stages: list[StageRun]
    summaries: dict[str, Any]
    """What each up-to-date stage counted or measured."""
    model: Path | None
    """The folder of the model that this run trained or reused."""
    is_current: bool
    decision: str | None
    """Why the model was, or was not, put in use when it was trained."""
    report: Path | None = None
    """The page on this run, in the workspace's reports folder."""

    @classmethod
    def of(cls, pipeline: Pipeline, stages: list[StageRun]) -> "RunResult":
        summaries = {name: artifact.summary for name, artifact in pipeline.artifacts.items()}
        registry = ModelRegistry(pipeline.workspace)
        index = registry.index()
        trained = pipeline.artifacts.get("train")
        name = model_id(trained.folder / "model") if trained else ""
        if name not in index.models or not registry.is_whole(name):
            return cls(stages, summaries, None, False, None)
        decision, report = index.models[name].decision, _copy_report(pipeline, name)
        return cls(
            stages, summaries, registry.folder(name), index.current == name, decision, report
        )


def training_report_path(workspace: Workspace, model: str) -> Path:
    return workspace.reports / f"training-{model}.html"


def _copy_report(pipeline: Pipeline, model: str) -> Path | None:
    """Out of the artifact store, where it could be pruned. The figures go beside the page."""
    if not (artifact := pipeline.artifacts.get("report")):
        return None
    page = training_report_path(pipeline.workspace, model)
    for name, digest in artifact.files.items():
        copy = page.with_suffix(Path(name).suffix)
        if changed_file(copy.parent, {copy.name: digest}):
            with replacing(copy) as partial:
                shutil.copyfile(artifact.folder / name, partial)
    return page
