"""A saved model is a folder with a JSON description that vouches for every other file in it."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yingping.errors import YingpingError

BUNDLED_PARSER = Path(__file__).parent / "bundled" / "parser"
BUNDLED_MODEL = Path(__file__).parent / "bundled" / "model"
STOP_WORDS = Path(__file__).parent / "text" / "stop_words.txt"
TRAINED_KEYS = "trained.safetensors"
FORMAT = 1


def expand_home(path: str | Path) -> Path:
    """Unlike Path's own, this leaves alone a name such as ~notes.txt."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def changed_file(folder: Path, digests: Mapping[str, str]) -> str | None:
    """The first listed file that is missing or no longer what it was."""
    for name, digest in digests.items():
        if not (folder / name).is_file() or file_digest(folder / name) != digest:
            return name
    return None


def describe(folder: Path, kind: str, description: Mapping[str, Any]) -> None:
    """Write `<kind>.json` last: a folder without it is not a model."""
    content = {"format": FORMAT, **description, "files": file_digests(folder)}
    text = json.dumps(content, ensure_ascii=False, indent=1)
    (folder / f"{kind}.json").write_text(text, encoding="utf-8")


def read_description(folder: Path, kind: str) -> dict[str, Any]:
    """What `describe` wrote, once the folder has been found whole."""
    path = folder / f"{kind}.json"
    if not path.is_file():
        raise YingpingError(
            f"There is no {kind} in {folder}: it has no {path.name}. "
            f"Give the folder that training wrote the {kind} to."
        )
    try:
        description: dict[str, Any] = json.loads(path.read_bytes())
        if description["format"] > FORMAT:
            raise YingpingError(
                f"The {kind} in {folder} was saved by a newer yingping "
                f"(format {description['format']}). Upgrade yingping to use it."
            )
        damaged = changed_file(folder, description["files"])
    except (ValueError, KeyError, TypeError, AttributeError):
        damaged = path.name
    if damaged:
        raise YingpingError(
            f"The {kind} in {folder} is damaged: {damaged} is missing or has changed. "
            f"Restore it from a copy, train it again, or use another {kind}."
        )
    return description
