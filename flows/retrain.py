"""The training flow. flows/stages.py has its graph, which `status` reads without Prefect."""

from prefect import flow, get_run_logger

from flows.server.deployed import deployable
from flows.stages import training
from storage.models import ModelRegistry
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline, choose
from tasks.engine.run_result import RunResult
from tasks.engine.task import PrefectRun
from tasks.new_labels import attempt_of, reason_to_wait
from tasks.promote import promote
from tasks.publish import publish_run
from yingping.core.folders import CURRENT


@flow(name="retrain", persist_result=False)
@deployable
def retrain(
    workspace: str,
    overrides: list[str] | None = None,
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
    continues: bool = False,
) -> RunResult:
    """Train a model on the stored reviews. Stages that are up to date are not run.

    Args:
        workspace: The workspace's absolute path.
        overrides: Settings, each as KEY=VALUE.
        only: Rerun this stage alone.
        start: Rerun this stage and all after it.
        force: Rerun every stage.
        continues: Continue from the model in use, unless the settings name `train.start_from`.
    """
    place = Workspace.locate(workspace)
    overrides = overrides or []
    if continues and place.settings(overrides).train.start_from is None:
        overrides = [*overrides, f"train.start_from={CURRENT}"]
    with place.lock("run"):
        pipeline = Pipeline.ready(place, overrides)
        if not (only or start or force) and (reason := reason_to_wait(pipeline)):
            get_run_logger().info(reason)
            return RunResult.waiting(reason)
        run = PrefectRun(pipeline, choose(list(pipeline.stages(training)), only, start, force))
        training(run)
        made = pipeline.artifacts
        if "train" in made:
            registry = ModelRegistry(place)
            promote(registry, made["train"], made["clean"], made["split"])
            registry.record_attempt(*attempt_of(pipeline))
        result = RunResult.of(pipeline, run.stages)
    publish_run(result.summaries, result.decision)
    return result
