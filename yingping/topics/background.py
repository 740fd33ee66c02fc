"""What is known before a film is read: how common phrases are in reviews at large."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.folders import BUNDLED_THEMES
from yingping.core.keys import Keys, find
from yingping.text.lexicon import synonyms
from yingping.topics.text import Hashes

FOLDER = BUNDLED_THEMES
BACKGROUND_FILE = FOLDER / "background.safetensors"
# A phrase that is too rare to be listed is assumed to have this many uses.
_UNLISTED_USES = 3
# A word is rare if a million characters of ordinary reviews have fewer uses of it.
RARE_USES_A_MILLION = 10


@dataclass(frozen=True)
class Background:
    keys: Keys
    """The phrases' keys are sorted."""
    uses: Integers
    characters: Integers
    """This holds one number: the total length of the reviews that were counted."""

    def has(self, hashes: Hashes) -> Flags:
        """Whether each phrase is in the reviews of several films."""
        return find(self.keys, short_keys(hashes)) >= 0

    def expected_uses(self, hashes: Hashes, characters: int) -> Floats:
        """Estimate each phrase's uses in this many characters of ordinary reviews."""
        rows = find(self.keys, short_keys(hashes))
        uses = np.where(rows >= 0, self.uses[rows], _UNLISTED_USES)
        return uses * (characters / int(self.characters[0]))


def short_keys(hashes: Hashes) -> Keys:
    return (hashes >> np.uint64(32)).astype(np.uint32)


@cache
def background() -> Background:
    return Background(**load_file(BACKGROUND_FILE))


@cache
def common_terms() -> dict[str, int]:
    """Map each listed term to the index of its group in `synonyms()`."""
    return {term: at for at, each in enumerate(synonyms()) for term in each.terms}


@cache
def word_set(file: str) -> frozenset[str]:
    return frozenset(word for line in word_lines(file) for word in line)


def word_lines(file: str) -> Iterable[list[str]]:
    lines = (FOLDER / file).read_text(encoding="utf-8").splitlines()
    return (line.split() for line in lines if line.strip() and not line.startswith("#"))
