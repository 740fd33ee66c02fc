"""What is known before a film is read: how common phrases are in reviews at large, and synonyms."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from yingping.core.arrays import Floats, Integers
from yingping.core.keys import Keys, find
from yingping.topics.text import Hashes

FOLDER = Path(__file__).parents[1] / "bundled" / "themes"
_FILE = "background.safetensors"
# What a phrase that is too rare to be listed is taken to have had.
_UNLISTED_USES = 3


@dataclass(frozen=True)
class Background:
    keys: Keys
    """Sorted."""
    uses: Integers
    characters: Integers
    """One number: the length of all the reviews that were counted."""

    def expected_uses(self, hashes: Hashes, characters: int) -> Floats:
        """In reviews of no film in particular, of this length in all."""
        rows = find(self.keys, short_keys(hashes))
        uses = np.where(rows >= 0, self.uses[rows], _UNLISTED_USES)
        return uses * (characters / int(self.characters[0]))

    def save(self) -> None:
        save_file(vars(self), FOLDER / _FILE)


@dataclass(frozen=True)
class Synonyms:
    english: str
    names: tuple[str, ...]
    """The terms that may name the theme."""
    terms: tuple[str, ...]
    section: str
    broader: int | None
    """The place in `synonyms()` of the theme that this is a part of."""


def short_keys(hashes: Hashes) -> Keys:
    return (hashes >> np.uint64(32)).astype(np.uint32)


@cache
def background() -> Background:
    return Background(**load_file(FOLDER / _FILE))


@cache
def synonyms() -> list[Synonyms]:
    sections = tomllib.loads((FOLDER / "synonyms.toml").read_text(encoding="utf-8"))
    broader = sections.pop("broader")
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
def common_terms() -> dict[str, int]:
    """Each synonym's place in `synonyms()`."""
    return {term: at for at, each in enumerate(synonyms()) for term in each.terms}


@cache
def word_set(file: str) -> frozenset[str]:
    return frozenset(word for line in word_lines(file) for word in line)


def word_lines(file: str) -> Iterable[list[str]]:
    lines = (FOLDER / file).read_text(encoding="utf-8").splitlines()
    return (line.split() for line in lines if line.strip() and not line.startswith("#"))
