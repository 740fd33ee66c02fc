"""Reads the settings: defaults, then yingping.toml, then `--set KEY=VALUE`."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from storage.atomic import replacing
from storage.settings import Settings
from yingping.core.errors import YingpingError
from yingping.core.folders import BUNDLED, CURRENT, expand_home, ltp_model

_PATHS = (
    "text.parser",
    "text.dictionary",
    "text.stop_words",
    "train.start_from",
    "vectors.encoder",
    "teacher.encoder",
    "teacher.clauses",
    "teacher.targets",
    "opinions.aspects",
    "brief.folder",
)


def load_settings(file: Path, overrides: Sequence[str] = ()) -> Settings:
    values = _read_toml(file) if file.exists() else {}
    _anchor_paths(values, file.parent)
    for override in overrides:
        _apply(values, override)
    _anchor_paths(values, Path.cwd())
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise YingpingError(_explain(error, file)) from None


def save_setting(file: Path, section: str, name: str, value: object) -> None:
    """Changes one line of yingping.toml, and keeps the other lines and the comments."""
    import tomlkit

    document = tomlkit.parse(_text(file) if file.exists() else "")
    document.setdefault(section, {})[name] = value
    with replacing(file) as partial:
        partial.write_text(tomlkit.dumps(document), encoding="utf-8")


def setting_fields() -> Iterator[tuple[str, FieldInfo]]:
    """Yields every setting with its dotted name."""
    for section, field in Settings.model_fields.items():
        model: BaseModel = field.default
        for name, setting in type(model).model_fields.items():
            yield f"{section}.{name}", setting


def _text(file: Path) -> str:
    # This import loads chardet, and most workspaces have no settings file to read.
    from storage.files.text_file import TextFile

    return "".join(line.rstrip("\r\n") + "\n" for line in TextFile.open(file).lines())


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(file))
    except tomllib.TOMLDecodeError as error:
        raise YingpingError(
            f"{file} is not valid TOML: {error}. Mend it and try again. Quotes, commas and "
            "brackets must be English ones, not “ ” ， 【 】."
        ) from None


def _apply(values: dict[str, Any], override: str) -> None:
    key, equals, written = override.partition("=")
    section, dot, name = key.strip().partition(".")
    if not (equals and dot) or "://" in key:
        # An address may hold a secret.
        given = "an address" if "://" in override else repr(override)
        raise YingpingError(
            f"--set takes SECTION.KEY=VALUE, as in --set train.epochs=3. It got {given}."
        )
    value: Any = written.strip()
    # Pydantic reads numbers and booleans from text, so only lists and quotes need TOML.
    if value.startswith(("[", '"')):
        try:
            value = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            raise YingpingError(
                f'--set {key} has an unreadable value. Write a list as ["a", "b"].'
            ) from None
    if isinstance(values.setdefault(section, {}), dict):
        values[section][name] = value


def _anchor_paths(values: dict[str, Any], folder: Path) -> None:
    """Resolves the relative paths in the settings against `folder`."""
    for section, name in (key.split(".") for key in _PATHS):
        value = values[section].get(name) if isinstance(values.get(section), dict) else None
        if not isinstance(value, str) or value in ("", BUNDLED, CURRENT):
            continue
        ltp = ltp_model(value)
        path = folder / expand_home(ltp or value)
        # A pretrained model's name on a hub looks like a relative path.
        if path.is_dir() or not (ltp or name == "encoder"):
            values[section][name] = f"ltp:{path}" if ltp else str(path)


def _explain(error: ValidationError, file: Path) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"][:2]))
    if problem["type"] != "extra_forbidden":
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        return (
            f"The setting {key} cannot be {problem['input']!r}: {reason}. "
            f"Change it in {file.name} or --set."
        )
    if len(problem["loc"]) == 1 and isinstance(problem["input"], dict):
        key = ".".join([key, *list(problem["input"])[:1]])
    known = [name for name, _ in setting_fields()]
    close = difflib.get_close_matches(key, known, n=1)
    advice = f"Did you mean {close[0]}?" if close else "`yingping settings` lists them all."
    return f"There is no setting {key}. {advice}"
