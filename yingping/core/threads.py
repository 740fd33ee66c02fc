"""Threads for numeric work. The host program's own settings are put back afterwards.

The threads of torch and of BLAS spin while they wait for one another. On a busy machine, small
operations then take tens of times as long as on one thread, and in a forked child they hang.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


class _Limits:
    """The settings belong to the process, so the last user to leave restores them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.applied: set[Callable[..., Any]] = set()
        self.undo = ExitStack()
        self.torch_threads: int | None = None
        self.own = threading.local()


_limits = _Limits()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: setattr(_limits, "lock", threading.Lock()))


@contextmanager
def limited_threads(count: int = 1) -> Iterator[None]:
    """Limit the libraries that are loaded by now. It also works as a decorator."""
    torch = sys.modules.get("torch")
    outer = getattr(_limits.own, "count", None)
    with _limits.lock:
        if (limit := _blas("scipy.linalg" in sys.modules)) not in _limits.applied:
            _limits.applied.add(limit)
            _limits.undo.enter_context(limit(limits=1))
        _limits.users += 1
        if torch:
            _limits.torch_threads = _limits.torch_threads or torch.get_num_threads()
            torch.set_num_threads(count)
    _limits.own.count = count
    try:
        yield
    finally:
        _limits.own.count = outer
        with _limits.lock:
            _limits.users -= 1
            if _limits.torch_threads:
                sys.modules["torch"].set_num_threads(outer or _limits.torch_threads)
            if not _limits.users:
                _limits.undo.close()
                _limits.applied.clear()
                _limits.torch_threads = None


def idle_cores() -> int:
    """For large operations, such as BERT's, which gain from threads that have a core each."""
    import loky
    import psutil

    idle = sum(load < 50 for load in psutil.cpu_percent(0.2, percpu=True))
    return max(1, min(idle, int(loky.cpu_count(only_physical_cores=True))))


@cache
def _blas(has_scipy: bool) -> Callable[..., Any]:
    """Finding the loaded libraries takes milliseconds. SciPy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    limit: Callable[..., Any] = ThreadpoolController().select(user_api="blas").limit
    return limit
