"""Which Prefect server this process reports to."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flows.server.private import Server
from storage.workspace import Workspace
from yingping.core.errors import YingpingError

_QUIET_CLIENT = {
    # We report failures ourselves, in one line. Prefect would add a traceback.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
}


def prepare_client(workspace: Workspace) -> None:
    """Set Prefect's environment. Call this before importing Prefect, which reads it then."""
    if "prefect" not in sys.modules:
        for name, value in _QUIET_CLIENT.items():
            os.environ.setdefault(name, value)
        # Someone who has never used Prefect has no profile to honour, and gets no ~/.prefect.
        if not Path("~/.prefect").expanduser().exists():
            workspace.prefect.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.environ.setdefault("PREFECT_HOME", str(workspace.prefect))
    hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if hosts != "*" and "127.0.0.1" not in hosts.split(","):
        hosts = ",".join(filter(None, [hosts, "127.0.0.1", "localhost"]))
    os.environ.update(no_proxy=hosts, NO_PROXY=hosts)
    # httpx sets up even unused proxies, and rejects the socks:// scheme that desktops write.
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        os.environ[name] = re.sub("^socks://", "socks5://", os.environ[name])


def is_inside_a_flow() -> bool:
    if "prefect" not in sys.modules:
        return False
    from prefect.context import FlowRunContext, TaskRunContext

    return bool(FlowRunContext.get() or TaskRunContext.get())


def has_users_server() -> bool:
    """Whether Prefect's settings, a profile included, name a server. If so, it must answer."""
    from prefect.settings import get_current_settings

    if not (url := get_current_settings().api.url):
        return False
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except Exception as error:
        raise YingpingError(
            f"The Prefect server at {url} cannot be used ({error}). Start it or check its "
            "password, or unset PREFECT_API_URL, in your profile too, to run without it."
        ) from None
    return True


def client_environment() -> dict[str, str]:
    """Give Prefect's settings as variables, for a child process that starts in another folder."""
    from prefect.settings import get_current_settings

    return get_current_settings().to_environment_variables(exclude_unset=True)


@contextmanager
def reporting_to(server: Server) -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import (
        PREFECT_API_AUTH_STRING,
        PREFECT_API_KEY,
        PREFECT_API_URL,
        temporary_settings,
    )

    ours: Any = {PREFECT_API_URL: f"{server.url}/api", PREFECT_API_AUTH_STRING: server.password}
    with temporary_settings(ours, restore_defaults=[PREFECT_API_KEY]):
        try:
            yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()
