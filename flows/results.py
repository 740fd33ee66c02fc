"""What a training run returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from storage.models import ModelRegistry, model_id
from tasks.engine.job import StageRun
from tasks.engine.pipeline import Pipeline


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

    @classmethod
    def of(cls, pipeline: Pipeline, stages: list[StageRun]) -> "RunResult":
        summaries = {name: artifact.summary for name, artifact in pipeline.artifacts.items()}
        registry = ModelRegistry(pipeline.workspace)
        index = registry.index()
        trained = pipeline.artifacts.get("train")
        name = model_id(trained.folder / "model") if trained else ""
        if name not in index.models or not registry.is_whole(name):
            return cls(stages, summaries, None, False, None)
        decision = index.models[name].decision
        return cls(stages, summaries, registry.folder(name), index.current == name, decision)
