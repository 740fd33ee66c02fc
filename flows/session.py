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
from dataclasses import dataclass

from storage.workspace import Workspace
from yingping.errors import YingpingError

_START_SECONDS = 240
_QUIET_CLIENT = {
    # We report failures ourselves, in one line. Prefect would add a traceback.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
}
_SERVER = {
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "0.2",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
}


@dataclass(frozen=True)
class Server:
    url: str
    password: str


@contextmanager
def prefect_session(workspace: Workspace) -> Iterator[None]:
    """Run flows inside this. Import them inside it too, so that Prefect starts quietly."""
    for name, value in _QUIET_CLIENT.items():
        os.environ.setdefault(name, value)
    _bypass_proxies_for_loopback()
    if os.environ.get("PREFECT_API_URL"):
        _check_users_server()
        yield
        return
    os.environ.setdefault("PREFECT_HOME", str(workspace.prefect))
    with private_server(workspace) as server:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        with temporary_settings(
            {PREFECT_API_URL: f"{server.url}/api", PREFECT_API_AUTH_STRING: server.password}
        ):
            try:
                yield
            finally:
                APILogWorker.drain_all()
                EventsWorker.drain_all()


@contextmanager
def private_server(workspace: Workspace) -> Iterator[Server]:
    """A server with a fresh password, whose history is kept in the workspace."""
    workspace.prefect.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = workspace.prefect / "server.log"
    with ExitStack() as stack:
        # Two servers must not create or migrate the database at once.
        with workspace.lock("server-start", wait=_START_SECONDS):
            with socket.create_server(("127.0.0.1", 0)) as listener, log.open("w") as output:
                port = listener.getsockname()[1]
                server = Server(f"http://127.0.0.1:{port}", f"yingping:{secrets.token_hex(16)}")
                inherited = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_API")}
                command = ["-m", "flows.prefect_server", str(listener.fileno()), "brief"]
                process = subprocess.Popen(
                    [sys.executable, "-P", *command],
                    env=inherited | _SERVER | {
                        "PREFECT_HOME": str(workspace.prefect),
                        "PREFECT_SERVER_API_AUTH_STRING": server.password,
                    },
                    cwd=workspace.prefect,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    pass_fds=[listener.fileno()],
                    # Ctrl-C must reach us alone, so that the flow's end can still be recorded.
                    start_new_session=True,
                )  # fmt: skip
            stack.enter_context(process)
            import prefect.flow_engine  # noqa: F401  (slow, so done while the server starts)

            if not _becomes_healthy(server, process):
                process.kill()
                raise YingpingError(
                    f"Prefect's server did not start; {log} says why. Check that the disk has "
                    f"room. Deleting {workspace.prefect} loses only the history of runs."
                )
        yield server


def _becomes_healthy(server: Server, process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with urllib.request.urlopen(f"{server.url}/api/health", timeout=5):
                return True
        except OSError:
            time.sleep(0.1)
    return False


def _check_users_server() -> None:
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except Exception as error:
        raise YingpingError(
            f"The Prefect server in PREFECT_API_URL cannot be used ({error}). Start it or check "
            "its password, or unset PREFECT_API_URL to run without it."
        ) from None


def _bypass_proxies_for_loopback() -> None:
    hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""  # noqa: SIM112
    if hosts != "*" and "127.0.0.1" not in hosts.split(","):
        hosts = ",".join(filter(None, [hosts, "127.0.0.1", "localhost"]))
    os.environ.update(no_proxy=hosts, NO_PROXY=hosts)
