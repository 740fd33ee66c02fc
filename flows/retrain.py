"""The training flow."""

from prefect import flow

from flows.results import RunResult
from flows.stages import choose, training_stages
from storage.models import ModelRegistry
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tasks.engine.task import as_task, run_stage
from tasks.promote import promote
from tasks.publish import publish_run


@flow(name="retrain", persist_result=False)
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
        pipeline = Pipeline(place, place.settings(overrides or ()))
        stages = training_stages(pipeline.settings)
        chosen = choose(stages, only, start, force)
        runs = []
        for stage in stages:
            if stage.name in chosen:
                runs.append(run_stage(pipeline, stage, force=chosen[stage.name]))
            else:
                pipeline.look_up(stage)
        if "train" in pipeline.artifacts:
            folders = [pipeline.artifacts[name].folder for name in ("train", "clean", "split")]
            as_task("promote", lambda: promote(ModelRegistry(place), *folders))()
        result = RunResult.of(pipeline, runs)
    publish_run(result.summaries, result.decision)
    return result
