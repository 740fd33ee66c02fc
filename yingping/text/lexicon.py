"""The one list of reviewers' words, from which themes, aspects and the ideas of points all come."""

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


@dataclass(frozen=True)
class Judgement:
    section: str
    leans: dict[str, int]
    """Each of its words, with -1 for blame, 1 for praise, or 0 if its clause decides."""


@cache
def synonyms() -> list[Synonyms]:
    sections = {name: _lexicon()[name] for name in ("craft", "subjects", "faint")}
    places = {name: at for at, name in enumerate(chain.from_iterable(sections.values()))}
    judging = {name: list(each.leans) for name, each in judgements().items()}
    return [
        Synonyms(
            english,
            tuple(line.partition("|")[0].split()),
            tuple(dict.fromkeys(line.replace("|", " ").split() + judging.get(english, []))),
            section,
            places.get(_lexicon()["broader"].get(english)),
        )
        for section, lines in sections.items()
        for english, line in lines.items()
    ]


@cache
def judgements() -> dict[str, Judgement]:
    return {
        name: Judgement(section, _leans(line))
        for section in ("judgement", "quality")
        for name, line in _lexicon()[section].items()
    }


@cache
def aspect_words() -> dict[str, list[str]]:
    terms = {each.english: each.terms for each in synonyms()}
    return {
        name: [*chain.from_iterable(terms[theme] for theme in own["themes"]), *own["words"].split()]
        for name, own in _lexicon()["aspects"].items()
    }


def _leans(line: str) -> dict[str, int]:
    groups = zip((-1, 1, 0), line.split("|"), strict=False)
    return {word: lean for lean, words in groups for word in words.split()}


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads((BUNDLED_THEMES / "lexicon.toml").read_text(encoding="utf-8"))
