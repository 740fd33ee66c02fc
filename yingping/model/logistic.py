"""Logistic regression that starts from, and is drawn towards, given weights."""

from typing import Any

import numpy as np

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.threads import limited_threads
from yingping.corpus.labels import balanced_weights

_CALIBRATION_PULL = 2.0


def fit_logistic(
    rows: Any,
    labels: Integers,
    weights: Floats,
    prior: Floats,
    pull: float,
    never_negative: bool = False,
    given_odds: Floats | float = 0.0,
) -> tuple[Floats, float]:
    """Coefficients, the last being the intercept, and the mean loss. `rows` may be sparse."""
    from scipy.optimize import minimize

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        odds = rows @ coefficients[:-1].astype(rows.dtype) + coefficients[-1] + given_odds
        errors = weights * (sigmoid(odds) - labels)
        offset = coefficients - prior
        gradient = np.append(errors.astype(rows.dtype) @ rows, errors.sum()) + pull * offset
        misfit = weights @ np.logaddexp(0, np.where(labels == 1, -odds, odds))
        return misfit + pull * (offset @ offset) / 2, gradient

    bounds = [(0.0, None)] * (len(prior) - 1) + [(None, None)] if never_negative else None
    options = {"maxiter": 100, "maxcor": 5, "ftol": 1e-5}
    with limited_threads():
        fitted = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return fitted.x, float(fitted.fun / weights.sum())


def calibrate(
    votes: Floats, labels: Integers, prior: Floats | None = None, pull: float = _CALIBRATION_PULL
) -> tuple[Floats, float]:
    """Weigh [review, voter] log odds into one probability that assumes even odds beforehand."""
    if prior is None:
        prior = np.append(np.full(votes.shape[1], 1 / votes.shape[1]), 0)
    return fit_logistic(votes, labels, balanced_weights(labels), prior, pull, never_negative=True)


def calibrated(votes: Floats, calibration: Floats) -> Floats:
    return sigmoid(votes @ calibration[:-1] + calibration[-1])
