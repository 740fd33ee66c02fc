"""Which of a side's many wordings become its points."""

import re

import numpy as np

from yingping.core.arrays import Flags, Floats
from yingping.text.normalise import fold
from yingping.topics.claims import COUNTED_ABOVE, Claims
from yingping.topics.networks import predict
from yingping.topics.side import log_share
from yingping.topics.vectors import unit
from yingping.topics.wordings import Wordings

_MOST_ON_A_SIDE = 8
_FEWEST_REVIEWS, _LEAST_SHARE = 3, 0.005
_LEAST_WORTH, _POWER_OF_MERIT, _WORTH_OF_STAYING = 0.02, 0.7, 2
# Only about half of those counted under a long wording say all that it says.
_LONGEST_PLAIN, _WORTH_OF_A_CHARACTER_MORE = 12, 0.8
# Most reports are read in simplified characters.
_WORTH_IF_TRADITIONAL = 0.3
_MOST_LIKENESS, _MOST_COUNTED_BEFORE, _MOST_HELD_BY_ANOTHER = 0.5, 0.4, 0.55
_MOST_COUNTED_IF_LARGE, _LEAST_SIZE, _GREATEST_SIZE = 0.25, 0.5, 1.5


class Choice:
    """A greedy choice of points, each taken for what it adds to those already chosen."""

    def __init__(self, wordings: Wordings, claims: Claims) -> None:
        """`claims` has a row for each wording, then for the user's points and earlier points."""
        side, own = claims.side, claims.side.statements
        self.chances = chances = claims.chances(own.sample)
        self._merit, self._new = wordings.merit**_POWER_OF_MERIT, len(wordings.text)
        excess = np.array([max(len(text) - _LONGEST_PLAIN, 0) for text in wordings.text])
        is_traditional = np.array([fold(own) != own for own in map(_chinese_in, wordings.text)])
        self._readability = (
            _WORTH_OF_A_CHARACTER_MORE**excess * _WORTH_IF_TRADITIONAL**is_traditional
        )
        is_made = chances > COUNTED_ABOVE
        self._is_made, self.reviews = is_made[:, is_made.any(0)], is_made.sum(1)
        self._is_common = self.reviews >= max(_FEWEST_REVIEWS, _LEAST_SHARE * own.sampled_reviews)
        # This is each claim's expected F1. It is low where many reviews are in doubt.
        self._f1 = 2 * (chances * is_made).sum(1) / (self.reviews + chances.sum(1) + 0.5)
        self._keywords = claims.ideas * side.keyness[claims.asked]
        words = (self._keywords + 0.025 * claims.ideas) @ own.vectors[claims.asked]
        # Cosines of word vectors and gists are high even for unlike claims, hence the powers.
        views = (unit(chances * chances), 1), (unit(words), 3), (unit(claims.gists), 2)
        self._likenesses = np.dstack([(each @ each.T) ** power for each, power in views])
        """[claim, claim, (by the clauses that make them, by keywords, by gists)], up to 1."""
        self._likeness = self._likenesses[..., :2].max(2)
        rest = np.column_stack([self._f1, 2 * claims.gists])[: self._new]
        self._alone = np.hstack([_features_alone(wordings, claims, chances), rest])

    def chosen(self, kept: list[int], own: list[int]) -> list[int]:
        """Return the user's `own` claims, the corrected ones in `kept`, and up to eight more."""
        chosen, at_first = list(kept), self.worth([])
        for _ in range(_MOST_ON_A_SIDE):
            # 剧本单薄 has a keyword of 故事老套, but must not be left out if as many others say it.
            sizes = self._sizes_if_large(chosen)
            added = self.worth(chosen) if chosen else at_first
            worth = np.maximum(added, at_first * sizes[: self._new])
            is_open = self.is_open(chosen) | (sizes > 0)
            # The user's sentence displaces a point only by counting its reviews, not by its words.
            is_open &= self._counted(chosen + own) < _MOST_COUNTED_BEFORE
            # A point of the last summary takes the place of the new wordings that are like it.
            inherited = (self._likeness[self._new :, : self._new] ** 2 * worth).max(1, initial=0)
            gains = is_open * np.append(worth, _WORTH_OF_STAYING * inherited)
            if not gains.any():
                break
            # A wider wording of a chosen point takes its place.
            is_held = self._counted([best := int(gains.argmax())]) >= _MOST_HELD_BY_ANOTHER
            chosen = [*(at for at in chosen if at in kept or not is_held[at]), best]
        return own + chosen

    def is_open(self, chosen: list[int]) -> Flags:
        """Flag the claims that enough reviews make and that are unlike those already chosen."""
        is_new = self._likeness[chosen].max(0, initial=0) < _MOST_LIKENESS
        return np.asarray(self._is_common & is_new)

    def worth(self, chosen: list[int]) -> Floats:
        """Score how much each wording would add to the chosen claims."""
        worth = predict("worths", self.features(chosen)) * self._merit
        # Of two wordings of one point, the plainer gets the more accurate count.
        plainness = self._f1[: self._new] ** 2 * self._readability
        return np.asarray(worth * (worth >= _LEAST_WORTH) * plainness)

    def features(self, chosen: list[int]) -> Floats:
        """Build the input of the network that says whether a wording adds a main point."""
        unused = self._keywords * ~self._keywords[chosen].any(0)
        overlaps = self._likenesses[chosen].max(0, initial=0), self._counted(chosen)
        # The step is capped, since corrected points can raise it beyond any seen in training.
        step = np.full(len(unused), min(len(chosen), _MOST_ON_A_SIDE) / 4)
        gains = unused.max(1, initial=0), unused.sum(1), step
        of_the_step = np.column_stack([2 * np.column_stack(overlaps), *gains])
        return np.hstack([self._alone, of_the_step[: self._new]])

    def _sizes_if_large(self, chosen: list[int]) -> Floats:
        """Give each claim's uncounted reviews against the largest chosen point's, or 0 if few."""
        counted = self._counted(chosen)
        sizes = self.reviews * (1 - counted) / self.reviews[chosen].max(initial=1)
        is_apart = self._likenesses[chosen, :, 0].max(0, initial=0) < _MOST_LIKENESS
        is_large = (counted < _MOST_COUNTED_IF_LARGE) & (sizes > _LEAST_SIZE) & self._is_common
        return np.asarray(sizes.clip(max=_GREATEST_SIZE) * (is_large & is_apart & bool(chosen)))

    def _counted(self, chosen: list[int]) -> Floats:
        """Give the share of each claim's clauses that the chosen claims already count."""
        counted = self._is_made[:, self._is_made[chosen].any(0)].sum(1)
        return np.asarray(counted / self.reviews.clip(min=1))


def _chinese_in(text: str) -> str:
    return re.sub("[^一-鿿]", "", text)


def _features_alone(wordings: Wordings, claims: Claims, chances: Floats) -> Floats:
    """Build the features of each wording that do not depend on which others are chosen."""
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
