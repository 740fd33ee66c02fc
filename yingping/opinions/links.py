"""The links that might join a target to an opinion, and what is known about each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yingping.columns import Integers, bounds_of
from yingping.opinions import vocabulary as vectors
from yingping.opinions.grammar import Phrases, Role, is_open_class
from yingping.opinions.polarity import SIGNALS, Polarity
from yingping.opinions.vocabulary import Vocabulary
from yingping.parser.parses import Parses
from yingping.parser.relations import standard_tag
from yingping.text.tokenizer import parts_of_speech

_MOST_ARCS = 3
# The parser errs, so words this close are linked whatever the arcs say.
_NEAR = 4
_FARTHEST = 20
_COMMON_WORDS = 1000
_LINKING_WORDS = 80
_DISTANCES = [1, 2, 3, 4, 5, 7, 10, 14]
_RELATIONS = """Root Agt Exp Aft Poss Pat Cont Prod Datv Comp Belg Clas Link Reas Cons Mann Time Loc
    Sco Quan Qp Desc Host Nmod Feat rAgt rExp rCont rPat dCont dExp dDesc dClas dMann dCons dFeat
    eCoo eEqu eSucc eProg eAdvt eCau eResu eConc ePrec ePurp eSupp eCond mConj mAux mPrep mTone
    mTime mRang mDegr mFreq mNeg mMod mPunc mPars"""
_RELATION_NUMBERS = {tag: number for number, tag in enumerate(_RELATIONS.split(), start=1)}
_RELATION_COUNT = len(_RELATION_NUMBERS) + 1
_TAGS = "n nr nrt nrfg ns nt nz v vn a ad an d i l z b m q r t f s p c j".split()  # noqa: SIM905
_SHAPES = (_MOST_ARCS + 1) ** 2 + 1

MEASURES = vectors.WIDTH + 4
WORD_KINDS = (_COMMON_WORDS, _RELATION_COUNT, len(Role), 5, 6, 5, len(_TAGS) + 2)
LINK_KINDS = (
    2 * _SHAPES,
    2 * len(_DISTANCES) + 2,
    6,
    8,
    *[3 * _RELATION_COUNT] * 2,
    *[2 * _LINKING_WORDS] * 2,
)


@dataclass(frozen=True)
class Links:
    """Words are numbered through all the texts."""

    measures: NDArray[np.float32]
    """[word, MEASURES]"""
    word_kinds: Integers
    """[word, WORD_KINDS]: a category in each column."""
    neighbours: Integers
    """[word, (the word before, the word after, its head, its clause's first)], or -1."""
    target: Integers
    """In order."""
    opinion: Integers
    link_kinds: Integers
    """[link, LINK_KINDS]"""
    signals: NDArray[np.float32]
    """[link, SIGNALS]"""


def find_links(
    parses: Parses, phrases: Phrases, vocabulary: Vocabulary, polarity: Polarity
) -> Links:
    rows = np.arange(len(phrases.role))
    heads = np.where(parses.head < 0, -1, parses.head + parses.per_item(parses.bounds[:-1]))
    is_open = parses.word.map(is_open_class, bool)
    target, opinion = _pairs_in_reach(np.flatnonzero(is_open), phrases.sentence)
    up, down = _paths(heads, target, opinion)
    kept = (up >= 0) | (np.abs(opinion - target) <= _NEAR)
    kept &= phrases.role[target] == Role.CONTENT
    # 不够 is a verdict in 深度不够, and only the start of one in 不够立体.
    kept &= ~np.roll((phrases.first == rows - 1) & (phrases.role == Role.CONTENT), -1)[opinion]
    target, opinion, up, down = (each[kept] for each in (target, opinion, up, down))

    rank = vocabulary.ranks(parses.word)
    common = np.where(rank < _COMMON_WORDS, rank, 0)
    linking = np.where(rank < _LINKING_WORDS, rank, 0)
    relation = parses.relation.map(lambda tag: _RELATION_NUMBERS.get(standard_tag(tag), 0), int)
    own = polarity.signals(parses, phrases, rows, rows)
    odds = own[:, [SIGNALS.index("stem"), SIGNALS.index("regression")]]
    word_kinds = [
        common,
        relation,
        phrases.role,
        np.minimum(parses.end - parses.start, 4),
        phrases.degree * 2 + phrases.is_negated,
        np.where(heads < 0, 2, np.clip(heads - rows, -2, 2) + 2),
        parses.word.map(_tag_number, int),
    ]

    left, right = np.minimum(target, opinion), np.maximum(target, opinion)
    is_after = (opinion > target).astype(int)
    open_before = bounds_of(is_open)
    link_kinds = [
        np.where(up < 0, 0, 1 + up * (_MOST_ARCS + 1) + down) * 2 + is_after,
        np.searchsorted(_DISTANCES, right - left) * 2 + is_after,
        np.minimum(phrases.clause[right] - phrases.clause[left], 2) * 2 + is_after,
        np.minimum(open_before[right] - open_before[left + 1], 3) * 2 + is_after,
        relation[target] * 3 + np.sign(up) + 1,
        relation[opinion] * 3 + np.sign(down) + 1,
        linking[left + 1] * 2 + is_after,
        linking[right - 1] * 2 + is_after,
    ]
    beside = [
        np.where(np.roll(phrases.sentence, -step) == phrases.sentence, rows + step, -1)
        for step in (-1, 1)
    ]
    beside[1][-1:] = -1
    return Links(
        np.hstack([vocabulary.vectors(parses.word), odds, np.abs(odds) * 2]),
        np.stack(word_kinds, axis=1, dtype=np.int64),
        np.stack([*beside, heads, np.searchsorted(phrases.clause, phrases.clause)], axis=1),
        target,
        opinion,
        np.stack(link_kinds, axis=1, dtype=np.int64),
        polarity.signals(parses, phrases, target, opinion),
    )


def _tag_number(word: str) -> int:
    """0 for a word that the dictionary lacks, as it does most names."""
    tag = parts_of_speech().get(word)
    return _TAGS.index(tag) + 2 if tag in _TAGS else int(tag is not None)


def _pairs_in_reach(rows: Integers, sentence: Integers) -> tuple[Integers, Integers]:
    # Gaps between sentences put them out of each other's reach.
    places = rows + sentence[rows] * (_FARTHEST + 1)
    first = np.searchsorted(places, places - _FARTHEST)
    counts = np.searchsorted(places, places + _FARTHEST, "right") - first
    bounds = bounds_of(counts)
    one = np.repeat(rows, counts)
    other = rows[np.arange(bounds[-1]) + np.repeat(first - bounds[:-1], counts)]
    return one[one != other], other[one != other]


def _paths(heads: Integers, one: Integers, other: Integers) -> tuple[Integers, Integers]:
    """How many arcs lead up from `one` and down to `other`, or -1 if they are too many."""
    ancestors = [np.arange(len(heads))]
    for _ in range(_MOST_ARCS):
        ancestors.append(np.append(heads, -1)[ancestors[-1]])
    ups, downs = [each[one] for each in ancestors], [each[other] for each in ancestors]
    up, down = np.full(len(one), -1), np.full(len(one), -1)
    for arcs in range(_MOST_ARCS, 0, -1):
        for rise in range(arcs + 1):
            meet = (ups[rise] == downs[arcs - rise]) & (ups[rise] >= 0)
            up[meet], down[meet] = rise, arcs - rise
    return up, down
