"""Which clauses make a claim.

A claim is the set of ideas in its wording, such as 剧情 and 老套, on one side. A network judges a
clause by which of those ideas it has, or has words near to, by the side that it takes on them, by
the aspects that it judges, and by the gists of the claim, the clause and its review.
"""

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, Integers
from yingping.topics.gists import gists
from yingping.topics.ideas import Kind, is_charge
from yingping.topics.networks import predict
from yingping.topics.side import Side

# The training labels miss some reviews that make a claim, so the predicted chances run low.
COUNTED_ABOVE = 0.47
# For each kind of idea, its role in a claim: a judgement, a person, another thing, or a detail.
_ROLES = np.eye(4, dtype=np.float32)[[0, 0, 1, 2, 2, 2, 3]]
_BY_ROLE = slice(len(_ROLES.T))
_TELLING_WEIGHT = 0.4
_COSINE_OF_A_SYNONYM, _NEARNESS_IF_IMPLIED = 0.62, 0.5
# A clause must have this much of a whole claim, and this much of each part that is essential.
_LEAST_SHARED, _LEAST_COSINE, _LEAST_OF_THE_ESSENTIAL = 0.2, 0.3, 0.05
_LEAST_OF_A_CHARGE = 0.4
_MOST_IDEAS_IF_SHORT, _CHANCE_BY_AN_EVENT = 3, 0.8
_DESCRIBING = (Kind.JUDGEMENT, Kind.QUALITY, Kind.DETAIL)


