"""Every phrase that an output shows, in English or Chinese, and how figures are rounded."""

import math
import tomllib
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from string import Formatter
from typing import Any, cast

from yingping.core.errors import YingpingError
from yingping.core.platforms import FILES_LIKE
from yingping.render import TEMPLATES
from yingping.summary.tables import Film, Topic

LANGUAGES = ("en", "zh")


class Figure:
    """A value in a phrase. On the page it opens the reviews that pass `filters`.

    `filters` are those of the page's address, or `rows`, which index the film's reviews.
    """

    def __init__(self, value: object, **filters: Any) -> None:
        self.value, self.filters = value, filters


class Linked(str):
    """A string that remembers its figures, so that the page can turn them into links."""

    pieces: list[tuple[str, dict[str, Any] | None]]


class Wording:
    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise YingpingError(f"There is no wording in {language!r}. Choose en or zh.")
        self.language = language
        self.phrases = {key: both[LANGUAGES.index(language)] for key, both in _phrases().items()}

    def __call__(self, key: str, **values: object) -> str:
        if not values:
            return self.phrases[key]
        parts = []
        for words, name, spec, _ in Formatter().parse(self.phrases[key]):
            parts += [words, worded(values[name], spec or "")] if name else [words]
        return joined(parts)

    def name(self, kind: str, name: str) -> str:
        """Translate a name. One with no phrase, such as a user's own aspect, stays as it is."""
        return self.phrases.get(f"{kind}_{name}", name)

    def counted(self, things: str, n: int) -> str:
        return self(f"one_{things}" if n == 1 else f"n_{things}", n=f"{n:,}")

    def title(self, film: Film) -> str:
        return film.title or self("no_film")

    def topic(self, topic: Topic) -> str:
        if topic.kind == "aspect":
            return self.name("aspect", topic.name)
        return f"{topic.name} ({self.gloss(topic)})" if self.gloss(topic) else topic.name

    def gloss(self, topic: Topic) -> str | None:
        return topic.english if self.language == "en" else None

    def platform(self, name: str) -> str:
        if name.startswith(FILES_LIKE):
            return self("files_like", name=name.removeprefix(FILES_LIKE))
        return self.name("platform", name)


def worded(value: object, spec: str = "") -> str:
    """Format a value. A `spec` such as `.0%` rounds as `percent` does."""
    if isinstance(value, Figure):
        text = Linked(worded(value.value, spec))
        text.pieces = [(str(text), value.filters)]
        return text
    if spec.endswith("%"):
        return percent(cast(float, value), int(spec[1:-1]))
    return value if isinstance(value, str) else format(value, spec)


def _pieces(text: str) -> list[tuple[str, dict[str, Any] | None]]:
    return text.pieces if isinstance(text, Linked) else [(text, None)]


def joined(parts: Iterable[str], between: str = "") -> str:
    """Join like `between.join(parts)`, but keep the figures of `Linked` parts."""
    parts = [each for part in parts for each in (between, part)][1:]
    text = Linked("".join(parts))
    text.pieces = [piece for part in parts if part for piece in _pieces(part)]
    return text if any(isinstance(part, Linked) for part in parts) else str(text)


def percent(share: float, digits: int = 0) -> str:
    """Round a half up, as the page's script does, but never round a share to 0% or 100%."""
    steps = 100 * 10**digits
    rounded = math.floor(steps * round(share, 4) + 0.5)
    if 0 < share < 1 and rounded in (0, steps):
        return f">{1 - 1 / steps:.{digits}%}" if rounded else f"<{1 / steps:.{digits}%}"
    return f"{rounded / steps:.{digits}%}"


def tenths(stars: float, sign: str = "") -> str:
    """Round a half up, as the page's script does. With a `sign` of "+", a gain shows it."""
    return f"{math.floor(10 * stars + 0.500001) / 10:{sign}.1f}"


def interval(share: list[float]) -> tuple[str, str]:
    """Round an interval outwards, so that it contains the rounded share."""
    _, low, high = (round(100 * number, 2) for number in share)
    return f"{math.floor(low)}%", f"{math.ceil(high)}%"


def shortened(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line[:longest] + "…" * (len(line) > longest)


def time_range(first: datetime | None, last: datetime | None) -> list[str]:
    """Format up to two distinct times. Midnight is omitted, as many files give only the day."""
    times = (f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for time in (first, last) if time)
    return list(dict.fromkeys(times))


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads((TEMPLATES / "wording.toml").read_text(encoding="utf-8"))
