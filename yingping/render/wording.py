"""The report's own words, in each language."""

import tomllib
from functools import cache

from yingping.core.errors import YingpingError
from yingping.render import TEMPLATES

LANGUAGES = ("en", "zh")


class Wording:
    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise YingpingError(f"The report cannot be in {language!r}. Choose en or zh.")
        self.language = language
        self.phrases = {key: both[LANGUAGES.index(language)] for key, both in _phrases().items()}

    def __call__(self, key: str, **values: object) -> str:
        return self.phrases[key].format(**values) if values else self.phrases[key]

    def name(self, kind: str, name: str) -> str:
        """What we have no phrase for, such as a new classifier, keeps its own name."""
        return self.phrases.get(f"{kind}_{name}", name)


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads((TEMPLATES / "wording.toml").read_text(encoding="utf-8"))
