"""The `app` command."""

import secrets
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import typer

from flows.cli.console import say
from flows.cli.options import WorkspaceOptions


def open_app(
    common: WorkspaceOptions,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Add reviews, read, correct and download in your browser, until Ctrl-C."""
    from flows.app.routes import app_routes
    from flows.app.view import View
    from flows.http.server import http_server

    place, overrides, key = common.workspace, common.overrides, secrets.token_urlsafe()
    with TemporaryDirectory(prefix="yingping-") as uploads, suppress(KeyboardInterrupt):
        writing = app_routes(View(place, overrides), Path(uploads)), key
        with http_server(place, overrides, None, ("127.0.0.1", port), say, writing) as running:
            server, listener = running
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/?key={key}"
            print(address, flush=True)
            say("Keep this window open while you use yingping. 使用期间请不要关闭这个窗口。")
            if not no_browser:
                # A browser that runs in the terminal would otherwise wait for the server.
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.run([listener])
