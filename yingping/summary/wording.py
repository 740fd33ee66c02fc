"""A summary's own words, in each language."""

import math
import tomllib
from functools import cache
from pathlib import Path

from yingping.core.errors import YingpingError
from yingping.summary.shares import Share
from yingping.summary.topics import Topic

LANGUAGES = ("en", "zh")


def phrase(key: str, language: str, **values: object) -> str:
    if language not in LANGUAGES:
        raise YingpingError(f"A summary cannot be in {language!r}. Choose en or zh.")
    return _phrases()[key][LANGUAGES.index(language)].format(**values)


def aspect_name(aspect: str, language: str) -> str:
    """An aspect that a user added keeps its own name."""
    return phrase(f"aspect_{aspect}", language) if f"aspect_{aspect}" in _phrases() else aspect


def topic_name(topic: Topic, language: str) -> str:
    if topic.kind == "aspect":
        return aspect_name(topic.name, language)
    return f"{topic.name} ({topic.english})" if topic.english and language == "en" else topic.name


def percent(share: float) -> str:
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    # Rounded as in the report, whose script gets four digits and rounds a half up.
    return f"{math.floor(100 * round(share, 4) + 0.5)}%"


def interval(share: Share) -> tuple[str, str]:
    """Rounded outwards."""
    low, high = round(100 * share.low, 2), round(100 * share.high, 2)
    return f"{math.floor(low)}%", f"{math.ceil(high)}%"


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
