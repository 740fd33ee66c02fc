"""Writes files atomically, so that a kill or a full disk cannot leave one half written."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

PARTIAL_PREFIX = ".partial-"
_WRITERS_NAME = re.compile(rf"{re.escape(PARTIAL_PREFIX)}[0-9a-f]{{12}}")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a temporary path to write at, and rename it to `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(target.parent)
    writer = target.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(6)}")
    partial = writer.with_name(writer.name + target.suffix)
    with _owning(writer, wait=10):
        try:
            yield partial
            if partial.is_dir():
                remove(target)
            else:
                with partial.open("rb+") as written:
                    os.fsync(written.fileno())
            partial.replace(target)
        finally:
            remove(partial)


def _remove_abandoned(folder: Path) -> None:
    """Delete what killed writers left. A live one holds its lock, so its files stay."""
    for path in list(folder.glob(f"{PARTIAL_PREFIX}*")):
        if name := _WRITERS_NAME.match(path.name):
            with suppress(OSError), _owning(folder / name[0], wait=0) as abandoned:
                if abandoned and path.suffix != ".owner":
                    remove(path)


@contextmanager
def _owning(writer: Path, wait: float) -> Iterator[bool]:
    """Hold a writer's lock, which dies with its process, and yield whether it was acquired."""
    from filelock import FileLock

    lock = FileLock(f"{writer}.owner", timeout=wait)
    # On a disk without locks, writing still works and no file is treated as abandoned.
    with suppress(OSError, NotImplementedError):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        if lock.is_locked:
            lock.release()
            with suppress(OSError):
                Path(lock.lock_file).unlink()


def write_json(target: Path, value: Any) -> None:
    with replacing(target) as partial:
        partial.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding="utf-8")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
