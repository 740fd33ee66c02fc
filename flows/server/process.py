"""The Prefect server's process. It prints its port, and serves until its parent exits."""

import os
import socket
import sys
import time

from storage.processes import on_parent_exit
from tasks.engine.startup import collect_garbage_seldom

# This lets the last events reach Prefect's recorder, which saves them as it stops.
_DRAIN_SECONDS = 0.7
_SHUTDOWN_SECONDS = 8


def main() -> None:
    try:
        listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    except OSError as error:
        print(os.strerror(error.errno or 0), flush=True)
        return
    print(listener.getsockname()[1], flush=True)
    # Nobody reads the pipe after that line.
    os.dup2(2, 1)

    collect_garbage_seldom()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=sys.argv[2] == "temporary", final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2))

    def stop_with_parent() -> None:
        time.sleep(_DRAIN_SECONDS)
        server.should_exit = True
        time.sleep(_SHUTDOWN_SECONDS)
        os._exit(1)

    on_parent_exit(stop_with_parent)
    server.run(sockets=[listener])
    # Everything is stored by now, and unloading Prefect would take another second.
    os._exit(0)


if __name__ == "__main__":
    main()
