"""Scores of predicted probabilities against labels. Positive is the class of interest."""

from typing import Any

import numpy as np

from yingping.columns import Floats, Integers

CALIBRATION_BINS = 10


def score(labels: Integers, p_positive: Floats) -> dict[str, Any]:
    """Every labelled review counts, at a threshold of 0.5. AUC is None with one class only."""
    (tn, fp), (fn, tp) = confusion(labels, p_positive)
    f1 = _ratio(2 * tp, 2 * tp + fp + fn)
    recall, specificity = _ratio(tp, tp + fn), _ratio(tn, tn + fp)
    gaps = (
        each["n"] * abs(each["predicted"] - each["observed"])
        for each in calibration_bins(labels, p_positive)
    )
    return {
        "n": len(labels),
        "accuracy": _ratio(tp + tn, len(labels)),
        "precision": _ratio(tp, tp + fp),
        "recall": recall,
        "f1": f1,
        "macro_f1": (f1 + _ratio(2 * tn, 2 * tn + fp + fn)) / 2,
        "auc": _auc(labels, p_positive),
        "ece": _ratio(sum(gaps), len(labels)),
        "specificity": specificity,
        "balanced_accuracy": (recall + specificity) / 2,
    }


def confusion(labels: Integers, p_positive: Floats) -> list[list[int]]:
    """Rows are the true class and columns the predicted one, negative first."""
    cells = np.bincount(2 * labels.astype(int) + (p_positive >= 0.5), minlength=4)
    result: list[list[int]] = cells.reshape(2, 2).tolist()
    return result


def calibration_bins(labels: Integers, p_positive: Floats) -> list[dict[str, float]]:
    bins = np.minimum((p_positive * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return [
        {
            "n": int(np.sum(bins == each)),
            "predicted": float(p_positive[bins == each].mean()),
            "observed": float(labels[bins == each].mean()),
        }
        for each in np.unique(bins)
    ]


def intervals(
    labels: Integers, runs: list[Floats], groups: Integers, draws: int = 300
) -> dict[str, tuple[float, float]]:
    """95% intervals of the mean over runs, from resampling whole groups, such as films."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    chance = np.random.default_rng(0)
    samples: dict[str, list[float]] = {"accuracy": [], "macro_f1": [], "auc": []}
    for _ in range(draws):
        rows = np.concatenate([members[i] for i in chance.integers(0, len(members), len(members))])
        scores = [score(labels[rows], run[rows]) for run in runs]
        if scores[0]["auc"] is not None:
            for name, values in samples.items():
                values.append(float(np.mean([each[name] for each in scores])))
    return {
        name: (float(np.quantile(values, 0.025)), float(np.quantile(values, 0.975)))
        for name, values in samples.items()
    }


def _auc(labels: Integers, p_positive: Floats) -> float | None:
    negatives, positives = np.sort(p_positive[labels == 0]), p_positive[labels == 1]
    if not len(negatives) or not len(positives):
        return None
    # Ties count as half.
    beaten = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / (2 * len(negatives) * len(positives)))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
