"""What a model says of texts: as arrays for many, and as one record for each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Floats
from yingping.core.sides import SIDES
from yingping.opinions.records import Opinion
from yingping.text.clauses import Clauses

Sentiment = Literal["positive", "negative", "uncertain"]


@dataclass(frozen=True)
class ClauseVerdict:
    text: str
    start: int
    end: int
    side: str
    """The likeliest of `SIDES`."""
    confidence: float


@dataclass(frozen=True)
class Verdict:
    text: str
    p_positive: float
    """Assumes that praise and blame were equally likely before the text was read."""
    sentiment: Sentiment
    stars: float
    """The expected rating."""
    p_stars: tuple[float, ...] = field(repr=False)
    clauses: tuple[ClauseVerdict, ...] = field(repr=False)


@dataclass(frozen=True)
class Analysis(Verdict):
    opinions: tuple[Opinion, ...]


@dataclass(frozen=True)
class JudgedClauses(Clauses):
    p_sides: Floats
    """[clause, SIDES], for the clause as it stands in its text."""


@dataclass(frozen=True)
class Judgements:
    p_positive: Floats
    p_stars: Floats
    """[text, one to five stars]"""
    sentiment: NDArray[np.str_]
    clauses: JudgedClauses

    @property
    def stars(self) -> Floats:
        return expected_stars(self.p_stars)

    @classmethod
    def join(cls, parts: Sequence["Judgements"]) -> "Judgements":
        names = ("p_positive", "p_stars", "sentiment")
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(**columns, clauses=JudgedClauses.join(part.clauses for part in parts))

    def columns(self, texts: Sequence[str]) -> list[Iterable[Any]]:
        """Return a column for each field of `Verdict` after `text`."""
        own, owners = self.clauses, self.clauses.per_item(np.arange(len(texts)))
        sides, chances = own.p_sides.argmax(axis=1), own.p_sides.max(axis=1).astype(float).round(2)
        columns = (each.tolist() for each in (owners, own.start, own.end, sides, chances))
        clauses = tuple(
            ClauseVerdict(texts[text][start:end], start, end, SIDES[side], chance)
            for text, start, end, side, chance in zip(*columns, strict=True)
        )
        return [
            self.p_positive.tolist(),
            self.sentiment.tolist(),
            self.stars.tolist(),
            map(tuple, self.p_stars.tolist()),
            (clauses[first:end] for first, end in pairwise(own.bounds.tolist())),
        ]


def expected_stars(p_stars: Floats) -> Floats:
    stars: Floats = (p_stars * np.arange(1, 6)).sum(axis=1).round(3)
    return stars
