"""The `mcp` command."""

from importlib.util import find_spec

from flows.cli.options import ModelOption, WorkspaceOptions
from yingping.core.errors import YingpingError


def mcp(common: WorkspaceOptions, model: ModelOption = None) -> None:
    """Answer a chat assistant's questions, over the Model Context Protocol on stdin and stdout."""
    if not find_spec("mcp"):
        raise YingpingError("This needs the mcp extra. In the checkout, run: python install.py mcp")
    from flows.assistant import create_server

    # While it serves, the SDK sends whatever else is printed to standard error.
    create_server(common.workspace, common.overrides, model).run()
