"""Run flows from Python as the command line does, starting Prefect only if there is work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flows.session import prefect_session
from flows.stages import training
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline, StagePlan
from tasks.new_labels import reason_to_wait
from tasks.outputs.run_result import RunResult
from yingping.core.catalogue import CLASSIFIERS
from yingping.core.errors import YingpingError


def run(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> RunResult:
    """The training flow. `overrides` are settings as KEY=VALUE, and `start` is `--from`."""
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides)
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
    """What `run` would do with each stage, and why. It changes nothing."""
    return Pipeline.ready(Workspace.locate(workspace), overrides).plan(training, only, start, force)


def compare(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    seeds: int = 1,
    test: Path | None = None,
) -> dict[str, Any]:
    """The comparison flow. With no `classifiers`, all of them."""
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
    """The scoring flow. `model` is an id, a folder or `bundled`, and by default the current one."""
    from tasks.outputs.scores import scored_reviews

    store = scored_reviews(Workspace.locate(workspace), overrides, model)
    if not force and (result := store.result_if_cached()):
        return result
    with prefect_session(store.workspace):
        from flows.score import score as flow

        return flow(str(store.workspace.root), list(overrides), str(store.model_folder), force)


def summary(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    films: Sequence[str] = (),
    model: str | None = None,
) -> list[dict[str, Any]]:
    """Each film's summary, as `yingping summary --json` gives it. It needs no Prefect."""
    from tasks.summary import summary_records

    return summary_records(workspace, overrides, films, model)
