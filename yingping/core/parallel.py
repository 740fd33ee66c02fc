"""Work on many texts, spread over the cores that this process may use."""

import gc
import multiprocessing
import operator
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

from yingping.core.arrays import consecutive_batches

T = TypeVar("T")
_MOST_CORES = 8
# In characters. Smaller parts waste time on small batches, and larger ones delay Ctrl-C.
_SMALLEST_PART, _LARGEST_PART = 20_000, 150_000
_WORTH_PROCESSES = 400_000
_work: Callable[[Sequence[str]], Any]


def map_parts(work: Callable[[Sequence[str]], T], texts: Sequence[str]) -> list[T]:
    """Return what `work` gives for each part of the texts, in order. There is at least one."""
    characters, cores = sum(map(len, texts)), 1
    # A worker process shares the cores with its siblings already.
    if characters > 2 * _SMALLEST_PART and not multiprocessing.parent_process():
        import loky

        cores = min(int(loky.cpu_count()), _MOST_CORES)
    # A fork shares the loaded model at no cost. It is safe only on Linux, with no other thread.
    forks = characters > _WORTH_PROCESSES and sys.platform == "linux"
    forks &= threading.active_count() == 1
    # A third thread would only wait for Python's lock.
    cores = cores if forks else min(cores, 2)
    size = min(characters // cores + 1, _LARGEST_PART)
    parts = [texts[rows] for rows in consecutive_batches(map(len, texts), size)] or [texts]
    if min(cores, len(parts)) == 1:
        return list(map(work, parts))
    # What loads at first use must load only once.
    work(["好看"])
    pool: Executor = ThreadPoolExecutor(cores)
    if forks:
        pool = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _start, (work,))
    with pool:
        return list(pool.map(_work_on if forks else work, parts))


def side_by_side(calls: Sequence[Callable[[], T]], characters: int) -> list[T]:
    """Make these calls, on two threads if their text is long enough for NumPy to gain by it."""
    if characters < _LARGEST_PART or multiprocessing.parent_process():
        return [call() for call in calls]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(operator.call, calls))


def _start(work: Callable[[Sequence[str]], Any]) -> None:
    global _work
    _work = work
    # Searching the parent's objects for garbage would copy all their memory.
    gc.freeze()
    # Ctrl-C is the parent's to handle, and a worker must not outlive a parent that is killed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_on(texts: Sequence[str]) -> Any:
    return _work(texts)
