"""An aspect, a theme, a person or a pair, and the places where reviews mention it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers

PRAISE, NEITHER, BLAME = 1, 0, -1
Kind = Literal["aspect", "theme", "person", "pair"]


@dataclass(frozen=True)
class Mentions:
    """A row for each mention. Offsets are into its review's text."""

    review: Integers
    side: Integers
    """`PRAISE`, `BLAME` or `NEITHER`."""
    confidence: Floats
    start: Integers
    end: Integers
    """With `start`, the term, or an opinion with its target."""
    passage_start: Integers
    passage_end: Integers
    """With `passage_start`, the clauses that hold it."""

    def __len__(self) -> int:
        return len(self.review)

    def __getitem__(self, rows: Integers | Flags | slice) -> "Mentions":
        return Mentions(*[column[rows] for column in vars(self).values()])

    def on(self, side: int) -> "Mentions":
        return self[self.side == side]

    def once_each(self) -> "Mentions":
        """A review's surest praise and its surest blame, or if it has neither, one mention."""
        order = np.lexsort((-self.confidence, self.side, self.side == NEITHER, self.review))
        review, side = self.review[order], self.side[order]
        is_kept = np.ones(len(order), bool)
        is_kept[1:] = (np.diff(review) != 0) | (np.diff(side) != 0) & (side[1:] != NEITHER)
        return self[order[is_kept]]


@dataclass(frozen=True)
class Topic:
    kind: Kind
    name: str
    terms: list[str]
    """The most used first."""
    mentions: Mentions
    """In the order of their reviews. A review has at most one for each side."""
    english: str | None = None
    """A gloss, for a theme that many films have."""

    @cached_property
    def rows(self) -> Integers:
        return self.mentions.review[np.diff(self.mentions.review, prepend=-1) > 0]

    @property
    def reviews(self) -> int:
        return len(self.rows)

    @cached_property
    def praise(self) -> int:
        return int((self.mentions.side == PRAISE).sum())

    @cached_property
    def blame(self) -> int:
        return int((self.mentions.side == BLAME).sum())
