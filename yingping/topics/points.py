"""A film's key points: the claims that most reviews make, each in one reviewer's words.

A claim's gist is what it comes down to: 特效震撼 and 特效很好 have one gist, so only one is shown.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import log

import numpy as np

from yingping.core.arrays import Floats, Integers
from yingping.core.sides import BLAME, PRAISE
from yingping.topics.claims import JUDGING, NAMED, USUAL, Claim, Claims
from yingping.topics.ideas import Idea, Kind, are_apart
from yingping.topics.statements import Statements
from yingping.topics.wordings import best_wording

_MOST_ON_A_SIDE, _MOST_PEOPLE = 8, 3
_FEWEST_REVIEWS, _LEAST_SHARE = 3, 0.005
_MOST_OVERLAP = 0.45
# A claim that says why is worth more than one that only names what is good or bad.
_WORTH = {Kind.JUDGEMENT: 1.2, Kind.PERSON: 0.9, Kind.PART: 0.8, Kind.SUBJECT: 1.2}
_WORTH_OF_TWO_IDEAS, _WORTH_OF_STAYING, _GREATEST_LIFT = 1.5, 1.5, 8
_WORTH_OF_A_MATTER = 1.4
_COST_OF_AN_IDEA, _COST_OF_RARITY = 0.5, 0.2


@dataclass(frozen=True)
class Point:
    text: str
    side: int
    terms: Sequence[str] = ()
    """The words for its ideas, by which the next summary knows it. The user's own has none."""


_Made = tuple[Point, dict[int, int]]


def find_points(
    statements: Statements, own: Sequence[Point], previous: Sequence[Point]
) -> Iterator[tuple[Point, Integers, Floats]]:
    """Each point, with a statement for each clause that makes it, and their confidences.

    `own` are the user's. One of `previous`, from the last summary, keeps its text while it holds.
    """
    for side in (PRAISE, BLAME):
        claims = Claims(statements, side)
        owns = [(each, claims.making_sentence(each.text)) for each in own if each.side == side]
        kept = {claims.claim_in("，".join(p.terms)): p.text for p in previous if p.side == side}
        found = _chosen(claims, kept, owns)
        for point, making in [*owns, *islice(found, _MOST_ON_A_SIDE)]:
            rows = np.array(sorted(making.values()), int)
            yield point, rows, claims.chances[rows]


def _ranked(claims: Claims, kept: Collection[Claim]) -> list[tuple[Claim, Claim, dict[int, int]]]:
    """Each claim that enough reviews make, with its gist and its clauses, the worthiest first."""
    statements, found = claims.statements, {}
    fewest = max(_FEWEST_REVIEWS, _LEAST_SHARE * len(statements.clauses))
    for claim in {*filter(_worth, claims.stated(kept)), *claims.matters}:
        gist, making = claims.making(claim)
        if (reviews := len({statements.review[clause] for clause in making})) >= fewest:
            # What is said of this film more than of others is what its analyst needs to know.
            lift = min(max(statements.lifts[idea] for idea in gist), _GREATEST_LIFT)
            worth = _WORTH_OF_A_MATTER if claim in claims.matters else _worth(claim)
            worth *= log(1 + lift) * (_WORTH_OF_STAYING if claim in kept else 1)
            if len(claim) == 1 and claim[0].kind in NAMED:
                # Talk of a film's own matters is long-winded, so less of it is surely counted.
                worth *= len(claims.uses[claim[0]]) / len(making)
            found[-worth * reviews, claim] = claim, gist, making
    return [found[key] for key in sorted(found)]


def _chosen(claims: Claims, kept: Mapping[Claim, str], owns: list[_Made]) -> Iterator[_Made]:
    """No point repeats an earlier one, or is largely made of clauses that are counted already."""
    gists: set[Claim] = set()
    said: set[Idea] = set()
    parts: set[Idea] = set()
    texts, taken = {each.text for each, _ in owns}, {clause for _, own in owns for clause in own}
    for claim, gist, making in _ranked(claims, kept):
        is_repeat = gist in gists or (len(claim) == 1 and claim[0] in said)
        # Three ways of blaming the story would crowd out what is particular to the film.
        is_of_a_person = any(idea.kind == Kind.PERSON for idea in claim)
        own_parts = {idea for idea in claim if idea.kind == Kind.PART and not is_of_a_person}
        is_repeat |= bool(own_parts & parts)
        people = {idea for idea in (*said, *claim) if idea.kind == Kind.PERSON}
        is_counted = len(taken.intersection(making)) > _MOST_OVERLAP * len(making)
        if is_repeat or is_counted or len(people) > _MOST_PEOPLE:
            continue
        if claim in kept:
            text, ideas = kept[claim], set(claims.claim_in(kept[claim]))
        else:
            told = {each[0] for each in gists if len(each) == 1 and each[0].kind not in JUDGING}
            costs = _costs(claims, claim, making, told)
            text, ideas = best_wording(
                claims.statements, claims.side, costs, claim in claims.matters
            )
        if text and text not in texts:
            taken.update(making)
            texts.add(text)
            parts |= own_parts
            gists |= {gist, *((idea,) for idea in claim if idea.kind == Kind.JUDGEMENT)}
            said |= {*claim, *(idea for idea in ideas if idea.kind == Kind.PART)}
            yield Point(text, claims.side, claims.terms_of(claim)), making


def _worth(claim: Claim) -> float:
    if len(claim) == 1:
        return _WORTH.get(claim[0].kind, 0)
    # Two judgements, two people or two parts are a list, and no single claim.
    first, second = claim
    is_list = second.kind in JUDGING or first.kind == second.kind <= Kind.PART
    return 0 if is_list or are_apart(first, second) else _WORTH_OF_TWO_IDEAS


def _costs(
    claims: Claims, claim: Claim, making: dict[int, int], told: set[Idea]
) -> dict[int, float]:
    """The clauses that may word a claim, and what each costs.

    A wording must say little more than its count supports, and nothing that is `told` already.
    """
    ideas, terms = claims.statements.ideas, claims.statements.hits.term
    beside = Counter(idea for clause in making for idea in ideas[clause])
    # A subject is seldom just called good or bad, so its wording may add more.
    is_loose = len(claim) == 1 and claim[0].kind >= Kind.SUBJECT
    barred = {Kind.PERSON, *JUDGING} if claim[0].kind == Kind.PART else {Kind.PERSON}
    # People are praised for many things, so none of them goes without saying.
    least = len(making) * (1 if claim[0].kind == Kind.PERSON else USUAL) + 1
    costs = {}
    for clause in sorted(making):
        more = ideas[clause].difference(claim)
        rare = [idea.kind for idea in more if beside[idea] <= least]
        if ideas[clause] >= {*claim} and not any(i.kind in barred or i in told for i in more):
            cost = len(rare) / (1 + is_loose) + rare.count(Kind.PART) + len(more) / 3
            doubt = is_loose * (1 - claims.chances[making[clause]])
            costs[clause] = _COST_OF_AN_IDEA * cost + doubt
    for uses in map(claims.uses.__getitem__, claim):
        counts = Counter(terms[uses[clause]] for clause in making if clause in uses)
        most = max(counts.values(), default=0)
        for clause in costs.keys() & uses.keys():
            costs[clause] += _COST_OF_RARITY * log(most / counts[terms[uses[clause]]])
    return costs
