"""`serve` starts and supervises a Prefect server and a runner for the deployments."""

import json
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from flows.server.client import client_environment, has_users_server, prepare_client
from flows.server.private import new_password, private_server
from storage.processes import child
from storage.settings import Settings
from storage.workspace import Workspace
from yingping.core.errors import YingpingError


def serve(workspace: Workspace, overrides: Sequence[str], say: Callable[[str], None]) -> None:
    """Serve until Ctrl-C or SIGTERM, and return once every child process has ended."""
    settings = workspace.settings(overrides)
    prepare_client(workspace)
    _check_schedules(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    environment = {"PYTHONSAFEPATH": "1"}
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(workspace.lock("serve"))
        workspace.prefect.mkdir(mode=0o700, exist_ok=True)
        children = []
        if has_users_server():
            environment |= client_environment()
            say(f"Using the Prefect server at {environment['PREFECT_API_URL']}.")
        else:
            password_file = workspace.prefect / "password"
            password_file.touch(mode=0o600)
            password = password_file.read_text().strip() or new_password()
            password_file.write_text(password)
            server = stack.enter_context(
                private_server(workspace, True, settings.schedule.port, password)
            )
            children.append(server.process)
            environment |= {
                "PREFECT_HOME": str(workspace.prefect),
                "PREFECT_API_URL": f"{server.url}/api",
                "PREFECT_API_AUTH_STRING": password,
            }
            say(f"Prefect's UI is at {server.url}\nIts password is in {password_file}")
        arguments = [str(workspace.root), json.dumps(_absolute(overrides, settings))]
        # Prefect imports from the current folder, where a user may have a tasks.py.
        runner = child(
            "flows.server.runner",
            arguments,
            env=os.environ | environment,
            cwd=workspace.prefect,
            stdout=2,
        )
        children.append(stack.enter_context(runner))
        say(_describe(settings))
        say(f"Briefs are written to {workspace.reports / 'briefs'}")
        while all(each.poll() is None for each in children):
            time.sleep(0.5)
        raise YingpingError(
            f"Prefect's server or runner stopped. The messages above, or the logs in "
            f"{workspace.prefect}, say why. Start `yingping serve` again."
        )


def schedules(settings: Settings) -> dict[str, str]:
    """Return each deployed flow's cron, or "" if it has no films or folder to watch."""
    return {
        "collect": settings.schedule.collect if settings.crawl.films else "",
        "brief": settings.brief.schedule if settings.brief.folder else "",
        "retrain": settings.schedule.retrain,
    }


def _absolute(overrides: Sequence[str], settings: Settings) -> list[str]:
    """Make the paths in `overrides` absolute, since scheduled runs start in another folder."""
    values = settings.model_dump(mode="json")
    keys = (override.partition("=")[0].strip().split(".") for override in overrides)
    return [f"{a}.{b}={json.dumps(values[a][b], ensure_ascii=False)}" for a, b in keys]


def _check_schedules(settings: Settings) -> None:
    from prefect.client.schemas.schedules import CronSchedule

    schedule = settings.schedule
    try:
        ZoneInfo(schedule.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise YingpingError(
            f"schedule.timezone is {schedule.timezone!r}, which is no time zone. "
            "Use a name such as Asia/Shanghai."
        ) from None
    crons = {
        "schedule.collect": schedule.collect,
        "schedule.retrain": schedule.retrain,
        "brief.schedule": settings.brief.schedule,
    }
    for name, cron in crons.items():
        try:
            CronSchedule(cron=cron or "0 0 * * *")
        except ValueError:
            raise YingpingError(
                f"{name} is {cron!r}, which is not cron. "
                'Write minute, hour, day, month and weekday, as in "0 3 * * *".'
            ) from None


def _describe(settings: Settings) -> str:
    when = {name: cron or "on request" for name, cron in schedules(settings).items()}
    if not settings.crawl.films:
        when["collect"] = "not scheduled, as yingping.toml has no crawl.films"
    else:
        when["brief"] += ", and after each collection"
    lines = [f"{name}: {cron}" for name, cron in when.items()]
    return "\n".join([*lines, f"Times are in {settings.schedule.timezone}. Stop with Ctrl-C."])
