"""Writes that a kill or a full disk cannot leave half done."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PARTIAL_PREFIX = ".partial-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A sibling path to write a file or folder at. It becomes `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(6)}{target.suffix}")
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


def write_json(target: Path, value: Any) -> None:
    with replacing(target) as partial:
        partial.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding="utf-8")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
