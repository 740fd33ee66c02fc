"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

YINGPING = str(Path(sys.executable).with_name("yingping"))


@dataclass(frozen=True)
class Measured:
    result: Any
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    """Of the command and all its children together."""


def command(*arguments: object, cores: set[int] | None = None, program: str = YINGPING) -> Measured:
    """Run a yingping command as a whole process, on the given cores."""
    started, before, peak = time.perf_counter(), os.times(), 0
    with psutil.Popen(
        [program, *map(str, arguments), "--json"],
        stdout=subprocess.PIPE,
        preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if cores else None,
    ) as process:
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.5)
                break
    if process.returncode:
        sys.exit(f"yingping {arguments[0]} failed.")
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Measured(json.loads(output), time.perf_counter() - started, cpu, peak / 1e6)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def stage_seconds(run: Measured) -> dict[str, float]:
    return {stage["name"]: stage["seconds"] for stage in run.result["stages"]}
