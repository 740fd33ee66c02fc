"""The comparison flow: every classifier on one split, each a cached task."""

from pathlib import Path
from typing import Any

from prefect import flow

from flows.stages import comparison
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tasks.engine.task import PrefectRun


@flow(name="compare", persist_result=False)
def compare(
    workspace: str, classifiers: list[str], overrides: list[str], seeds: int, test: str | None
) -> dict[str, Any]:
    place = Workspace.locate(workspace)
    with place.lock("run"):
        # Every classifier starts from nothing, so that none has a head start.
        run = PrefectRun(Pipeline.ready(place, [*overrides, "train.start_from="]))
        table = comparison(run, classifiers, seeds, Path(test) if test else None)
        files = [str(table.copy_out(name, place.reports / name)) for name in table.files]
    return {**table.summary, "files": files, "stages": list(map(vars, run.stages))}
