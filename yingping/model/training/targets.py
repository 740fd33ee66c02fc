"""What the network should say of each example, and how much each one counts."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yingping.core.arrays import Floats, Integers
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.model.heads import STARS, praise_odds
from yingping.model.training.examples import Examples

_STAR_LOSS = 0.5
# The share of a doubtful source's ratings that is taken to be drawn at random.
_DOUBT = 0.15
# A review's own stars count for this much beside a soft label, which is less noisy.
_STARS_BESIDE_SOFT = 0.5
_FEWEST_TURNS, _MOST_TURNS = 3, 6


class Targets(NamedTuple):
    verdicts: Tensor
    """[review, (blame, praise)]: the weight on each."""
    ratings: Tensor
    """[review, STARS]: the weight on each."""
    leans: Tensor
    """[review, STARS]: added to the network's scores."""
    doubt: Tensor
    """[review, 1]"""
    soft_verdicts: Tensor
    """Soft labels judge the text alone, so they get no lean and no doubt."""
    soft_ratings: Tensor

    def take(self, rows: Integers) -> "Targets":
        return Targets(*(column[rows] for column in self))

    def losses(self, scores: Tensor) -> tuple[Tensor, Tensor]:
        """Cross-entropy of the verdicts and of the ratings, summed over [review, STARS] scores."""
        leaning = scores + self.leans
        return (
            self._doubted(_two_sides(leaning), self.verdicts)
            - (self.soft_verdicts * _two_sides(scores).log_softmax(dim=1)).sum(),
            self._doubted(leaning, self.ratings)
            - (self.soft_ratings * scores.log_softmax(dim=1)).sum(),
        )

    def _doubted(self, scores: Tensor, weights: Tensor) -> Tensor:
        meant = scores.log_softmax(dim=1) + (-self.doubt).log1p()
        return -(weights * meant.logaddexp((self.doubt / scores.shape[1]).log())).sum()


def targets_and_chances(
    train: Examples, is_plain: bool, device: torch.device, epochs: int = _FEWEST_TURNS
) -> tuple[Targets, Floats]:
    """A light example is drawn with a lower chance, not drawn always and counted for little.

    The loss is the same on average, and takes less time. Plain training has verdicts alone.
    """
    has_label, is_soft = train.labels != NO_LABEL, train.soft.is_known
    weights = np.where(
        has_label, balanced_weights(train.labels, train.weights), _middling_weights(train)
    )
    weights = has_label * 1.0 if is_plain else weights / np.average(weights, weights=weights)
    # The least chance is about one in `epochs`. From three epochs on, every review is drawn.
    chances = np.where(is_soft, 1, weights.clip(1 / np.clip(epochs, _FEWEST_TURNS, _MOST_TURNS), 1))
    weights = (weights * np.where(is_soft, _STARS_BESIDE_SOFT, 1) / chances)[:, None]
    # A half star is shared between the ratings on either side.
    nearness = 1 - np.abs(train.stars.clip(1, STARS)[:, None] - np.arange(1, STARS + 1))
    extras = [
        np.nan_to_num(nearness).clip(0) * _STAR_LOSS * weights,
        train.leans[:, None] * np.sign(np.arange(STARS) - STARS // 2) / 2,
        train.is_doubtful[:, None] * _DOUBT,
    ]
    columns = [(train.labels[:, None] == [0, 1]) * weights, *(e * (not is_plain) for e in extras)]
    columns += [train.soft.verdicts, train.soft.ratings * _STAR_LOSS]
    return Targets(*(torch.from_numpy(each).float().to(device) for each in columns)), chances


def _middling_weights(train: Examples) -> Floats:
    """Three stars has a rating to learn and no verdict, so it counts for half."""
    is_rated = (train.labels != NO_LABEL) | (train.stars == 3)
    weights: Floats = (train.stars == 3) * train.weights / train.weights[is_rated].mean() / 2
    return weights


def _two_sides(scores: Tensor) -> Tensor:
    odds = praise_odds(scores)
    return torch.stack([torch.zeros_like(odds), odds], dim=1)
