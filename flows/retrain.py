"""The training flow. flows/stages.py has its graph, which `status` reads without Prefect."""

from prefect import flow

from flows.server.deployed import deployable
from flows.stages import training
from storage.models import ModelRegistry
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline, choose
from tasks.engine.task import PrefectRun
from tasks.outputs.run_result import RunResult
from tasks.promote import promote
from tasks.publish import publish_run


@flow(name="retrain", persist_result=False)
@deployable
def retrain(
    workspace: str,
    overrides: list[str] | None = None,
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> RunResult:
    """Train a model on the stored reviews. Stages that are up to date are not run.

    Args:
        workspace: The workspace's absolute path.
        overrides: Settings, each as KEY=VALUE.
        only: Rerun this stage alone.
        start: Rerun this stage and all after it.
        force: Rerun every stage.
    """
    place = Workspace.locate(workspace)
    with place.lock("run"):
        pipeline = Pipeline.ready(place, overrides or ())
        run = PrefectRun(pipeline, choose(list(pipeline.stages(training)), only, start, force))
        training(run)
        made = pipeline.artifacts
        if "train" in made:
            promote(ModelRegistry(place), made["train"], made["clean"], made["split"])
        result = RunResult.of(pipeline, run.stages)
    publish_run(result.summaries, result.decision)
    return result
