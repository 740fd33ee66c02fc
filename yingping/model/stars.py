"""Five calibrated chances that agree with `p_positive`.

A rating is three choices: three stars or not; praise or blame; and the outer or the inner rating.
"""

import numpy as np

from yingping.core.arrays import Floats
from yingping.model.logistic import calibrated, fit_logistic

# A row for each choice. Its columns weigh the network's log odds, the verdict's, and a constant.
UNCALIBRATED = np.array([[1.0, 0.0, 0.0]] * 3)
# For a model that may have learned from labels alone, whose star scores then mean nothing.
WITHOUT_STARS = np.array([[0.0, -0.5, -0.5], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]])
_PULL = 5.0


def star_chances(scores: Floats, p_positive: Floats, calibration: Floats) -> Floats:
    """[text, 5], from the network's [text, 5] scores."""
    three, one, five = map(calibrated, _evidence(scores, p_positive), calibration)
    blame, praise = (1 - three) * (1 - p_positive), (1 - three) * p_positive
    return np.column_stack(
        [blame * one, blame * (1 - one), three, praise * (1 - five), praise * five]
    )


def calibrate_stars(scores: Floats, p_positive: Floats, stars: Floats, prior: Floats) -> Floats:
    """Praise and blame weigh the same, as for `p_positive`. Three stars keeps its share."""
    is_blame, is_praise = stars < 3, stars > 3
    weights = np.ones(len(stars))
    for side in (is_blame, is_praise):
        weights[side] = np.sum(is_blame | is_praise) / 2 / max(side.sum(), 1)
    choices = [(~np.isnan(stars), stars == 3), (is_blame, stars < 2), (is_praise, stars > 4)]
    fitted = prior.copy()
    for choice, evidence in enumerate(_evidence(scores, p_positive)):
        rows, outcome = choices[choice]
        # With one outcome only, the fit would say that the other never occurs.
        if 0 < outcome[rows].sum() < rows.sum():
            fitted[choice], _ = fit_logistic(
                evidence[rows], outcome[rows].astype(int), weights[rows], prior[choice], _PULL
            )
    return fitted


def _evidence(scores: Floats, p_positive: Floats) -> list[Floats]:
    chances = p_positive.clip(1e-4, 1 - 1e-4)
    odds = np.log(chances / (1 - chances))
    three = scores[:, 2] - np.logaddexp.reduce(scores[:, [0, 1, 3, 4]], axis=1)
    return [
        np.column_stack([three, np.abs(odds)]),
        np.column_stack([scores[:, 0] - scores[:, 1], odds]),
        np.column_stack([scores[:, 4] - scores[:, 3], odds]),
    ]
