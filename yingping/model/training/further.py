"""Train a model further on a corpus that holds what it learned from.

Its polarity MHMM and n-grams have seen these labels, and the network would learn to trust them
too far. So they are fitted anew, and only the weights are carried on.
"""

from collections.abc import Sequence

import numpy as np

from yingping.core.arrays import bounds_of
from yingping.core.progress import Progress
from yingping.core.settings import FeatureSettings
from yingping.corpus.partition import Partition
from yingping.hmm.features import featurise_out_of_fold
from yingping.hmm.folds import NO_FOLD, fit_without_each_fold, folds_of
from yingping.hmm.observations import Observations
from yingping.model.inputs import Inputs, build_inputs
from yingping.model.model import Model
from yingping.model.network import STARS
from yingping.model.teacher.choosing import tuning_rows
from yingping.model.training.examples import Corpus
from yingping.model.training.soft_labels import ClauseLabels, SoftLabels
from yingping.parser.parses import Parses
from yingping.text.clauses import Clauses

_MOST_OF_IT = 0.9
_REVIEWS_REHEARSED = 80_000
# A network that has learned from doubtful sources gains by ending on the others.
_DOUBTFUL_WEIGHT = 0.1


def holds_its_reviews(model: Model, partition: Partition) -> bool:
    held = np.isin(model.trained_keys, partition.keys[partition.train])
    return bool(held.sum() > _MOST_OF_IT * len(held))


def start_anew(
    model: Model,
    texts: Sequence[str],
    partition: Partition,
    settings: FeatureSettings,
    progress: Progress,
) -> Corpus:
    """Leaves `model` with no n-grams and no calibration, as before its first training."""
    model.ngrams, model.calibration = None, np.zeros(0)
    if model.hmm:
        normalised, inputs = _read_out_of_fold(model, texts, partition, settings, progress)
    else:
        normalised, inputs = model.read_inputs(texts, progress)
    corpus = Corpus(inputs, texts, normalised, partition, doubtful_weight=_DOUBTFUL_WEIGHT)
    if model.network.architecture.sides:
        corpus.soft = _own_clause_labels(model, corpus)
    return corpus


def _read_out_of_fold(
    model: Model,
    texts: Sequence[str],
    partition: Partition,
    settings: FeatureSettings,
    progress: Progress,
) -> tuple[list[str], Inputs]:
    hmm = model.hmm
    assert hmm
    normalised, batches = [], []
    for rows, batch, words in model.read_batches(texts, progress):
        assert isinstance(words, Parses)
        normalised += batch
        batches.append((rows, words, model.reader.pairs(words)))
    observations = Observations.join(Observations.of(pairs, hmm.relations) for *_, pairs in batches)
    folds, states = folds_of(partition, settings), len(hmm.relations)
    fits = dict(fit_without_each_fold(observations, partition, folds, states, settings, progress))
    model.polarity = fits[NO_FOLD]
    return normalised, Inputs.join(
        build_inputs(
            words,
            Clauses.of(texts[rows]),
            featurise_out_of_fold(pairs, folds[rows], hmm, fits),
            model.lexicon,
            model.network.design,
        )
        for rows, words, pairs in batches
    )


def _own_clause_labels(model: Model, corpus: Corpus) -> SoftLabels:
    """Stars say nothing of clauses, so without these it would forget what a teacher taught it."""
    rows = tuning_rows(corpus.texts, corpus.partition, _REVIEWS_REHEARSED)
    clauses = Clauses.of([corpus.originals[row] for row in rows.tolist()])
    sides = model.network.outputs(corpus.inputs.take(rows), clauses.bounds).sides
    counts = np.zeros(len(corpus.texts), int)
    counts[rows] = clauses.lengths
    labels = ClauseLabels(bounds_of(counts), np.nan_to_num(sides))
    return SoftLabels.of_scores(np.full((len(counts), STARS), np.nan, np.float32), labels)
