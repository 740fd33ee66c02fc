"""This process registers the deployments and starts their runs, until its parent exits."""

import json
import os
import re
import signal
import sys
import time
import zlib
from typing import Any

from storage.processes import descendants, on_parent_exit, stop
from storage.workspace import Workspace

_GRACE_SECONDS = 10
_POLL_SECONDS = 5
# This allows a crawl, a brief, a training run, and a late run that starts only to be skipped.
_RUNS_AT_ONCE = 4


def main() -> None:
    on_parent_exit(_stop)

    from prefect import serve
    from prefect.deployments.runner import RunnerDeployment
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from flows.brief import brief
    from flows.collect import collect
    from flows.retrain import retrain
    from flows.server.serving import schedules

    workspace, overrides = Workspace.locate(sys.argv[1]), json.loads(sys.argv[2])
    settings = workspace.settings(overrides)
    crons, zone = schedules(settings), settings.schedule.timezone
    parameters = {"workspace": str(workspace.root), "overrides": overrides}
    flows: list[tuple[Any, dict[str, Any]]] = [
        (collect, parameters | {"then_brief": True}),
        (brief, parameters),
        (retrain, parameters | {"continues": True}),
    ]
    deployments = [
        RunnerDeployment.from_flow(
            flow,
            name=_deployment_name(workspace),
            schedules=[Cron(crons[flow.name], timezone=zone)] if crons[flow.name] else [],
            parameters=own,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for flow, own in flows
    ]
    serve(
        *deployments, limit=_RUNS_AT_ONCE, query_seconds=_POLL_SECONDS, print_starting_message=False
    )


def _deployment_name(workspace: Workspace) -> str:
    """Make a name that Prefect accepts, and that differs for folders with the same name."""
    readable = re.sub(r"\W+", "-", workspace.root.name)
    return f"{readable}-{zlib.crc32(os.fsencode(workspace.root)):08x}"


def _stop() -> None:
    """Stop, after a moment for runs to record their end and for Prefect to pause the schedules."""
    signal.raise_signal(signal.SIGINT)
    stop(descendants(os.getpid()), _GRACE_SECONDS)
    time.sleep(_GRACE_SECONDS)
    stop(descendants(os.getpid()), grace=0)
    os._exit(1)


if __name__ == "__main__":
    main()
