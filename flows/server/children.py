"""Child processes that stop when their standard input closes, and so never outlive us."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_STOP_SECONDS = 15


@contextmanager
def child(
    module: str, arguments: Sequence[str], **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """On leaving, the child and all that it started are gone. `options` are those of Popen."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        # Ctrl-C must reach us alone, so that we can stop things in order.
        start_new_session=True,
        **options,
    )
    try:
        yield process
    finally:
        try:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=_STOP_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
