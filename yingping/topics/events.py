"""Words that tell of an event, such as a scandal, which the bundled word vectors seldom know.

Such words are rare in other films' reviews and share a piece, as 偷税 and 逃税 do. Those who use
them rate the film far from how others do, so to bring the event up is to take that side.
"""

from collections import defaultdict
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, bounds_of
from yingping.topics.ideas import Kind
from yingping.topics.statements import Statements
from yingping.topics.vectors import common_characters, word_vectors

_RARE_USES_A_MILLION, _FEWEST_REVIEWS = 10, 8
# An insult such as 辣鸡 is rare and one-sided too, but its vector is near to a bare verdict's.
_VERDICTS = ("垃圾", "烂片", "难看", "恶心", "差评", "好看", "好评", "精彩")
_COSINE_OF_A_VERDICT = 0.35
# Ratings run from -1 to 1. Many pieces are tried, so chance has to be ruled out widely.
_LEAST_GAP, _LEAST_Z, _LEAST_LEANING = 0.4, 4, 0.5


def find_events(own: Statements, ratings: Floats) -> Flags:
    """Give each event's ideas as [event, idea]. Positive `ratings` agree with the side."""
    groups = _rare_ideas_by_piece(own)
    ideas, sizes = np.fromiter(chain(*groups.values()), int), list(map(len, groups.values()))
    cells = np.ones(len(ideas), bool), ideas, bounds_of(sizes)
    pieces = sparse.csr_array(cells, (len(groups), len(own.ideas)))
    uses = np.ones(len(own.idea), bool), (own.idea, own.review[own.clause])
    users = pieces @ sparse.csr_array(uses, (len(own.ideas), len(ratings)))
    counts = users.sum(1).clip(min=1)
    least_gap = np.maximum(_LEAST_GAP, _LEAST_Z * ratings.std() / np.sqrt(counts))
    is_event = users @ ratings / counts > np.maximum(ratings.mean() + least_gap, _LEAST_LEANING)
    return np.asarray(pieces[is_event & (counts >= _FEWEST_REVIEWS)].toarray())


def _rare_ideas_by_piece(own: Statements) -> dict[str, list[int]]:
    """Group the rare ideas by each pair of adjacent characters, and by each rare character."""
    is_rare = (own.usual_uses < _RARE_USES_A_MILLION) & (own.kinds >= Kind.SUBJECT)
    is_rare &= (own.vectors @ word_vectors(_VERDICTS).T).max(1) < _COSINE_OF_A_VERDICT
    groups = defaultdict(list)
    for at in np.flatnonzero(is_rare).tolist():
        # A listed idea has an English name.
        if not (name := own.ideas[at].name).isascii():
            for piece in {*name, *map("".join, pairwise(name))} - common_characters():
                groups[piece].append(at)
    return groups
