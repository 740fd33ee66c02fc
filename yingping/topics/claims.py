"""Which clauses make a claim.

A claim is the set of ideas in its wording, such as 剧情 and 老套, on one side. A network judges a
clause by which of those ideas it has, or has words near to, and by the side that it takes on them.
"""

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, Integers
from yingping.topics.ideas import Kind
from yingping.topics.networks import predict
from yingping.topics.side import Side
from yingping.topics.vectors import unit

# For each kind of idea, its role in a claim: a judgement, a person, another thing, or a detail.
_ROLES = np.eye(4, dtype=np.float32)[[0, 0, 1, 2, 2, 2, 3]]
_BY_ROLE = slice(len(_ROLES.T))
_TELLING_WEIGHT = 0.4
_COSINE_OF_A_SYNONYM, _NEARNESS_IF_IMPLIED = 0.62, 0.5
# A clause must have this much of a whole claim, and this much of each part that is essential.
_LEAST_SHARED, _LEAST_OF_THE_ESSENTIAL = 0.2, 0.05


class Claims:
    """Some claims on one side of a film."""

    def __init__(self, side: Side, ideas: Flags) -> None:
        """`ideas` is [claim, idea]."""
        self.side, self._weights = side, side.statements.weights[:, None]
        self.asked = np.flatnonzero(ideas.any(0))
        """The ideas that any of the claims has."""
        self.ideas = ideas[:, self.asked].astype(np.float32)
        """[claim, asked idea]"""
        self._wanted = self.ideas * self._weights[self.asked].T
        self._nearness = self._near_to_asked()

    def chances(self, clauses: Integers) -> Floats:
        """[claim, each of `clauses`]. In each review only the likeliest clause has a chance.

        The clauses are those of whole reviews.
        """
        claim, row, features = self.features(clauses)
        found = predict("matches", features)
        pair = (claim << 32) + self.side.statements.review[clauses[row]]
        best = np.lexsort((-found, pair))[np.diff(pair, prepend=-1) > 0]
        chances = np.zeros((len(self.ideas), len(clauses)), np.float32)
        chances[claim[best], row[best]] = found[best]
        return chances

    def statements_in(self, claim: int, clauses: Integers) -> Integers:
        """For each of these clauses, find its statement that is nearest to the claim."""
        own, nearness = self.side.statements, self._nearness @ self._wanted[claim]
        rows = np.flatnonzero(np.isin(own.clause, clauses, kind="table"))
        rows = rows[np.lexsort((-nearness[own.idea[rows]], own.clause[rows]))]
        return rows[np.searchsorted(own.clause[rows], clauses)]

    def features(self, clauses: Integers) -> tuple[Integers, Integers, Floats]:
        """Give each claim and row of `clauses` that may match, and the network's input for them."""
        side, own, holds = self.side, self.side.statements, self.side.holds[clauses]
        has, has_on_side = (
            (each @ self._nearness).clip(max=1) for each in (holds, side.takes_side[clauses])
        )
        # In 至于剧情，太老套了 a part of the claim stands in the clause before.
        is_one_review = (np.diff(own.review[clauses]) == 0)[:, None]
        has_nearby = has.copy()
        has_nearby[1:] = np.maximum(has[1:], has[:-1] * is_one_review)
        has_nearby[:-1] = np.maximum(has_nearby[:-1], has[1:] * is_one_review)
        # A clause that names a person is not about the one beside it.
        is_person = own.kinds == Kind.PERSON
        people = np.ix_(holds @ is_person > 0, is_person[self.asked])
        has_nearby[people] = has[people]
        claim, row = np.nonzero(self._may_match(has, has_nearby))

        # The traits of a claim's ideas are summed, each as far as the clause has that idea.
        roles, pairs = _ROLES[own.kinds], sparse.csr_array(self._wanted)[claim]
        traits, weights = np.hstack([roles, side.traits])[self.asked], pairs.data
        cells, sums = (np.repeat(row, np.diff(pairs.indptr)), pairs.indices), []
        for extent in (has, has_on_side, has_nearby):
            pairs.data = weights * extent[cells]
            sums.append(pairs @ traits)
        whole = (self._wanted @ traits)[claim]
        found, missing = sums[0], whole - sums[0]
        shares = [each[:, _BY_ROLE] / (whole[:, _BY_ROLE] + 0.05) for each in sums]
        means = [each / (each[:, _BY_ROLE].sum(1)[:, None] + 0.05) for each in (found, missing)]

        others = (holds @ (self._weights * roles))[row] - found[:, _BY_ROLE]
        directions = unit(holds @ (self._weights * own.vectors))
        cosines = unit(self._wanted @ own.vectors[self.asked]) @ directions.T
        of_the_claim = [2 * cosines[claim, row], *sums, missing, *shares, *means]
        of_the_clause = [np.log1p(others.clip(min=0)), side.context[clauses[row]]]
        return claim, row, np.column_stack([*of_the_claim, *of_the_clause])

    def _may_match(self, has: Floats, has_nearby: Floats) -> Flags:
        """[claim, clause]. 剧情很差 never makes the claim 剧情冗长, for it lacks the judgement."""
        kinds, weights = self.side.statements.kinds[self.asked], self._weights[self.asked, 0]
        is_telling = (kinds == Kind.DETAIL) & (weights > _TELLING_WEIGHT)
        is_possible: Flags = self._wanted @ has.T > _LEAST_SHARED
        for is_essential in (kinds == Kind.JUDGEMENT, kinds == Kind.PERSON, is_telling):
            wanted = self._wanted[:, is_essential]
            is_there = wanted @ has_nearby[:, is_essential].T > _LEAST_OF_THE_ESSENTIAL
            is_possible &= is_there | ~wanted.any(1, keepdims=True)
        return is_possible

    def _near_to_asked(self) -> Floats:
        """[idea, asked idea]: 1 for the same idea, and less for one with a near word vector."""
        own = self.side.statements
        kinds, cosines = own.kinds[self.asked], own.vectors @ own.vectors[self.asked].T
        # The lists hold the synonyms of common words, but not those of a film's own.
        is_synonym = (cosines > _COSINE_OF_A_SYNONYM) & (kinds >= Kind.SUBJECT)
        # All names have near vectors, which says nothing of who is meant.
        cosines *= np.outer(own.kinds != Kind.PERSON, kinds != Kind.PERSON)
        cosines *= (1 + self._weights) / 2
        nearness: Floats = np.maximum(cosines * cosines * cosines, is_synonym)
        said, meant = own.implied[np.isin(own.implied[:, 1], self.asked, kind="table")].T
        nearness[said, np.searchsorted(self.asked, meant)] = _NEARNESS_IF_IMPLIED
        nearness[self.asked, np.arange(len(self.asked))] = 1
        return nearness