class Claims:
    """A batch of claims, all praise or all blame, to be matched against a film's clauses."""

    def __init__(self, side: Side, ideas: Flags, bags: sparse.csr_array) -> None:
        """`ideas` is [claim, idea], and `bags` has each claim's words."""
        self.gists = gists(bags)
        self.side, self._weights = side, side.statements.weights[:, None]
        self.asked = np.flatnonzero(ideas.any(0))
        """The ideas that any of the claims has."""
        self.ideas = ideas[:, self.asked].astype(np.float32)
        """[claim, asked idea]"""
        self.names_someone = ideas @ (side.statements.kinds == Kind.PERSON)
        """A claim on a person ignores the whole review's gist, which may be about another."""
        self._wanted = self.ideas * self._weights[self.asked].T
        self._nearness = self._near_to_asked()
        self._is_short = ideas.sum(1) <= _MOST_IDEAS_IF_SHORT
        self._events = ideas @ side.events.T
        """[claim, event]: whether it names each."""

    def chances(self, clauses: Integers) -> Floats:
        """Give match chances as [claim, clause], keeping only each review's likeliest clause.

        `clauses` must include every clause of the reviews that it covers.
        """
        claim, row, features = self.features(clauses)
        review = self.side.statements.review[clauses[row]]
        of_clauses, of_reviews = self.side.statements.bags.gists
        narrow = (self.gists @ of_clauses[clauses].T)[claim, row]
        wide = (self.gists @ of_reviews.T)[claim, review]
        wide = np.where(self.names_someone[claim], narrow, wide)
        profiles = np.hstack([self.side.profiles[clauses], of_clauses[clauses]])
        features = np.column_stack([features, narrow, wide])
        found = predict("matches", features, (self.gists, claim), (profiles, row))
        # The network was not trained on events, so a short claim on one is matched by rule alone.
        found[(self._is_short & self._events.any(1))[claim]] = 0
        found = np.maximum(found, _CHANCE_BY_AN_EVENT * self._share_an_event(clauses)[claim, row])
        pair = (claim << 32) + review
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
        # But two clauses that both name someone are each about their own person.
        names = own.people[clauses] > 0
        are_linked = ((np.diff(own.review[clauses]) == 0) & ~(names[1:] & names[:-1]))[:, None]
        has_nearby = has.copy()
        has_nearby[1:] = np.maximum(has[1:], has[:-1] * are_linked)
        has_nearby[:-1] = np.maximum(has_nearby[:-1], has[1:] * are_linked)
        may_match = self._is_near(clauses, has) & self._has_the_essential(clauses, has_nearby)
        claim, row = np.nonzero(may_match | self._share_an_event(clauses))

        # The traits of a claim's ideas are summed, weighted by how far the clause has each idea.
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
        features = [*sums, missing, *shares, *means, np.log1p(others.clip(min=0))]
        return claim, row, np.column_stack(features)

    def _is_near(self, clauses: Integers, has: Floats) -> Flags:
        """[claim, clause]: whether they share enough to be worth the network's time."""
        side, own = self.side, self.side.statements
        leaning, holds = side.leaning[clauses], side.holds[clauses]
        is_near = self._wanted @ has.T * (leaning + 0.2) > _LEAST_SHARED
        # A clause with no idea is a bare verdict, however near its gist is.
        reach = np.sqrt(leaning) * (np.diff(holds.indptr) > 0)
        is_near |= self.gists @ own.bags.gists[0][clauses].T * reach > _LEAST_COSINE
        # 节奏太快 and 节奏太慢 differ by one word, whose vectors are near.
        is_near &= self.ideas @ own.poles[self.asked] @ side.poles[clauses].T >= 0
        # 除了特效一无是处 makes no claim against the effects, whatever else it has.
        spared = (own.holds[clauses] - holds)[:, self.asked]
        things = self.ideas * (own.kinds[self.asked] >= Kind.PERSON)
        return np.asarray(is_near & (things @ spared.T == 0))

    def _has_the_essential(self, clauses: Integers, has_nearby: Floats) -> Flags:
        """[claim, clause]: the rules that prevent the worst false matches."""
        own = self.side.statements
        kinds, of_short = own.kinds[self.asked], self.ideas * self._is_short[:, None]

        def is_there(is_essential: Flags) -> Flags:
            wanted = self._wanted * is_essential
            is_found = wanted @ has_nearby.T > _LEAST_OF_THE_ESSENTIAL
            return np.asarray(is_found | ~wanted.any(1, keepdims=True))

        # A short claim's key noun must be present: 结局很美 does not match 结局的烟花很美.
        is_telling = own.parts_of_speech[:, 0] * own.weights > _TELLING_WEIGHT
        has_thing = is_there(of_short * is_telling[self.asked] > 0)
        # With one unknown word, 主演偷税漏税 would otherwise count all blame of the acting.
        is_unknown = ((own.uses == 0) & ~own.vectors.any(1))[self.asked]
        has_thing &= is_there((self.ideas.sum(1, keepdims=True) == 2) & is_unknown)
        # Nor may 不尊重女性 count 不尊重观众, nor 原著抄袭 all blame of the adaptation.
        charges = np.array([is_charge(own.ideas[at]) for at in self.asked], bool)
        has_thing &= of_short[:, charges] @ (has_nearby[:, charges] < _LEAST_OF_A_CHARGE).T == 0
        # 剧情很差 never makes the claim 剧情冗长, but a clause with an unlisted description may.
        says_more = self.side.holds[clauses] @ np.isin(own.kinds, _DESCRIBING) > 0
        has_judgement = is_there(kinds == Kind.JUDGEMENT) | says_more
        return np.asarray(has_thing & has_judgement & is_there(kinds == Kind.PERSON))

    def _share_an_event(self, clauses: Integers) -> Flags:
        """[claim, clause]: whether both name one event, and the clause's review takes this side."""
        if not self._events.any():
            return np.zeros((len(self.ideas), len(clauses)), bool)
        side, own = self.side, self.side.statements
        is_on_side = side.rating[own.review[clauses]] > 0
        holds, people = own.holds[clauses], self.ideas * (own.kinds[self.asked] == Kind.PERSON)
        # A claim that accuses someone is not made by those who accuse another.
        has_person = (people @ holds[:, self.asked].T > 0) | ~self.names_someone[:, None]
        return np.asarray(self._events @ (holds @ side.events.T > 0).T & is_on_side & has_person)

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
