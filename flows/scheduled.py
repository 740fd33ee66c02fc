"""The flows that deployments start. A scheduled run stands down if another has its work in hand."""

from datetime import UTC, datetime, timedelta
from typing import Any

from prefect import flow, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Failed

from flows.collect import collect
from flows.retrain import retrain
from storage.workspace import BusyError
from yingping.errors import YingpingError

# Starting takes a moment, so a run that is less late than this was not missed.
_MISSED_AFTER = timedelta(minutes=2)


@flow(name="collect", persist_result=False)
def scheduled_collect(workspace: str, overrides: list[str] | None = None) -> State[Any] | None:
    """Crawl the watched films of yingping.toml.

    Args:
        workspace: The workspace's absolute path.
        overrides: Settings, each as KEY=VALUE.
    """
    return _unless_redundant(collect.fn, workspace=workspace, overrides=overrides)


@flow(name="retrain", persist_result=False)
def scheduled_retrain(
    workspace: str,
    overrides: list[str] | None = None,
    only: str | None = None,
    start: str | None = None,
    force: bool = False,
) -> State[Any] | None:
    """Train a model on the stored reviews. Stages that are up to date are not run.

    Args:
        workspace: The workspace's absolute path.
        overrides: Settings, each as KEY=VALUE.
        only: Rerun this stage alone.
        start: Rerun this stage and all after it.
        force: Rerun every stage.
    """
    return _unless_redundant(
        retrain.fn, workspace=workspace, overrides=overrides, only=only, start=start, force=force
    )


def _unless_redundant(work: Any, **parameters: Any) -> State[Any] | None:
    if _is_superseded():
        return Cancelled(name="Skipped", message="It was missed, and a later run is due.")
    try:
        work(**parameters)
    except BusyError as error:
        return Cancelled(name="Skipped", message=str(error))
    except YingpingError as error:
        return Failed(message=str(error))
    return None


def _is_superseded() -> bool:
    context = FlowRunContext.get()
    run = context.flow_run if context else None
    if not (run and run.auto_scheduled and run.expected_start_time):
        return False
    now = datetime.now(UTC)
    if now - run.expected_start_time < _MISSED_AFTER:
        return False
    window = {"after_": run.expected_start_time + timedelta(seconds=1), "before_": now}
    due = {"deployment_id": {"any_": [run.deployment_id]}, "expected_start_time": window}
    with get_client(sync_client=True) as client:
        later = client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(due))
    return any(other.auto_scheduled for other in later)
