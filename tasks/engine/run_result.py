"""What a training run returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from storage.models import ModelRegistry, model_id
from tasks.engine.pipeline import Pipeline, StagePlan


@dataclass(frozen=True)
class StageRun:
    name: str
    state: Literal["ran", "cached"]
    seconds: float

    def __str__(self) -> str:
        outcome = f"ran in {self.seconds:.1f} s" if self.state == "ran" else "cached"
        return f"{self.name}: {outcome}"


@dataclass(frozen=True)
class RunResult:
    stages: list[StageRun]
    summaries: dict[str, Any]
    """What each up-to-date stage counted or measured."""
    model: Path | None
    """The folder of the model that this run trained or reused."""
    is_current: bool
    decision: str | None
    """Why the model was, or was not, put in use when it was trained, or why none was trained."""
    report: Path | None = None
    """The page on this run, in the workspace's reports folder."""

    @classmethod
    def waiting(cls, reason: str) -> "RunResult":
        return cls([], {}, None, False, reason)

    @classmethod
    def if_up_to_date(cls, pipeline: Pipeline, plans: list[StagePlan]) -> "RunResult | None":
        """What a run would return, if it has nothing to build and no model to register."""
        if any(plan.reasons for plan in plans):
            return None
        for artifact in pipeline.artifacts.values():
            artifact.mark_used()
        result = cls.of(pipeline, [StageRun(plan.name, "cached", 0.0) for plan in plans])
        return result if result.model else None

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


def _copy_report(pipeline: Pipeline, model: str) -> Path | None:
    """Copy the training report and its figures into the workspace's reports folder."""
    if not (artifact := pipeline.artifacts.get("report")):
        return None
    page = pipeline.workspace.training_report(model)
    for name in artifact.files:
        artifact.copy_out(name, page.with_suffix(Path(name).suffix))
    return page
