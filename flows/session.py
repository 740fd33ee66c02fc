"""A Prefect API for flows to report to: the user's own, or a private one on loopback."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flows.server.client import has_users_server, is_inside_a_flow, prepare_client, reporting_to
from flows.server.private import private_server
from storage.workspace import Workspace


@contextmanager
def prefect_session(
    workspace: Workspace, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Run flows inside this. Import them inside it too, so that Prefect starts quietly.

    Inside another session, or a flow of your own, it shares that one's server. `meanwhile` is
    called while a private server starts.
    """
    prepare_client(workspace)
    if is_inside_a_flow() or has_users_server():
        yield
        return
    print("Starting Prefect, which takes a few seconds.", file=sys.stderr, flush=True)

    def use_the_wait() -> None:
        import prefect.flow_engine  # noqa: F401

        meanwhile()

    with private_server(workspace, meanwhile=use_the_wait) as server, reporting_to(server):
        yield
