"""Polarity features see labels, so a training review's come from a fit that left it out."""

from collections.abc import Iterator

import numpy as np

from yingping.core.arrays import Integers
from yingping.core.progress import Progress
from yingping.core.settings import FeatureSettings
from yingping.corpus.partition import Partition
from yingping.corpus.split import assign_folds
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import PolarityHmm, fit_polarity

# Validation and test reviews are in no fold. They get the fit on all training reviews.
NO_FOLD = -1


def folds_of(partition: Partition, settings: FeatureSettings) -> Integers:
    train, folds = partition.train, np.full(len(partition.train), NO_FOLD, np.int8)
    folds[train] = assign_folds(
        partition.films[train].tolist(),
        partition.keys[train],
        partition.labels[train],
        settings.folds,
    )
    return folds


def fit_without_each_fold(
    observations: Observations,
    partition: Partition,
    folds: Integers,
    states: int,
    settings: FeatureSettings,
    progress: Progress,
) -> Iterator[tuple[int, PolarityHmm]]:
    for done, fold in enumerate([*range(settings.folds), NO_FOLD]):
        progress("polarity fits", done, settings.folds + 1)
        rows = partition.train & (folds != fold)
        labels, weights = partition.labels[rows], partition.weights[rows]
        yield (
            fold,
            fit_polarity(observations.take(rows), labels, weights, states, settings.iterations),
        )
