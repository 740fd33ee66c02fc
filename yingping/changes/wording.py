"""The brief's own words, in each language."""

import tomllib
from functools import cache
from pathlib import Path

from yingping.changes.daily import Shift
from yingping.summary.wording import LANGUAGES


class BriefWording:
    def __init__(self, language: str) -> None:
        self.language = language

    def __call__(self, key: str, **values: object) -> str:
        return _phrases()[key][LANGUAGES.index(self.language)].format(**values)

    def baseline(self, shift: Shift) -> str:
        days = shift.days_before
        return self("day_before") if days == 1 else self("days_before", days=days)


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
