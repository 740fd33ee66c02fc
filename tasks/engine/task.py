"""A stage as a Prefect task. The store decides hit or miss; Prefect retries and displays."""

import errno
import sys
from collections.abc import Callable
from time import monotonic
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Completed

from tasks.engine.job import Stage, StageRun
from tasks.engine.pipeline import Pipeline
from tasks.engine.workers import WorkerLostError

_RETRY_DELAYS_SECONDS = [2.0, 20.0]
_PASSING = {errno.EIO, errno.ESTALE, errno.EAGAIN, errno.EBUSY, errno.ENOMEM, errno.ETIMEDOUT}


def run_stage(pipeline: Pipeline, stage: Stage, force: bool = False) -> StageRun:
    started = monotonic()

    def look_up_or_build() -> State[Any]:
        if not force and (artifact := pipeline.look_up(stage)):
            artifact.mark_used()
            return Completed(name="Cached")
        pipeline.build(stage, afresh=force)
        return Completed()

    state = as_task(stage.name, look_up_or_build)(return_state=True)
    if not state.is_completed():
        state.result()
    run = StageRun(
        stage.name, "cached" if state.name == "Cached" else "ran", round(monotonic() - started, 2)
    )
    print(run, file=sys.stderr, flush=True)
    return run


def as_task(name: str, function: Callable[[], Any]) -> Any:
    return task(
        name=name,
        task_run_name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(_RETRY_DELAYS_SECONDS),
        retry_delay_seconds=_RETRY_DELAYS_SECONDS,
        retry_condition_fn=_is_passing_fault,
    )(function)


def _is_passing_fault(task: Any, task_run: Any, state: State[Any]) -> bool:
    error = state.result(raise_on_failure=False)
    return isinstance(error, WorkerLostError) or getattr(error, "errno", None) in _PASSING
