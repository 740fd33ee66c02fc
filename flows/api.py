"""Run flows from Python as the command line does, starting Prefect only if there is work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flows.results import RunResult
from flows.session import prefect_session
from flows.stages import SCORE, choose, training_stages
from storage.workspace import Workspace
from tasks.engine.job import StageRun
from tasks.engine.pipeline import Outlook, Pipeline
from yingping.errors import YingpingError


def run(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> RunResult:
    """The training flow. `overrides` are settings as KEY=VALUE, and `start` is `--from`."""
    pipeline = _ready(workspace, overrides)
    with pipeline.workspace.lock("run"):
        outlook = _outlook(pipeline, only, start, force)
        if not any(stage.reasons for stage in outlook):
            result = RunResult.of(
                pipeline, [StageRun(each.name, "cached", 0.0) for each in outlook]
            )
            if result.model:
                for artifact in pipeline.artifacts.values():
                    artifact.mark_used()
                return result
    with prefect_session(pipeline.workspace):
        from flows.retrain import retrain

        return retrain(str(pipeline.workspace.root), list(overrides), only, start, force)


def plan(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> list[Outlook]:
    """What `run` would do with each stage, and why. It changes nothing."""
    return _outlook(_ready(workspace, overrides), only, start, force)


def compare(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    seeds: int = 1,
    test: Path | None = None,
) -> dict[str, Any]:
    """The comparison flow. With no `classifiers`, all of them."""
    from yingping.classifiers.catalogue import CLASSIFIERS

    if unknown := [name for name in classifiers if name not in CLASSIFIERS]:
        raise YingpingError(
            f"There is no classifier {unknown[0]}. Choose among {', '.join(CLASSIFIERS)}."
        )
    if test:
        from storage.files.rated_file import read_rated

        read_rated(test, details=True)
    place = _ready(workspace, overrides).workspace
    with prefect_session(place):
        from flows.compare import compare as flow

        chosen = list(classifiers or CLASSIFIERS)
        return flow(
            str(place.root), chosen, list(overrides), seeds, str(test.resolve()) if test else None
        )


def score(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    model: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """The scoring flow. `model` is an id, a folder or `bundled`, and by default the current one."""
    from flows.scoring import ready_to_score, score_result

    pipeline = ready_to_score(Workspace.locate(workspace), overrides, model)
    with pipeline.workspace.lock("score"):
        if not force and (artifact := pipeline.look_up(SCORE)):
            artifact.mark_used()
            return score_result(pipeline, "cached")
    with prefect_session(pipeline.workspace):
        from flows.score import score as flow

        folder = str(pipeline.sources.scoring_model)
        return flow(str(pipeline.workspace.root), list(overrides), folder, force)


def _ready(workspace: str | Path | None, overrides: Sequence[str]) -> Pipeline:
    place = Workspace.locate(workspace)
    pipeline = Pipeline(place, place.settings(overrides))
    pipeline.sources.require_reviews()
    return pipeline


def _outlook(pipeline: Pipeline, only: str | None, start: str | None, force: bool) -> list[Outlook]:
    stages = training_stages(pipeline.settings)
    chosen = choose(stages, only, start, force)
    outlook = pipeline.outlook(stages)
    for stage in stages:
        if stage.name == only:
            pipeline.require_inputs(stage)
    return [
        Outlook(each.name, each.reasons or ["a rerun was asked for"] * chosen[each.name])
        for each in outlook
        if each.name in chosen
    ]
