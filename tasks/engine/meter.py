"""Progress on stderr: a bar on a terminal, and occasional lines in a log file."""

import sys
import threading
from time import monotonic

from yingping.core.progress import onlooker

_LINE_GAP_SECONDS = 15.0


class Meter:
    def __init__(self, label: str) -> None:
        self._label = label
        # Read this now, since a library may report from its own thread, where it is not set.
        self._onlooker = onlooker.get()
        self._activity = ""
        self._printed = monotonic()
        self._bar = None
        # A terminal has room for one bar, so a stage in another thread prints lines.
        if sys.stderr.isatty() and threading.current_thread() is threading.main_thread():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._task = self._bar.add_task(label, total=None)

    def __enter__(self) -> "Meter":
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def __call__(self, activity: str, done: int, total: int) -> None:
        self._onlooker(activity, done, total)
        line = f"{self._label}: {activity}, {done:,}" + (f" of {total:,}" if total else "")
        if self._bar:
            if activity != self._activity:
                self._activity = activity
                self._bar.reset(self._task)
            self._bar.update(self._task, description=line, completed=done, total=total or None)
        elif monotonic() - self._printed >= _LINE_GAP_SECONDS:
            self._printed = monotonic()
            print(line, file=sys.stderr, flush=True)
