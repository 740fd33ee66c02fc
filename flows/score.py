"""The flow that keeps a verdict and opinions for every stored review."""

from typing import Any

from prefect import flow

from flows.scoring import ready_to_score, score_result
from flows.stages import SCORE
from storage.workspace import Workspace
from tasks.engine.task import run_stage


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
    pipeline = ready_to_score(Workspace.locate(workspace), overrides or (), model)
    with pipeline.workspace.lock("score"):
        return score_result(pipeline, run_stage(pipeline, SCORE, force).state)
