"""All settings: defaults, then yingping.toml, then `--set KEY=VALUE`."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from storage.crawl_settings import CrawlSettings
from yingping.errors import YingpingError
from yingping.settings import Section


class Settings(Section):
    crawl: CrawlSettings = CrawlSettings()


def load_settings(file: Path, overrides: Sequence[str] = ()) -> Settings:
    values = _read_toml(file) if file.exists() else {}
    for override in overrides:
        _apply(values, override)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise YingpingError(_explain(error, file)) from None


def setting_fields() -> Iterator[tuple[str, FieldInfo]]:
    """Every setting, by its dotted name."""
    for section, field in Settings.model_fields.items():
        model: BaseModel = field.default
        for name, setting in type(model).model_fields.items():
            yield f"{section}.{name}", setting


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise YingpingError(f"{file} is not valid TOML: {error}. Mend it and try again.") from None


def _apply(values: dict[str, Any], override: str) -> None:
    key, equals, written = override.partition("=")
    section, dot, name = key.strip().partition(".")
    if not (equals and dot):
        raise YingpingError(
            f"--set takes SECTION.KEY=VALUE, as in --set train.epochs=3. It got {override!r}."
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
