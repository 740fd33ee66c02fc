"""A film's key points: the claims that most reviews make, each in one reviewer's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from yingping.core.arrays import Floats, Integers
from yingping.topics.choice import Choice
from yingping.topics.claims import COUNTED_ABOVE, Claims
from yingping.topics.side import Side
from yingping.topics.statements import Statements
from yingping.topics.wordings import find_wordings


@dataclass(frozen=True)
class Point:
    text: str
    side: int
    is_own: bool = False
    """Whether the user wrote it."""
    is_corrected: bool = False
    """Whether the user hid, renamed or merged it. It is then kept, so the correction applies."""


def find_points(
    statements: Statements, on_side: int, known: Sequence[Point]
) -> Iterator[tuple[Point, Integers, Floats]]:
    """Give each point of praise, or of blame, with a statement and a confidence for each review.

    `known` has the user's points and earlier ones, in the order of `statements.sentences`.
    """
    side = Side(statements, on_side)
    wordings = find_wordings(side)
    rows = [at for at, each in enumerate(known) if each.side == side.side]
    points = [*(Point(text, side.side) for text in wordings.text), *(known[at] for at in rows)]
    if not points:
        return
    ideas = np.vstack([wordings.ideas, statements.sentences[rows]])
    bags = sparse.vstack([wordings.bags, statements.sentence_bags[rows]])
    choice = Choice(wordings, Claims(side, ideas, bags))
    kept = [at for at, each in enumerate(points) if each.is_corrected and choice.reviews[at]]
    chosen = choice.chosen(kept, [at for at, each in enumerate(points) if each.is_own])
    claims, chances = Claims(side, ideas[chosen], bags[chosen]), choice.chances[chosen]
    if len(statements.sample) < len(statements.review):
        chances = claims.chances(np.arange(len(statements.review)))
    for place, at in enumerate(chosen):
        clauses = np.flatnonzero(chances[place] > COUNTED_ABOVE)
        yield points[at], claims.statements_in(place, clauses), chances[place, clauses]
