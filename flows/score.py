"""The flows that score the stored reviews, and that rerun one stage of the reading graph."""

from typing import Any

from prefect import flow

from flows.stages import reading
from storage.workspace import Workspace
from tasks import score as scoring
from tasks.engine.pipeline import Pipeline
from tasks.engine.run_result import RunResult
from tasks.engine.task import PrefectRun


@flow(name="score", persist_result=False)
def score(
    workspace: str,
    overrides: list[str] | None = None,
    model: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Score the stored reviews that the model has not scored yet.

    Args:
        workspace: The workspace's absolute path.
        overrides: Settings, each as KEY=VALUE.
        model: A model's id or absolute path, or `bundled`. Default: the current model.
        force: Score every review again.
    """
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides or (), model)
    run = PrefectRun(pipeline, {"score": force})
    scores = scoring.score(run)
    return scoring.result(scores, pipeline.sources.scoring_model, run.stages[0].state)


@flow(name="reread", persist_result=False)
def reread(workspace: str, overrides: list[str], only: str) -> RunResult:
    """Rerun one stage of the report on all films, even if it is cached."""
    run = PrefectRun(Pipeline.ready(Workspace.locate(workspace), overrides), {only: True})
    reading(run)
    made = {only: dict(run.pipeline.artifacts[only].summary)}
    return RunResult(run.stages, made, model=None, is_current=False, decision=None)
