"""The Prefect server's process. It serves a socket that it inherits, until its parent goes."""

import os
import socket
import sys
import threading
import time

from tasks.engine.startup import collect_garbage_seldom

# The last events must reach the recorder, which stores what it holds as it stops.
_DRAIN_SECONDS = 0.7
_SHUTDOWN_SECONDS = 8


def main() -> None:
    collect_garbage_seldom()
    import uvicorn
    from prefect.server.api.server import create_app

    listener = socket.socket(fileno=int(sys.argv[1]))
    app = create_app(ephemeral=sys.argv[2] == "brief", final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2))

    def stop_with_parent() -> None:
        # The pipe closes however the parent ends, kill -9 included.
        sys.stdin.read()
        time.sleep(_DRAIN_SECONDS)
        server.should_exit = True
        time.sleep(_SHUTDOWN_SECONDS)
        os._exit(1)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run(sockets=[listener])
    # Everything is stored by now, and unloading Prefect would take another second.
    os._exit(0)


if __name__ == "__main__":
    main()
