"""A saved model is a folder with a JSON description that vouches for every other file in it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from yingping.core.errors import YingpingError

# The name by which settings and commands ask for the bundled model or parser.
BUNDLED = "bundled"
# The name by which `train.start_from` asks for the model in use.
CURRENT = "current"
_PACKAGE = Path(__file__).parents[1]
BUNDLED_PARSER = _PACKAGE / "bundled" / "parser"
BUNDLED_MODEL = _PACKAGE / "bundled" / "model"
BUNDLED_THEMES = _PACKAGE / "bundled" / "themes"
DEMO_REVIEWS = _PACKAGE / "bundled" / "demo" / "reviews.csv"
SENTENCES = _PACKAGE / "bundled" / "sentences.tsv"
STOP_WORDS = _PACKAGE / "text" / "stop_words.txt"
TRAINED_KEYS = "trained.safetensors"
# Format 2 adds the description's own digest, and a model's star calibration and clause sides.
# Format 3 gives those sides two votes in the calibration.
# Format 4 may have heads for opinions.
FORMAT = 4
_REQUIRED = {"model": {"architecture", "calibration", "record"}, "parser": {"shape"}}


def expand_home(path: str | Path) -> Path:
    """Expand a leading ~. Unlike Path.expanduser, this accepts a name such as ~notes.txt."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def ltp_model(parser: str | Path) -> str | None:
    """The name or folder of LTP's model, if `parser` asks for one with `ltp` or `ltp:NAME`."""
    kind, _, name = str(parser).partition(":")
    return (name or "LTP/small") if kind == "ltp" else None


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
    text = json.dumps(content | {"digest": _own_digest(content)}, ensure_ascii=False, indent=1)
    (folder / f"{kind}.json").write_text(text, encoding="utf-8")


def read_description(folder: Path, kind: str) -> dict[str, Any]:
    """Read what `describe` wrote, and refuse the folder if any file is missing or changed."""
    path = folder / f"{kind}.json"
    if not path.is_file():
        raise YingpingError(
            f"There is no {kind} in {folder}: it has no {path.name}. "
            f"Give the folder that training wrote the {kind} to."
        )
    with reading_description(folder, kind):
        description: dict[str, Any] = json.loads(path.read_bytes())
        if description["format"] > FORMAT:
            raise YingpingError(
                f"The {kind} in {folder} was saved by a newer yingping "
                f"(format {description['format']}). Upgrade yingping to use it."
            )
        if not _is_as_written(path, description) or _REQUIRED.get(kind, set()) - set(description):
            raise _damaged(folder, kind, path.name)
        if changed := changed_file(folder, description["files"]):
            raise _damaged(folder, kind, changed)
    return description


@cache
def bundled_description() -> dict[str, Any]:
    """The bundled model's description, without the cost of checking its files."""
    description: dict[str, Any] = json.loads((BUNDLED_MODEL / "model.json").read_bytes())
    return description


@contextmanager
def reading_description(folder: Path, kind: str) -> Iterator[None]:
    """Reports a description that lacks a key, or has one of the wrong kind, as damage."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _damaged(folder, kind, f"{kind}.json") from None


def _is_as_written(path: Path, description: dict[str, Any]) -> bool:
    if description["format"] > 1 or "digest" in description:
        content = {key: value for key, value in description.items() if key != "digest"}
        return bool(description["digest"] == _own_digest(content))
    # Format 1 has no digest of its own, but a workspace names a model's folder by one.
    is_named = path.parent.parent.name == "models" and re.fullmatch(
        "[0-9a-f]{12}", path.parent.name
    )
    return not is_named or file_digest(path).startswith(path.parent.name)


def _own_digest(content: Mapping[str, Any]) -> str:
    # Through JSON and back, so that it is the same before writing and after reading.
    written = json.dumps(json.loads(json.dumps(content)), sort_keys=True)
    return hashlib.sha256(written.encode()).hexdigest()


def _damaged(folder: Path, kind: str, name: str) -> YingpingError:
    return YingpingError(
        f"The {kind} in {folder} is damaged: {name} is missing or has changed. "
        f"Restore it from a copy, train it again, or use another {kind}."
    )
