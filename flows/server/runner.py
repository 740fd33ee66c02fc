"""The process that registers the deployments and starts their runs, until its parent goes."""

import json
import os
import re
import signal
import sys
import threading
import time
import zlib
from typing import Any

from storage.workspace import Workspace

_GRACE_SECONDS = 10
_POLL_SECONDS = 5
# A crawl, a training run, and room for late runs to start and stand down.
_RUNS_AT_ONCE = 3


def main() -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()

    from prefect import serve
    from prefect.deployments.runner import RunnerDeployment
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from flows.scheduled import scheduled_collect, scheduled_retrain

    workspace, overrides = Workspace.locate(sys.argv[1]), json.loads(sys.argv[2])
    settings = workspace.settings(overrides)
    schedule = settings.schedule
    crons: list[tuple[Any, str]] = [
        (scheduled_collect, schedule.collect if settings.crawl.films else ""),
        (scheduled_retrain, schedule.retrain),
    ]
    deployments = [
        RunnerDeployment.from_flow(
            flow,
            name=_deployment_name(workspace),
            schedules=[Cron(cron, timezone=schedule.timezone)] if cron else [],
            parameters={"workspace": str(workspace.root), "overrides": overrides},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for flow, cron in crons
    ]
    serve(
        *deployments, limit=_RUNS_AT_ONCE, query_seconds=_POLL_SECONDS, print_starting_message=False
    )


def _deployment_name(workspace: Workspace) -> str:
    """Workspaces may share a server and a folder name, and Prefect forbids some characters."""
    readable = re.sub(r"\W+", "-", workspace.root.name)
    return f"{readable}-{zlib.crc32(os.fsencode(workspace.root)):08x}"


def _stop_with_parent() -> None:
    # The pipe closes however the parent ends. Runs in progress are in our process group.
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
