"""`mcp`."""

from importlib.util import find_spec

from flows.cli.console import SetOption, WorkspaceOption
from flows.cli.texts import ModelOption
from storage.workspace import Workspace
from yingping.core.errors import YingpingError


def mcp(
    model: ModelOption = None, workspace: WorkspaceOption = None, overrides: SetOption = None
) -> None:
    """Answer a chat assistant's questions, over the Model Context Protocol on stdin and stdout."""
    if not find_spec("mcp"):
        raise YingpingError("This needs the mcp extra. In the checkout, run: python install.py mcp")
    from flows.assistant import create_server

    # While it serves, the SDK sends whatever else is printed to standard error.
    create_server(Workspace.locate(workspace), overrides or (), model).run()
