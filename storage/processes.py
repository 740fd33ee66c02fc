"""Starts child processes that never outlive their parent, on any operating system."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

_STOP_SECONDS = 15
# Ctrl-C must reach the parent alone, so that it can stop things in order.
if sys.platform == "win32":
    _OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP: dict[str, Any] = {"start_new_session": True}


@contextmanager
def child(
    module: str, arguments: Sequence[str] = (), **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module that calls `on_parent_exit`. `options` are those of Popen.

    On exit, close the child's standard input, then stop it and all its descendants.
    """
    # The child must turn paths into bytes as this process does.
    command = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-m", module, *arguments]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, **_OWN_GROUP, **options)
    try:
        yield process
    finally:
        started = descendants(process.pid) if process.poll() is None else []
        try:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=_STOP_SECONDS)
        finally:
            process.kill()
            process.wait()
            stop(started, grace=0)


def on_parent_exit(
    action: Callable[[], object] = lambda: os._exit(1), read: Callable[[], bytes] | None = None
) -> None:
    """Call `action` in a thread once the parent's pipe closes, as it does even on `kill -9`.

    `read` reads from that pipe. By default it is standard input, so read what you need first.
    """
    if read is None:
        # On Windows, a thread that waits on descriptor 0 itself stalls the loading of libraries.
        pipe = os.fdopen(os.dup(0), "rb", buffering=0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        read = pipe.readall

    def watch() -> None:
        with suppress(EOFError, OSError):
            while read():
                pass
        action()

    threading.Thread(target=watch, daemon=True).start()


def descendants(pid: int) -> list["psutil.Process"]:
    import psutil

    try:
        return list(psutil.Process(pid).children(recursive=True))
    except psutil.NoSuchProcess:
        return []


def stop(processes: Sequence["psutil.Process"], grace: float) -> None:
    """Terminate the processes, and kill any that still run after `grace` seconds."""
    import psutil

    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(processes, timeout=grace)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
