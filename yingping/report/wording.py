"""The report's own words, in each language."""

import tomllib
from functools import cache

from yingping.errors import YingpingError
from yingping.report import TEMPLATES

LANGUAGES = ("en", "zh")


class Wording:
    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise YingpingError(f"The report cannot be in {language!r}. Choose en or zh.")
        self.language = language
        self._phrases = {key: both[LANGUAGES.index(language)] for key, both in _phrases().items()}

    def __call__(self, key: str, **values: object) -> str:
        return self._phrases[key].format(**values) if values else self._phrases[key]

    def name(self, kind: str, name: str) -> str:
        """What users may add to, such as an aspect, keeps its own name if we have none for it."""
        return self._phrases.get(f"{kind}_{name}", name)


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads((TEMPLATES / "wording.toml").read_text(encoding="utf-8"))
