"""Run flows from Python as the command line does, starting Prefect only if there is work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flows.reporting import summaries
from flows.session import prefect_session
from flows.stages import reading, training
from storage.workspace import Workspace
from tasks import score as scoring
from tasks.engine.pipeline import Pipeline, StagePlan
from tasks.engine.run_result import RunResult
from tasks.new_labels import reason_to_wait
from yingping.core.catalogue import CLASSIFIERS
from yingping.core.errors import YingpingError
from yingping.render.records import as_record
from yingping.render.wording import Wording


def run(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> RunResult:
    """Run the training flow. `overrides` are settings as KEY=VALUE, and `start` is `--from`."""
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides)
    if only in pipeline.stages(reading):
        pipeline.plan(reading, only)
        with prefect_session(pipeline.workspace):
            from flows.score import reread

            return reread(str(pipeline.workspace.root), list(overrides), str(only))
    with pipeline.workspace.lock("run"):
        if not (only or start or force) and (reason := reason_to_wait(pipeline)):
            return RunResult.waiting(reason)
        plans = pipeline.plan(training, only, start, force)
        if result := RunResult.if_up_to_date(pipeline, plans):
            return result

    def load_libraries() -> None:
        stages = pipeline.stages(training)
        for each in plans:
            if each.reasons:
                stages[each.name].load_libraries()

    with prefect_session(pipeline.workspace, meanwhile=load_libraries):
        from flows.retrain import retrain

        return retrain(str(pipeline.workspace.root), list(overrides), only, start, force)


def plan(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> list[StagePlan]:
    """Say what `run` would do with each stage, and why, without changing anything."""
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides)
    graph = reading if only in pipeline.stages(reading) else training
    return pipeline.plan(graph, only, start, force)


def compare(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    seeds: int = 1,
    test: Path | None = None,
) -> dict[str, Any]:
    """Run the comparison flow on the given classifiers, or else on all of them."""
    if unknown := [name for name in classifiers if name not in CLASSIFIERS]:
        raise YingpingError(
            f"There is no classifier {unknown[0]}. Choose among {', '.join(CLASSIFIERS)}."
        )
    if test:
        from storage.files.rated_file import read_rated

        read_rated(test, details=True)
    place = Pipeline.ready(Workspace.locate(workspace), overrides).workspace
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
    """Run the scoring flow. `model` is an id, a folder or `bundled`, or else the current one."""
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides, model)
    folder = pipeline.sources.scoring_model
    if not force and (scores := pipeline.reuse(scoring.score, ())):
        return scoring.result(scores, folder, "cached")
    with prefect_session(pipeline.workspace):
        from flows.score import score as flow

        return flow(str(pipeline.workspace.root), list(overrides), str(folder), force)


def summary(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    films: Sequence[str] = (),
    model: str | None = None,
    platform: str | None = None,
) -> list[dict[str, Any]]:
    """Return each film's summary as `yingping summary --json` does, without Prefect."""
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides, model)
    say = Wording(pipeline.settings.report.language)
    return [as_record(each, say) for each in summaries(pipeline, films, platform)]
