"""The classifiers that are compared, and the table of their scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from yingping.core.arrays import Floats, Integers
from yingping.core.catalogue import CLASSIFIERS
from yingping.evaluation import metrics

_MIN_FILMS = 6
_PERCENTAGES = {
    "accuracy": "Accuracy",
    "recall": "Recall",
    "f1": "F-measure",
    "macro_f1": "Macro F1",
    "auc": "AUC",
    "training_accuracy": "Training accuracy",
}


def resampling_groups(films: Sequence[str | None]) -> tuple[Integers, str]:
    """A group for each review, and what the groups are. A few films cannot be resampled."""
    if len(set(films) - {None}) < _MIN_FILMS:
        return np.arange(len(films)), "reviews"
    names = [film or f"review {row}" for row, film in enumerate(films)]
    return np.unique(names, return_inverse=True)[1], "films"


def summarise(
    labels: Integers, groups: Integers, runs: list[Floats], costs: Sequence[Mapping[str, float]]
) -> dict[str, Any]:
    """Means over one classifier's runs, one for each seed."""
    scores = [
        metrics.score(labels, run) | dict(cost) for run, cost in zip(runs, costs, strict=True)
    ]
    means = {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
    return means | {
        "n": len(labels),
        "accuracy_by_seed": [each["accuracy"] for each in scores],
        "intervals": metrics.intervals(labels, runs, groups),
    }


def as_rows(results: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """A header, then a row for each classifier."""
    rows = [["Classifier", *_PERCENTAGES.values(), "Training, s", "Reviews/s"]]
    for name, result in results.items():
        cells = [CLASSIFIERS[name].title]
        for metric in _PERCENTAGES:
            interval = result["intervals"].get(metric)
            spread = f" ({interval[0] * 100:.1f}–{interval[1] * 100:.1f})" if interval else ""
            cells.append(f"{result[metric] * 100:.1f}{spread}")
        costs = (result["training_seconds"], result["reviews_per_second"])
        rows.append([*cells, *(f"{cost:,.0f}" for cost in costs)])
    return rows
