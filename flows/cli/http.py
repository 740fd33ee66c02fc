"""`http`."""

from contextlib import suppress
from typing import Annotated

import typer

from flows.cli.console import SetOption, WorkspaceOption, checked_workspace, say
from flows.cli.texts import ModelOption


def http(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs $YINGPING_HTTP_TOKEN.")
    ] = "127.0.0.1",
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    overrides: SetOption = None,
) -> None:
    """Serve verdicts, opinions and summaries over HTTP, until Ctrl-C."""
    from flows.http.server import http_server

    place = checked_workspace(workspace, overrides)
    with (
        http_server(place, overrides or (), model, (host, port), say) as (server, listener),
        suppress(KeyboardInterrupt),
    ):
        server.run([listener])
