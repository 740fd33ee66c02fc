"""The flow that keeps a verdict and opinions for every stored review."""

from typing import Any

from prefect import flow

from storage.workspace import Workspace
from tasks import score as scoring
from tasks.engine.task import PrefectRun
from tasks.outputs.scores import scored_reviews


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
    store = scored_reviews(Workspace.locate(workspace), overrides or (), model)
    with store.workspace.lock("score"):
        run = PrefectRun(store.pipeline, {"score": force})
        scores = scoring.score(run)
    return store.result(scores, run.stages[0].state)
