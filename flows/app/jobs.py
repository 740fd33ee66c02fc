"""The app runs one job at a time, in the server, so that the job survives a page reload."""

import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from yingping.core.errors import YingpingError
from yingping.core.progress import onlooker


class _Cancelled(BaseException):
    """This is not an `Exception`, so that no error handler catches it by mistake."""


@dataclass
class Job:
    number: int
    action: str
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: tuple[str, int, int] | None = None
    result: dict[str, Any] = field(default_factory=dict)
    is_cancelled: bool = False


class Jobs:
    def __init__(self) -> None:
        self.last = Job(0, "", "done")
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    def start(
        self,
        action: str,
        work: Callable[[], dict[str, Any]],
        explain: Callable[[Exception], dict[str, Any]],
    ) -> bool:
        """Start the work in a thread, or return False if another job is still running."""
        with self._starting:
            if self.last.state == "running":
                return False
            self.last = Job(self.last.number + 1, action)
            self._thread = threading.Thread(
                target=_run, args=(self.last, work, explain), daemon=True
            )
            self._thread.start()
        return True

    def wait(self, seconds: float) -> Job:
        if self._thread:
            self._thread.join(seconds)
        return self.last


def _run(
    job: Job, work: Callable[[], dict[str, Any]], explain: Callable[[Exception], dict[str, Any]]
) -> None:
    def follow(activity: str, done: int, total: int) -> None:
        job.progress = activity, done, total
        if job.is_cancelled:
            raise _Cancelled

    onlooker.set(follow)
    try:
        job.result, job.state = work(), "done"
    except _Cancelled:
        job.state = "cancelled"
    except Exception as error:
        if not isinstance(error, YingpingError):
            traceback.print_exc()
        job.result, job.state = explain(error), "failed"
