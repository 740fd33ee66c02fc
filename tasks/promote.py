"""Register a trained model, and put it in use if it is no worse than the one in use."""

from pathlib import Path

import numpy as np

from storage.models import BUNDLED, ModelRegistry
from tasks.sides import Sides, texts_of
from yingping import load
from yingping.evaluation import metrics

MIN_FAIR_PER_CLASS = 5
_MOST_COMPARED = 5000


def promote(registry: ModelRegistry, train: Path, clean: Path, split: Path) -> str:
    """The model's id. Each model is judged once, so a later run never undoes a user's choice."""
    name = registry.add(train / "model")
    index = registry.index()
    if name not in index.models:
        is_promoted, reason = _decide(registry, name, index.current, clean, Sides.read(split))
        verdict = "Put in use" if is_promoted else "Not put in use"
        registry.record_decision(name, f"{verdict}: {reason}", is_promoted)
    return name


def _decide(
    registry: ModelRegistry, name: str, current: str, clean: Path, sides: Sides
) -> tuple[bool, str]:
    if current != BUNDLED and not registry.is_whole(current):
        current = BUNDLED
    rival = "the bundled model" if current == BUNDLED else f"model {current}"
    models = [load(registry.folder(each)) for each in (name, current)]
    fair = sides.validation.copy()
    for model in models:
        fair &= ~np.isin(sides.keys, model.trained_keys)
    rows = np.flatnonzero(fair)
    fair[rows[np.argsort(sides.keys[rows])][_MOST_COMPARED:]] = False
    labels = sides.labels[fair]
    negative, positive = np.bincount(labels, minlength=2)
    if min(negative, positive) < MIN_FAIR_PER_CLASS:
        return False, (
            f"only {negative} negative and {positive} positive validation reviews are new to both "
            f"it and {rival}, and a comparison needs {MIN_FAIR_PER_CLASS} of each."
        )
    texts = texts_of(clean, fair)
    new, old = (metrics.score(labels, m.p_positive(texts))["balanced_accuracy"] for m in models)
    return new >= old, (
        f"its balanced accuracy is {new:.3f}, against {old:.3f} for {rival}, "
        f"on {len(labels):,} validation reviews that neither trained on."
    )
