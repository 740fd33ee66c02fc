"""A Prefect server of our own, on loopback, whose history is kept in the workspace."""

import os
import secrets
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from storage.processes import child
from storage.workspace import Workspace
from tasks import NO_TELEMETRY
from yingping.core.errors import YingpingError

_START_SECONDS = 240
_SETTINGS = NO_TELEMETRY | {
    # Relative to the server's folder: in a URL, a path's ? or % would name another file.
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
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
def private_server(
    workspace: Workspace,
    lasting: bool = False,
    port: int = 0,
    password: str | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Iterator[Server]:
    """Run a server without the user's Prefect settings. `lasting` adds a UI and a scheduler."""
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    workspace.prefect.chmod(0o700)
    kind = "lasting" if lasting else "temporary"
    log = workspace.prefect / f"{kind}-server.log"
    password = password or new_password()
    environment = {k: v for k, v in os.environ.items() if not k.upper().startswith("PREFECT_")}
    environment |= _SETTINGS | {
        "PREFECT_HOME": str(workspace.prefect),
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_UI_ENABLED": str(lasting),
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(workspace.prefect / "ui"),
    }
    with ExitStack() as stack:
        # Two servers must not create or migrate the database at once.
        with workspace.lock("server-start", wait=_START_SECONDS), log.open("wb") as output:
            options = {"cwd": workspace.prefect, "stdout": subprocess.PIPE, "stderr": output}
            starting = child("flows.server.process", [str(port), kind], env=environment, **options)
            process = stack.enter_context(starting)
            assert process.stdout
            answer = process.stdout.readline().decode().strip()
            if answer and not answer.isdigit():
                raise YingpingError(
                    f"Cannot listen on port {port}: {answer}. "
                    "Choose another with --set schedule.port=N."
                )
            server = Server(f"http://127.0.0.1:{answer}", password, process)
            meanwhile()
            if not (answer and _becomes_healthy(server)):
                raise YingpingError(
                    f"Prefect's server did not start; {log} says why. Check that the disk has "
                    f"room. Deleting {workspace.prefect} loses only the history of runs."
                )
        yield server


def new_password() -> str:
    return f"yingping:{secrets.token_hex(16)}"


def _becomes_healthy(server: Server) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + _START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            with direct.open(f"{server.url}/api/health", timeout=5):
                return True
        except OSError:
            time.sleep(0.1)
    return False
