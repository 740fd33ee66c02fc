"""A Prefect API for flows to report to: the user's own, or a private one on loopback."""

import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from flows.server.children import child
from storage.workspace import Workspace
from yingping.errors import YingpingError

_START_SECONDS = 240
_IN_SESSION = ContextVar("in_session", default=False)
_QUIET_CLIENT = {
    # We report failures ourselves, in one line. Prefect would add a traceback.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
}
_SERVER = {
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "200",
    # Prefect rounds this down to whole seconds, and at 0 it keeps a core busy.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}


@dataclass(frozen=True)
class Server:
    url: str
    password: str = field(repr=False)
    process: subprocess.Popen[bytes]


@contextmanager
def prefect_session(workspace: Workspace) -> Iterator[None]:
    """Run flows inside this. Import them inside it too, so that Prefect starts quietly.

    A session inside another shares its server.
    """
    for name, value in _QUIET_CLIENT.items():
        os.environ.setdefault(name, value)
    if _IN_SESSION.get() or has_users_server():
        yield
        return
    os.environ.setdefault("PREFECT_HOME", str(workspace.prefect))
    print("Starting Prefect, which takes a few seconds.", file=sys.stderr, flush=True)
    with private_server(workspace) as server, reporting_to(server):
        yield


@contextmanager
def reporting_to(server: Server) -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    with temporary_settings(
        {PREFECT_API_URL: f"{server.url}/api", PREFECT_API_AUTH_STRING: server.password}
    ):
        token = _IN_SESSION.set(True)
        try:
            yield
        finally:
            _IN_SESSION.reset(token)
            APILogWorker.drain_all()
            EventsWorker.drain_all()


@contextmanager
def private_server(
    workspace: Workspace, lasting: bool = False, port: int = 0, password: str | None = None
) -> Iterator[Server]:
    """A server whose history is kept in the workspace. A lasting one has a UI and a scheduler."""
    _bypass_proxies_for_loopback()
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    workspace.prefect.chmod(0o700)
    kind = "lasting" if lasting else "brief"
    log = workspace.prefect / f"{kind}-server.log"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_API")} | _SERVER
    password = password or new_password()
    environment |= {
        "PREFECT_HOME": str(workspace.prefect),
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_UI_ENABLED": str(lasting),
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(workspace.prefect / "ui"),
    }
    with ExitStack() as stack:
        # Two servers must not create or migrate the database at once.
        with workspace.lock("server-start", wait=_START_SECONDS):
            with _listen(port) as listener, log.open("w") as output:
                starting = child(
                    "flows.server.process",
                    [str(listener.fileno()), kind],
                    env=environment,
                    cwd=workspace.prefect,
                    stdout=output,
                    stderr=output,
                    pass_fds=[listener.fileno()],
                )
                process = stack.enter_context(starting)
                server = Server(f"http://127.0.0.1:{listener.getsockname()[1]}", password, process)
            if not lasting:
                import prefect.flow_engine  # noqa: F401  (slow, so done while the server starts)
            if not _becomes_healthy(server):
                raise YingpingError(
                    f"Prefect's server did not start; {log} says why. Check that the disk has "
                    f"room. Deleting {workspace.prefect} loses only the history of runs."
                )
        yield server


def new_password() -> str:
    return f"yingping:{secrets.token_hex(16)}"


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise YingpingError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --set schedule.port=N."
        ) from None


def _becomes_healthy(server: Server) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            with urllib.request.urlopen(f"{server.url}/api/health", timeout=5):
                return True
        except OSError:
            time.sleep(0.1)
    return False


def has_users_server() -> bool:
    """Whether PREFECT_API_URL is set. If it is, the server must answer."""
    if not os.environ.get("PREFECT_API_URL"):
        return False
    _bypass_proxies_for_loopback()
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except Exception as error:
        raise YingpingError(
            f"The Prefect server in PREFECT_API_URL cannot be used ({error}). Start it or check "
            "its password, or unset PREFECT_API_URL to run without it."
        ) from None
    return True


def _bypass_proxies_for_loopback() -> None:
    hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if hosts != "*" and "127.0.0.1" not in hosts.split(","):
        hosts = ",".join(filter(None, [hosts, "127.0.0.1", "localhost"]))
    os.environ.update(no_proxy=hosts, NO_PROXY=hosts)
