"""Where shards run: in this process, in local ones, or on a Dask cluster."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from multiprocessing import Pipe
from typing import Any

from storage.processes import on_parent_exit
from storage.settings import RunSettings
from tasks.engine.startup import collect_garbage_seldom
from yingping.core.errors import YingpingError

_MOST_DEFAULT_WORKERS = 8
_WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    "PYTHONSAFEPATH": "1",
    # torch would keep compiled kernels for a thousand batch shapes, 450 MB in each worker.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    # loky would mistake the loading of a model for a memory leak, and restart the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12",
}
_DASK_WAIT_SECONDS = 20


class WorkerLostError(YingpingError):
    """A transient error, worth a retry."""


def map_shards(
    function: Callable[..., Any],
    calls: Sequence[tuple[Any, ...]],
    settings: RunSettings,
    is_light: bool,
) -> Iterator[Any]:
    """Yield results in order. Shards travel as files, so arguments and results are small."""
    if settings.dask and calls:
        return _on_dask(function, calls, settings.dask)
    if is_light or (workers := min(worker_count(settings), len(calls))) <= 1:
        return (function(*arguments) for arguments in calls)
    return _on_processes(function, calls, workers)


def worker_count(settings: RunSettings) -> int:
    import loky

    return settings.workers or min(int(loky.cpu_count()), _MOST_DEFAULT_WORKERS)


def _on_processes(
    function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], workers: int
) -> Iterator[Any]:
    # Unlike multiprocessing, loky does not run the user's own script again in each worker.
    import loky

    # Only this process holds the writing end, so it closes when this process dies.
    lifeline, held = Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(
        workers,
        initializer=_start_worker,
        initargs=(lifeline,),
        env=_WORKER_ENVIRONMENT,
    )
    try:
        yield from pool.map(function, *zip(*calls, strict=True))
    except loky.BrokenProcessPool:
        raise WorkerLostError(
            "A worker process was killed, perhaps for lack of memory. "
            "Run again, with --set run.workers=1 if it recurs."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)
        held.close()
        lifeline.close()


def _start_worker(lifeline: Any) -> None:
    collect_garbage_seldom()
    # Leave Ctrl-C to the parent, so that workers print no tracebacks.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    on_parent_exit(read=lifeline.recv_bytes)


def _on_dask(
    function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], address: str
) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise YingpingError(
            'run.dask needs Dask. In the checkout, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=_DASK_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerLostError(
            f"The Dask scheduler at {address} does not answer ({error}). "
            "Start it, or unset run.dask to work on this machine."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_DASK_WAIT_SECONDS)
        except TimeoutError:
            raise WorkerLostError(
                f"The Dask scheduler at {address} has no workers. Start some with `dask worker`."
            ) from None
        futures = [client.submit(function, *arguments, pure=False) for arguments in calls]
        try:
            yield from (future.result() for future in futures)
        except (KilledWorker, CancelledError, ConnectionError, CommClosedError) as error:
            raise WorkerLostError(
                f"The Dask cluster lost a worker or its scheduler ({error}). Check it and rerun."
            ) from None
        except FileNotFoundError as error:
            raise YingpingError(
                f"A Dask worker cannot see the workspace ({error}). "
                "Mount it at the same path on every worker."
            ) from None
