"""The `http` command."""

from contextlib import suppress
from typing import Annotated

import typer

from flows.cli.console import say
from flows.cli.options import ModelOption, WorkspaceOptions


def http(
    common: WorkspaceOptions,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs $YINGPING_HTTP_TOKEN.")
    ] = "127.0.0.1",
    model: ModelOption = None,
) -> None:
    """Serve verdicts, opinions and summaries over HTTP, until Ctrl-C."""
    from flows.http.server import http_server

    serving = http_server(common.workspace, common.overrides, model, (host, port), say)
    with serving as (server, listener), suppress(KeyboardInterrupt):
        server.run([listener])
