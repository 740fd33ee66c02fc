"""Questions about an unclear file, which a command words as flags and the app asks."""

import shlex
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from yingping.core.errors import YingpingError


@dataclass(frozen=True)
class Choice:
    """One answer. `options` are keywords of `import_files`, to add to those already given."""

    key: str
    options: Mapping[str, str | bool]
    values: Mapping[str, Any] = field(default_factory=dict)

    def label(self, language: str = "en") -> str:
        return worded(self.key, language, **self.values)

    def flags(self) -> str:
        words = []
        for option, value in self.options.items():
            words.append("--" + option.replace("_", "-"))
            if isinstance(value, str):
                words.append(value if value.isalnum() else shlex.quote(value))
        return " ".join(words)


class UnclearFileError(YingpingError):
    """A file that needs the user's decision. With no choices, only changing the file helps."""

    def __init__(
        self, key: str, file: object, choices: Sequence[Choice] = (), /, **values: Any
    ) -> None:
        super().__init__(key, file)
        self.key, self.choices = key, choices
        self.values: Mapping[str, Any] = {"file": str(file), **values}

    def question(self, language: str = "en") -> str:
        return worded(self.key, language, **self.values)

    def __str__(self) -> str:
        advice = ", or ".join(f"{choice.flags()} for {choice.label()}" for choice in self.choices)
        return f"{self.question()} Add {advice}." if advice else self.question()


@contextmanager
def advising_only(options: Collection[str]) -> Iterator[None]:
    """Keeps a refusal from advising a flag that the caller does not have."""
    try:
        yield
    except UnclearFileError as error:
        if all(option in options for choice in error.choices for option in choice.options):
            raise
        raise YingpingError(f"{error.question()} {worded('without_flags')}") from None


def worded(key: str, language: str = "en", /, **values: Any) -> str:
    return _wording()[key][language].format(**values)


@cache
def _wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
