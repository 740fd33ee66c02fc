"""An aspect, a theme, a person or a pair, and the places where reviews mention it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from yingping.columns import Flags, Floats, Integers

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
        return Mentions(**{name: column[rows] for name, column in vars(self).items()})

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

    @property
    def rows(self) -> Integers:
        return np.unique(self.mentions.review)

    @property
    def reviews(self) -> int:
        return len(self.rows)

    @property
    def praise(self) -> int:
        return int((self.mentions.side == PRAISE).sum())

    @property
    def blame(self) -> int:
        return int((self.mentions.side == BLAME).sum())
