"""A film's clauses and ideas, as one side, praise or blame, uses them."""

from functools import cached_property

import numpy as np

from yingping.core.arrays import Floats, Integers
from yingping.core.sides import BLAME, PRAISE
from yingping.topics.ideas import Kind
from yingping.topics.networks import predict
from yingping.topics.statements import SIGNS, Statements

_GREATEST_LIFT = 20
_LEAST_SUPPORT = 1.2


class Side:
    def __init__(self, statements: Statements, side: int) -> None:
        self.statements, self.side, own = statements, side, statements
        self.holds = own.by_clause(own.lean != -SIGNS[side])
        """[clause, idea], without judgements whose words lean the other way."""
        self.poles = (2 * self.holds - own.holds) @ own.poles
        """[clause, pair of opposites]. A word that leans against this side counts in reverse."""
        self.takes_side = own.by_clause(own.chances[side])
        taking, opposing = own.clauses.p_sides[:, [side, PRAISE + BLAME - side]].T
        ratings = SIGNS[side] * own.ratings[own.review]
        # 像漫威 takes no side by its words, but under one star it is meant as blame.
        self.leaning = taking + (1 - taking - opposing) * ratings.mean(1).clip(min=0) / 2
        """For each clause, about how likely it is to be on this side."""
        lengths = own.clauses.end - own.clauses.start
        odds = np.log(np.column_stack([taking, opposing]) + 0.02) / 2
        self.context = np.column_stack([odds, ratings, np.log(lengths) - 2]).astype(np.float32)
        """[clause, feature]"""
        self.rating = SIGNS[side] * own.ratings.mean(1)
        """For each review, how far its stars and its words take this side, from -1 to 1."""
        self.events = own.events[side]
        self.profiles = np.hstack([self.context, own.aspects])
        """[clause, feature]: its context, and the aspects that it judges."""

        self.support: Floats = self.leaning @ self.holds
        """For each idea, about how many clauses use it on this side."""
        means = own.holds.T @ np.column_stack([taking, opposing, ratings[:, 0]])
        self._usage = np.column_stack(
            [
                np.log1p(own.lifts.clip(max=_GREATEST_LIFT)) / 2,
                log_share(np.column_stack([own.uses, self.support]), len(own.clauses)),
                means / (own.uses[:, None] + 1),
            ]
        )

    @cached_property
    def term_keyness(self) -> Floats:
        """For each term, the chance that it is a keyword of one of the film's main points."""
        chances = np.zeros(len(self.statements.terms), np.float32)
        terms, features = self.keyword_features()
        chances[terms] = predict("keywords", features)
        return chances

    @cached_property
    def keyness(self) -> Floats:
        """For each idea, the highest `term_keyness` among its terms."""
        chances = np.zeros(len(self.statements.ideas), np.float32)
        np.maximum.at(chances, self.statements.idea_of_term, self.term_keyness)
        return chances

    @cached_property
    def traits(self) -> Floats:
        """[idea, feature]: how rare it is elsewhere, how common here, how one-sided and how key."""
        return np.column_stack([self._usage, 2 * self.keyness]).astype(np.float32)

    def keyword_features(self) -> tuple[Integers, Floats]:
        """Give the terms whose ideas this side uses more than once, and the network's input."""
        own = self.statements
        terms = np.flatnonzero(self.support[own.idea_of_term] >= _LEAST_SUPPORT)
        ideas, uses = own.idea_of_term[terms], own.term_uses[terms]
        share_of_idea = uses / np.bincount(own.idea_of_term, own.term_uses)[ideas]
        is_short = [len(own.terms[at]) == 1 for at in terms.tolist()]
        of_the_term = [log_share(uses, len(own.clauses)), share_of_idea, is_short]
        of_the_idea = [own.kinds[ideas, None] == list(Kind), self._usage[ideas]]
        return terms, np.column_stack([*of_the_term, *of_the_idea, own.term_vectors[terms]])


def log_share(counts: Floats | Integers, reviews: int) -> Floats:
    """Put counts on one scale for small and large films, near zero as a network needs it."""
    return np.asarray(np.log(counts / reviews + 0.002) / 2 + 2)
