"""Stages as Prefect tasks. The store decides hit or miss; Prefect retries and displays."""

import errno
import inspect
import json
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from time import monotonic
from typing import Any

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Completed

from storage.artifacts import Artifact
from tasks.engine.pipeline import RERUN_ASKED, Pipeline
from tasks.engine.run_result import StageRun
from tasks.engine.stage import First, Run, Second, Stage, Upstream
from tasks.engine.workers import WorkerLostError, worker_count
from yingping.core.progress import onlooker

_RETRY_DELAYS_SECONDS = [2.0, 20.0]
_TRANSIENT = {errno.EIO, errno.ESTALE, errno.EAGAIN, errno.EBUSY, errno.ENOMEM, errno.ETIMEDOUT}


class PrefectRun(Run):
    """Each stage that is called becomes a task, whose inputs are the artifacts passed to it."""

    def __init__(self, pipeline: Pipeline, chosen: Mapping[str, bool] | None = None) -> None:
        """`chosen` is what `choose` gives. By default every stage runs unless it is cached."""
        self.pipeline = pipeline
        self.settings = pipeline.settings
        self.stages: list[StageRun] = []
        self._chosen = chosen
        self._interrupted = threading.Event()

    def execute(self, stage: Stage[...], inputs: Upstream) -> Artifact:
        if self._chosen is not None and stage.name not in self._chosen:
            return self.pipeline.look_up(stage, inputs) or Artifact.missing(stage.name)
        started = monotonic()
        state = self._task(stage)(*inputs, return_state=True)
        artifact: Artifact = state.result()
        seconds = round(monotonic() - started, 2)
        self.stages.append(
            StageRun(stage.name, "cached" if state.name == "Cached" else "ran", seconds)
        )
        # Print in one write, since two branches may finish at once.
        print(f"{self.stages[-1]}\n", end="", file=sys.stderr, flush=True)
        return artifact

    def together(
        self, first: Callable[[Run], First], second: Callable[[Run], Second]
    ) -> tuple[First, Second]:
        """If one branch fails, the other still finishes and is cached. Ctrl-C stops both."""
        if worker_count(self.settings.run) == 1:
            return super().together(first, second)
        aside, place = PrefectRun(self.pipeline, self._chosen), len(self.stages)
        with ThreadPoolExecutor(1) as thread:
            outcome = thread.submit(copy_context().run, first, aside)
            try:
                try:
                    own = second(self)
                except Exception:
                    wait([outcome])
                    raise
                both = outcome.result(), own
            finally:
                aside._interrupted.set()
        self.stages[place:place] = aside.stages
        return both

    def _task(self, stage: Stage[...]) -> Any:
        pipeline, is_forced = self.pipeline, bool(self._chosen and self._chosen[stage.name])

        def reuse_or_build(*inputs: Artifact | None) -> State[Artifact]:
            log = get_run_logger().info
            if not is_forced and (artifact := pipeline.reuse(stage, inputs)):
                return Completed(name="Cached", data=artifact)
            reasons = [RERUN_ASKED] if is_forced else pipeline.why_stale(stage, inputs)
            log(f"Runs because {'; '.join(reasons)}.")
            log_once = cache(log)

            def follow(activity: str, done: int, total: int) -> None:
                if self._interrupted.is_set():
                    raise KeyboardInterrupt
                log_once(activity)

            context = copy_context()
            context.run(onlooker.set, follow)
            artifact = context.run(pipeline.build, stage, inputs, is_forced)
            log(f"Made {json.dumps(artifact.summary, ensure_ascii=False)}")
            return Completed(data=artifact)

        # Prefect names a task's key and its inputs after its function's name and parameters.
        _job, *parameters = inspect.signature(stage.build).parameters.values()
        reuse_or_build.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        reuse_or_build.__qualname__ = stage.name
        return Task(
            reuse_or_build,
            name=stage.name,
            description=inspect.getdoc(sys.modules[stage.build.__module__]),
            task_run_name=stage.name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(_RETRY_DELAYS_SECONDS),
            retry_delay_seconds=_RETRY_DELAYS_SECONDS,
            retry_condition_fn=_is_transient,
        )


def _is_transient(task: Any, task_run: Any, state: State[Any]) -> bool:
    error = state.result(raise_on_failure=False)
    return isinstance(error, WorkerLostError) or getattr(error, "errno", None) in _TRANSIENT
