"""The comparison flow: every classifier on one split, each a cached task."""

import shutil
from pathlib import Path
from typing import Any

from prefect import flow

from flows.stages import PREPARATION, contender_stage
from storage.atomic import replacing
from storage.workspace import Workspace
from tasks.engine.job import Stage
from tasks.engine.pipeline import Pipeline
from tasks.engine.task import run_stage
from yingping.folders import file_digest


@flow(name="compare", persist_result=False)
def compare(
    workspace: str, classifiers: list[str], overrides: list[str], seeds: int, test: str | None
) -> dict[str, Any]:
    place = Workspace.locate(workspace)
    with place.lock("run"):
        pipeline = Pipeline(place, place.settings(overrides))
        judged_on = {"file": test, "content": test and file_digest(Path(test))}
        held_out = Stage(
            "compare-test", ("clean", "split"), module="compare_test", variant=judged_on
        )
        first = pipeline.settings.train.seed
        every = (contender_stage(name, first + n) for name in classifiers for n in range(seeds))
        contenders = {stage.name: stage for stage in every}
        table = Stage("compare", (held_out.name, *contenders), module="tabulate")
        stages = [*PREPARATION, held_out, *contenders.values(), table]
        runs = [run_stage(pipeline, stage) for stage in stages]
        result = pipeline.artifacts[table.name]
        for name in result.files:
            with replacing(place.reports / name) as partial:
                shutil.copyfile(result.folder / name, partial)
    files = [str(place.reports / name) for name in result.files]
    return {**result.summary, "files": files, "stages": [vars(run) for run in runs]}
