"""Polarity features see labels, so a training review's come from a fit that left it out."""

from collections.abc import Iterator

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.core.progress import Progress
from yingping.core.settings import FeatureSettings
from yingping.corpus.partition import Partition
from yingping.corpus.split import assign_folds
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import PolarityHmm, fit_polarity

# Reviews that are not learned are in no fold. They get the fit on all that are.
NO_FOLD = -1


def folds_of(partition: Partition, learned: Flags, settings: FeatureSettings) -> Integers:
    folds = np.full(len(learned), NO_FOLD, np.int8)
    films, keys = partition.films[learned].tolist(), partition.keys[learned]
    folds[learned] = assign_folds(films, keys, partition.labels[learned], settings.folds)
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
        rows = (folds != NO_FOLD) & (folds != fold)
        labels, weights = partition.labels[rows], partition.weights[rows]
        yield (
            fold,
            fit_polarity(observations.take(rows), labels, weights, states, settings.iterations),
        )
