"""Words that tell of an event, such as a scandal, which the bundled word vectors seldom know.

Such words are rare in other films' reviews and share a piece, as 偷税 and 逃税 do. Those who use
them rate the film far from how others do, so to bring the event up is to take that side.
"""

from collections import defaultdict
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, bounds_of
from yingping.topics.background import RARE_USES_A_MILLION
from yingping.topics.ideas import Idea, Kind
from yingping.topics.vectors import common_characters, word_vectors

_FEWEST_REVIEWS = 8
# An insult such as 辣鸡 is rare and one-sided too, but its vector is near to a bare verdict's.
_VERDICTS = ("垃圾", "烂片", "难看", "恶心", "差评", "好看", "好评", "精彩")
_COSINE_OF_A_VERDICT = 0.35
# Ratings run from -1 to 1. Many pieces are tried, so chance has to be ruled out widely.
_LEAST_GAP, _LEAST_Z, _LEAST_LEANING = 0.4, 4, 0.5


def rare_pieces(ideas: list[Idea], usual_uses: Floats, vectors: Floats) -> sparse.csr_array:
    """[piece, idea], for rare ideas. A piece is two adjacent characters, or one that is rare."""
    is_rare = usual_uses < RARE_USES_A_MILLION
    is_rare &= (vectors @ word_vectors(_VERDICTS).T).max(1) < _COSINE_OF_A_VERDICT
    groups = defaultdict(list)
    for at in np.flatnonzero(is_rare).tolist():
        kind, name = ideas[at]
        # A listed idea has an English name.
        if kind >= Kind.SUBJECT and not name.isascii():
            for piece in {*name, *map("".join, pairwise(name))} - common_characters():
                groups[piece].append(at)
    members, sizes = np.fromiter(chain(*groups.values()), int), list(map(len, groups.values()))
    cells = np.ones(len(members), bool), members, bounds_of(sizes)
    return sparse.csr_array(cells, (len(groups), len(ideas)))


def are_events(users: sparse.csr_array, ratings: Floats) -> Flags:
    """Flag the pieces whose `users`, [piece, review], give far higher `ratings` than the rest."""
    counts = users.sum(1).clip(min=1)
    least_gap = np.maximum(_LEAST_GAP, _LEAST_Z * ratings.std() / np.sqrt(counts))
    is_apart = users @ ratings / counts > np.maximum(ratings.mean() + least_gap, _LEAST_LEANING)
    return np.asarray(is_apart & (counts >= _FEWEST_REVIEWS))
