"""Opens the service's socket and sets up its Uvicorn server."""

import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import uvicorn
from fastapi import APIRouter

from flows.http import limits
from flows.http.access import TOKEN_VARIABLE, check_token
from flows.http.app import create_app
from flows.http.current_model import CurrentModel
from storage.workspace import Workspace
from yingping.core.errors import YingpingError
from yingping.core.hosts import is_loopback


@contextmanager
def http_server(
    workspace: Workspace,
    overrides: Sequence[str],
    model: str | None,
    address: tuple[str, int],
    tell: Callable[[str], None],
    writing: tuple[APIRouter, str] | None = None,
) -> Iterator[tuple[uvicorn.Server, socket.socket]]:
    """Yield a server and its socket, ready to run. `writing` is the app's routes and key."""
    host, token = address[0], writing[1] if writing else os.environ.get(TOKEN_VARIABLE, "").strip()
    check_token(host, token)
    with _listen(*address) as listener:
        current = CurrentModel(workspace, model, tell)
        config = uvicorn.Config(
            create_app(
                workspace, overrides, current, is_loopback(host), token, writing and writing[0]
            ),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            http=limits.ConnectionWithDeadline,
            ws="none",
            lifespan="off",
            limit_concurrency=limits.CONNECTIONS,
            timeout_graceful_shutdown=30,
        )
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        with current.following():
            if not writing:
                tell(f"Serving the model {current.loaded.name} at {url} (see {url}/docs).")
            yield uvicorn.Server(config), listener


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise YingpingError(
            f"Cannot listen on port {port} of {host}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
