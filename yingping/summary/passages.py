"""The clauses of a film's reviews, and the side that each takes on what it mentions."""

import numpy as np
from scipy.special import softmax

from yingping import verdicts
from yingping.columns import Floats, Integers
from yingping.summary.fitted import fitted
from yingping.summary.reviews import Reviews
from yingping.summary.topics import BLAME, Mentions


class Passages:
    def __init__(self, reviews: Reviews, rows: Integers) -> None:
        """`rows` are in order."""
        self._reviews, self._rows = reviews, rows
        self.clauses = reviews.clauses(rows)
        self.review = self.clauses.per_item(rows)
        self._places = (self.review << 32) + self.clauses.start

    def holding(self, rows: Integers, offsets: Integers) -> Integers:
        """The clause at each offset. Punctuation before a review's first clause goes with that."""
        found = np.searchsorted(self._places, (rows << 32) + offsets, "right") - 1
        return np.maximum(found, np.searchsorted(self.review, rows)).clip(max=len(self.review) - 1)

    def around(self, rows: Integers, starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
        first, last = self.holding(rows, starts), self.holding(rows, ends - 1)
        return np.minimum(self.clauses.start[first], starts), np.maximum(
            self.clauses.end[last], ends
        )

    def mentions(self, rows: Integers, starts: Integers, ends: Integers) -> Mentions:
        """Of terms at these places, each with the side that its passage takes."""
        odds = self.features(rows, starts, ends) @ np.array(fitted()["sides"])
        chances = softmax(odds, axis=1) if len(rows) else odds
        sides, passage = chances.argmax(axis=1) + BLAME, self.around(rows, starts, ends)
        return Mentions(rows, sides, chances.max(axis=1), starts, ends, *passage)

    def features(self, rows: Integers, starts: Integers, ends: Integers) -> Floats:
        """[mention, feature]: the sides of its clause and of the two beside it, and the review's."""
        own, reviews = self.holding(rows, starts), self._reviews
        size = self.clauses.end[own] - self.clauses.start[own] - (ends - starts)
        # A clause that is little more than the term, as in 至于特效，, is judged by the next.
        is_bare = (size <= 4)[:, None]
        after = self._leaning(own + 1, rows)
        by_words = reviews.p_stars[rows] @ np.linspace(-1, 1, 5)
        stars = (reviews.stars[rows] - 3) / 2
        return np.column_stack(
            [
                np.ones(len(rows)),
                np.log(self.clauses.p_sides[own] + 0.02),
                self._leaning(own - 1, rows),
                after,
                after * is_bare,
                by_words,
                np.where(np.isnan(stars), by_words, stars),
                np.log1p(self.clauses.lengths[np.searchsorted(self._rows, rows)]),
            ]
        )

    def _leaning(self, clauses: Integers, rows: Integers) -> Floats:
        """[mention, (blame, praise)], and zero where the clause is another review's."""
        known = clauses.clip(0, len(self.review) - 1)
        is_own = (known == clauses) & (self.review[known] == rows)
        chances: Floats = self.clauses.p_sides[known][:, [verdicts.BLAME, verdicts.PRAISE]]
        return chances * is_own[:, None]
