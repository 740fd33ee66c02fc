"""The clauses of a film's reviews, and the side that each takes on what it mentions."""

from functools import cache

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, Integers, bounds_of, ranges
from yingping.core.sides import BLAME, NO_SIDE, PRAISE
from yingping.opinions.comparisons import AWARDED, is_conceded, is_spared, is_yardstick
from yingping.opinions.stars import is_credible
from yingping.summary.scored import Scored
from yingping.summary.tables import Mentions
from yingping.text.lexicon import synonyms
from yingping.topics.networks import mention_weights
from yingping.topics.vectors import word_vectors

# The sides that a mention may take, in the order of the weights' columns.
MENTION_SIDES = np.array([BLAME, NO_SIDE, PRAISE])
# A topic is another work if this share of its mentions stand in title marks or are yardsticks.
_AS_ANOTHER_WORK = 0.3
# Praise below this confidence is mostly description in a kind review, or sarcasm.
_SURE_PRAISE = 0.55
# The many vector features are scaled down, so that the regression penalises them more.
_SCALE_OF_VECTORS = 0.35


class Passages:
    def __init__(self, reviews: Scored, rows: Integers) -> None:
        """`rows` must be sorted."""
        self.reviews, self.rows = reviews, rows
        self.words, self.clauses = reviews.words(rows), reviews.clauses(rows)
        self.opinions = reviews.opinions(rows)
        self.review = self.clauses.per_item(rows)
        self._places = (self.review << 32) + self.clauses.start

    def holding(self, rows: Integers, offsets: Integers) -> Integers:
        """Find the clause at each offset. Leading punctuation goes with the first clause."""
        found = np.searchsorted(self._places, (rows << 32) + offsets, "right") - 1
        return np.maximum(found, np.searchsorted(self.review, rows)).clip(max=len(self.review) - 1)

    def around(self, rows: Integers, starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
        first, last = self.holding(rows, starts), self.holding(rows, ends - 1)
        return np.minimum(self.clauses.start[first], starts), np.maximum(
            self.clauses.end[last], ends
        )

    def mentions(
        self, topics: Integers, rows: Integers, starts: Integers, ends: Integers
    ) -> Mentions:
        """Give the term at each span a side."""
        asides = self.asides(rows, starts, ends)
        chances = np.exp(self.features(rows, starts, ends, asides) @ mention_weights())
        sides, sureness = MENTION_SIDES[chances.argmax(1)], chances.max(1) / chances.sum(1)
        sides[(sides == PRAISE) & (sureness < _SURE_PRAISE)] = NO_SIDE
        sides[~_is_meant(topics, sides, asides, self._opinions_on(rows, starts, ends))] = NO_SIDE
        sides[~self.is_credible(rows, sides == PRAISE, sureness)] = NO_SIDE
        # In a bad review, 除了特效一无是处 is blame of everything else.
        doubtful = np.flatnonzero((sides == BLAME) & (self.reviews.ratings(rows)[:, 0] <= 0))
        spans = self.reviews.text[rows[doubtful]], starts[doubtful], ends[doubtful]
        sides[doubtful[np.fromiter(map(is_conceded, *spans), bool)]] = NO_SIDE
        return Mentions(
            topics, rows, sides, sureness, starts, ends, *self.around(rows, starts, ends)
        )

    def is_credible(self, rows: Integers, is_praise: Flags, confidence: Floats) -> Flags:
        """Say whether each praise or blame stands, given the stars of its review."""
        stars = self.reviews.stars[rows]
        # One star under words that read as praise throughout is irony, however sure they are.
        is_irony = is_praise & (stars < 1.5) & (self.reviews.p_positive[rows] > 0.5)
        return is_credible(is_praise, confidence, stars) & ~is_irony

    def features(self, rows: Integers, starts: Integers, ends: Integers, asides: Flags) -> Floats:
        """[mention, feature]: the sides of its clause, neighbours and review, and its words."""
        own, reviews = self.holding(rows, starts), self.reviews
        size = self.clauses.end[own] - self.clauses.start[own] - (ends - starts)
        # A clause that is little more than the term, as in 至于特效，, is judged by the next.
        is_bare = (size <= 4)[:, None]
        after = self._leaning(own + 1, rows)
        spans = list(zip(reviews.text[rows], starts.tolist(), ends.tolist(), strict=True))
        by_stars, by_words = reviews.ratings(rows).T
        return np.column_stack(
            [
                np.ones(len(rows)),
                np.log(self.clauses.p_sides[own] + 0.02),
                self._leaning(own - 1, rows),
                after,
                after * is_bare,
                self._opinions_on(rows, starts, ends),
                [text[a:b] in _craft_terms() for text, a, b in spans],
                [bool(AWARDED.search(text, max(a - 8, 0), a)) for text, a, _ in spans],
                by_words,
                by_stars,
                np.log1p(self.clauses.lengths[np.searchsorted(self.rows, rows)]),
                asides,
                self._span_vectors(rows, starts, ends),
                self._span_vectors(rows, *self.around(rows, starts, ends)),
            ]
        )

    def asides(self, rows: Integers, starts: Integers, ends: Integers) -> Flags:
        """[mention, (whether it is in title marks, is a yardstick, is spared the blame)]"""
        spans = zip(self.reviews.text[rows], starts.tolist(), ends.tolist(), strict=True)
        flags = [
            (t[a - 1 : a] == "《", is_yardstick(t, a, b), is_spared(t, a, b)) for t, a, b in spans
        ]
        return np.array(flags, bool).reshape(-1, 3)

    def _span_vectors(self, rows: Integers, starts: Integers, ends: Integers) -> Floats:
        """[span, dimension]: the sum of its word vectors, over the square root of their number."""
        words, reviews = self.words, self.words.per_item(self.rows << 32)
        first = np.searchsorted(reviews + words.end, (rows << 32) + starts, "right")
        sizes = np.searchsorted(reviews + words.start, (rows << 32) + ends) - first
        used, columns = np.unique(words.word.codes[ranges(first, sizes)], return_inverse=True)
        scales = np.repeat(_SCALE_OF_VECTORS / np.sqrt(sizes.clip(min=1)), sizes).astype(np.float32)
        bags = sparse.csr_array((scales, columns, bounds_of(sizes)), (len(rows), len(used)))
        return np.asarray(bags @ word_vectors(words.word.distinct[at] for at in used.tolist()))

    def _opinions_on(self, rows: Integers, starts: Integers, ends: Integers) -> Floats:
        """[mention, (blame, praise)]: the confidence of an opinion whose target holds the term."""
        found = self.opinions.where(self.opinions.spans[:, 1] > self.opinions.spans[:, 0])
        result = np.zeros((len(rows), 2))
        if len(found.spans):
            first, last = found.per_item(self.rows << 32) + found.spans[:, :2].T
            order = np.argsort(first, kind="stable")
            own = order[np.searchsorted(first[order], (rows << 32) + ends) - 1]
            holds = (first[own] < (rows << 32) + ends) & (last[own] > (rows << 32) + starts)
            result[holds, found.is_praise[own[holds]].astype(int)] = found.confidence[own[holds]]
        return result

    def _leaning(self, clauses: Integers, rows: Integers) -> Floats:
        """[mention, (blame, praise)], and zero where the clause is another review's."""
        known = clauses.clip(0, len(self.review) - 1)
        is_own = (known == clauses) & (self.review[known] == rows)
        chances: Floats = self.clauses.p_sides[known][:, [BLAME, PRAISE]]
        return np.where(is_own[:, None], chances, 0)


def _is_meant(topics: Integers, sides: Integers, asides: Flags, opinions: Floats) -> Flags:
    """Flag the mentions that their clause really judges, and does not just compare or pity."""
    is_title, measures, spared = asides.T
    as_work = np.bincount(topics, is_title | measures)[topics]
    is_work = as_work >= np.maximum(_AS_ANOTHER_WORK * np.bincount(topics)[topics], 3)
    is_aside = measures | is_work | spared & (sides == BLAME)
    judged = opinions[np.arange(len(sides)), 1 * (sides == PRAISE)]
    return np.asarray(~is_aside | (judged > 0))


@cache
def _craft_terms() -> frozenset[str]:
    """List the craft terms, such as acting and pace, whose mentions nearly always take a side."""
    return frozenset(term for each in synonyms() if each.section == "craft" for term in each.terms)
