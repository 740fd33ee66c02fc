"""Scores of predicted probabilities against labels. Positive is the class of interest."""

from typing import Any

import numpy as np

from yingping.core.arrays import Floats, Integers

CALIBRATION_BINS = 10


def score(labels: Integers, p_positive: Floats) -> dict[str, Any]:
    """Every labelled review counts, at a threshold of 0.5. AUC is None with one class only."""
    # Imported here because it takes a second, which a report on stored figures need not wait.
    from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

    called = (p_positive >= 0.5).astype(int)
    precision, recall, f1, support = precision_recall_fscore_support(
        labels, called, labels=[0, 1], zero_division=0
    )
    gaps = (
        each["n"] * abs(each["predicted"] - each["observed"])
        for each in calibration_bins(labels, p_positive)
    )
    return {
        "n": len(labels),
        "accuracy": float(np.mean(called == labels)),
        "precision": float(precision[1]),
        "recall": float(recall[1]),
        "f1": float(f1[1]),
        "macro_f1": float(f1.mean()),
        "auc": float(roc_auc_score(labels, p_positive)) if support.all() else None,
        "ece": sum(gaps) / len(labels),
        "specificity": float(recall[0]),
        "balanced_accuracy": float(recall.mean()),
    }


def confusion(labels: Integers, p_positive: Floats) -> list[list[int]]:
    """Rows are the true class and columns the predicted one, negative first."""
    called = p_positive >= 0.5
    return [np.bincount(called[labels == label], minlength=2).tolist() for label in (0, 1)]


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
