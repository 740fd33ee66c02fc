"""Links between targets and the words that judge them, as a network finds or learns them."""

from dataclasses import dataclass

import numpy as np

from yingping.core.arrays import Floats, Integers, Ragged

# Columns of `Links.words`.
FIRST, LAST, BLAMING, PRAISING, RUNNER_UP = range(5)


@dataclass(frozen=True)
class Links(Ragged):
    """A row for each word that may end a target."""

    words: Integers
    """[link, 5]: positions in the text, counted in words. They are the target's first and last
    word, its likeliest opinion word for each side, and a second opinion word. An opinion word
    that is absent or unknown has the position of the target's last word."""
    chances: Floats
    """[link, (blame, praise)]"""

    @classmethod
    def none(cls, texts: int) -> "Links":
        return cls(np.zeros(texts + 1, int), np.zeros((0, 5), np.int32), np.zeros((0, 2), "f"))
