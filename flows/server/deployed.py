"""How a flow behaves when a deployment starts it."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Failed

from storage.workspace import BusyError
from yingping.core.errors import YingpingError

P = ParamSpec("P")
R = TypeVar("R")
# Starting takes a moment, so a run counts as missed only if it is at least this late.
_MISSED_AFTER = timedelta(minutes=2)


def deployable(function: Callable[P, R]) -> Callable[P, R]:
    """Put this under `@flow`. It skips a scheduled run whose work another run is doing or will do.

    A `YingpingError` fails the run without a traceback. Called from Python, the flow raises it.
    """

    @wraps(function)
    def run(*arguments: P.args, **options: P.kwargs) -> Any:
        context = FlowRunContext.get()
        if not (context and context.flow_run and context.flow_run.deployment_id):
            return function(*arguments, **options)
        if _is_superseded(context.flow_run):
            return Cancelled(name="Skipped", message="It was missed, and a later run is due.")
        try:
            return function(*arguments, **options)
        except BusyError as error:
            return Cancelled(name="Skipped", message=str(error))
        except YingpingError as error:
            return Failed(message=str(error))

    return run


def _is_superseded(run: FlowRun) -> bool:
    now = datetime.now(UTC)
    if not (run.auto_scheduled and run.expected_start_time):
        return False
    if now - run.expected_start_time < _MISSED_AFTER:
        return False
    window = {"after_": run.expected_start_time + timedelta(seconds=1), "before_": now}
    due = {"deployment_id": {"any_": [run.deployment_id]}, "expected_start_time": window}
    with get_client(sync_client=True) as client:
        later = client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(due))
    return any(other.auto_scheduled for other in later)
