import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest

from flows.http.access import TOKEN_VARIABLE
from flows.http.server import http_server
from storage.workspace import Workspace


def start(stack, workspace, model=None):
    """The real service on a free loopback port. Returns a function that sends it a request."""
    server, listener = stack.enter_context(
        http_server(workspace, (), model, ("127.0.0.1", 0), lambda message: None)
    )
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)

    def ask(path, body=None, **headers):
        if not isinstance(body, bytes | Iterator | None):
            body = json.dumps(body).encode()
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection = HTTPConnection("127.0.0.1", ask.port, timeout=120)
        try:
            method = "GET" if body is None else "POST"
            connection.request(method, path, body, {"Content-Type": "application/json"} | headers)
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        is_json = "json" in reply.headers.get("Content-Type", "")
        body = json.loads(content) if is_json else content
        return SimpleNamespace(status=reply.status, headers=reply.headers, body=body)

    ask.port = listener.getsockname()[1]
    return ask


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """One service for a module's tests, on an empty workspace."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.delenv(TOKEN_VARIABLE, raising=False)
        yield start(stack, Workspace(tmp_path_factory.mktemp("http")))


@pytest.fixture
def serve(workspace, monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    with ExitStack() as stack:
        yield lambda model=None: start(stack, workspace, model)
