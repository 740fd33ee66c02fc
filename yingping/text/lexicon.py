"""The one list of words that reviewers use for a thing, from which themes and aspects both come."""

import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

from yingping.core.folders import BUNDLED_THEMES


@dataclass(frozen=True)
class Synonyms:
    english: str
    names: tuple[str, ...]
    """The terms that may name the theme."""
    terms: tuple[str, ...]
    section: str
    broader: int | None
    """The place in `synonyms()` of the theme that this is a part of."""


@cache
def synonyms() -> list[Synonyms]:
    sections = dict(_lexicon())
    broader, _ = sections.pop("broader"), sections.pop("aspects")
    places = {name: at for at, name in enumerate(chain.from_iterable(sections.values()))}
    return [
        Synonyms(
            english,
            tuple(line.partition("|")[0].split()),
            tuple(line.replace("|", " ").split()),
            section,
            places[broader[english]] if english in broader else None,
        )
        for section, lines in sections.items()
        for english, line in lines.items()
    ]


@cache
def aspect_words() -> dict[str, list[str]]:
    terms = {each.english: each.terms for each in synonyms()}
    return {
        name: [*chain.from_iterable(terms[theme] for theme in own["themes"]), *own["words"].split()]
        for name, own in _lexicon()["aspects"].items()
    }


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads((BUNDLED_THEMES / "lexicon.toml").read_text(encoding="utf-8"))
