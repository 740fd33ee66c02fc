"""A film's key points: the claims that most reviews make, each in one reviewer's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from yingping.core.arrays import Floats, Integers
from yingping.core.sides import BLAME, PRAISE
from yingping.topics.claims import Claims
from yingping.topics.networks import predict
from yingping.topics.side import Side, log_share
from yingping.topics.statements import Statements
from yingping.topics.vectors import unit
from yingping.topics.wordings import Wordings, find_wordings

COUNTED_ABOVE = 0.5
_MOST_ON_A_SIDE = 8
_FEWEST_REVIEWS, _LEAST_SHARE = 3, 0.005
_LEAST_WORTH, _POWER_OF_MERIT, _WORTH_OF_STAYING = 0.04, 0.7, 2
_MOST_LIKENESS, _MOST_COUNTED_BEFORE = 0.5, 0.4


@dataclass(frozen=True)
class Point:
    text: str
    side: int
    is_own: bool = False
    """Whether the user wrote it."""
    is_corrected: bool = False
    """Whether the user has hidden, renamed or merged it. It then stays, so that this holds."""


def find_points(
    statements: Statements, known: Sequence[Point]
) -> Iterator[tuple[Point, Integers, Floats]]:
    """Give each point, with a statement and a confidence for each review that makes it.

    `known` are the user's points and earlier ones. Their texts are the statements' sentences.
    """
    for side in (Side(statements, PRAISE), Side(statements, BLAME)):
        wordings = find_wordings(side)
        rows = [at for at, each in enumerate(known) if each.side == side.side]
        points = [*(Point(text, side.side) for text in wordings.text), *(known[at] for at in rows)]
        if not points:
            continue
        ideas = np.vstack([wordings.ideas, statements.sentences[rows]])
        bags = sparse.vstack([wordings.bags, statements.sentence_bags[rows]])
        claims = Claims(side, ideas, bags)
        chances = claims.chances(statements.sample)
        chosen = _chosen(points, wordings, claims, chances)
        claims, chances = Claims(side, ideas[chosen], bags[chosen]), chances[chosen]
        if len(statements.sample) < len(statements.review):
            chances = claims.chances(np.arange(len(statements.review)))
        for place, at in enumerate(chosen):
            clauses = np.flatnonzero(chances[place] > COUNTED_ABOVE)
            yield points[at], claims.statements_in(place, clauses), chances[place, clauses]


def _chosen(points: list[Point], wordings: Wordings, claims: Claims, chances: Floats) -> list[int]:
    """Take the worthiest point, lower the worth of those that are like it, and repeat."""
    is_made, new = chances > COUNTED_ABOVE, len(wordings.text)
    reviews = is_made.sum(1)
    worth = predict("worths", worth_features(wordings, claims, chances))
    worth *= wordings.merit**_POWER_OF_MERIT
    # Of two ways to put a point, the plainer is counted more truly.
    worth *= (worth >= _LEAST_WORTH) * _expected_f1(chances[:new])
    # A point of the last summary takes the place of the new wordings that are like it.
    likeness = _likeness(claims, chances)
    inherited = (likeness[new:, :new] ** 2 * worth).max(1, initial=0)
    worth = np.append(worth, _WORTH_OF_STAYING * inherited)
    worth *= reviews >= max(_FEWEST_REVIEWS, _LEAST_SHARE * claims.side.statements.sampled_reviews)
    chosen = [at for at, each in enumerate(points) if each.is_own]
    # The user's sentence displaces a point only by counting its reviews, and not by its words.
    likeness[chosen] = 0
    chosen += [at for at, each in enumerate(points) if each.is_corrected and reviews[at]]
    for _ in range(_MOST_ON_A_SIDE):
        nearest = likeness[chosen].max(0, initial=0)
        counted = is_made[:, is_made[chosen].any(0)].sum(1)
        is_new = (nearest < _MOST_LIKENESS) & (counted < _MOST_COUNTED_BEFORE * reviews)
        gains = is_new * worth * (1 - nearest) ** 2
        if not gains.any():
            break
        chosen.append(int(gains.argmax()))
    return chosen


def _expected_f1(chances: Floats) -> Floats:
    """Each count's F1 if the chances are right. It is low where many reviews are in doubt."""
    is_made = chances > COUNTED_ABOVE
    return np.asarray(2 * (chances * is_made).sum(1) / (is_made.sum(1) + chances.sum(1) + 0.5))


def _likeness(claims: Claims, chances: Floats) -> Floats:
    """[claim, claim], from 0 to 1. Two are alike by the clauses that make them, or by keywords."""
    keywords = claims.ideas * (claims.side.keyness[claims.asked] + 0.025)
    words = unit(keywords @ claims.side.statements.vectors[claims.asked])
    clauses = unit(chances * chances)
    return np.asarray(np.maximum(clauses @ clauses.T, (words @ words.T) ** 3))


def worth_features(wordings: Wordings, claims: Claims, chances: Floats) -> Floats:
    """The input of the network that says whether each wording puts one of the main points."""
    side, own = claims.side, claims.side.statements
    ideas, chances = claims.ideas[: len(wordings.text)], chances[: len(wordings.text)]
    squares, is_made = chances * chances, chances > COUNTED_ABOVE
    sizes = np.column_stack([is_made.sum(1), chances.sum(1), squares.sum(1)])
    precision = ((chances * is_made).sum(1) + COUNTED_ABOVE) / (sizes[:, 0] + 1)
    # A wording is typical if the clauses that make it have its ideas too.
    typical = ideas * (squares @ own.holds[own.sample][:, claims.asked]) / (sizes[:, 2:] + 0.5)
    support = ideas * (side.support * side.keyness)[claims.asked]
    return np.column_stack(
        [
            log_share(sizes, own.sampled_reviews),
            precision,
            typical.sum(1),
            typical.max(1, initial=0),
            log_share(support.max(1, initial=0), len(own.clauses)),
            wordings.merit,
            wordings.keyness,
            np.log(wordings.keyness + 0.01),
            np.log(ideas.sum(1)),
            ideas @ side.traits[claims.asked] / ideas.sum(1, keepdims=True),
            side.context[wordings.clause],
        ]
    )
