"""The classifiers that are no network, each calibrated as a network is."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np

from yingping.core.arrays import Floats
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.corpus.partition import Partition
from yingping.model.inputs import Lexicon
from yingping.model.logistic import calibrate, calibrated
from yingping.model.ngrams import fit_ngrams
from yingping.parser.reader import Reader
from yingping.text.normalise import normalise
from yingping.text.words import Words

# From raw texts to `p_positive`.
Predictor = Callable[[Sequence[str]], Floats]


def ngram_baseline(normalised: Sequence[str], partition: Partition) -> Predictor:
    train, validation = (
        list(compress(normalised, rows)) for rows in (partition.train, partition.validation)
    )
    ngrams = fit_ngrams(
        train, partition.labels[partition.train], partition.weights[partition.train]
    )
    calibration, _ = calibrate(
        ngrams.log_odds(validation)[:, None], partition.labels[partition.validation]
    )
    return lambda texts: calibrated(
        ngrams.log_odds([normalise(text).text for text in texts])[:, None], calibration
    )


def svm_baseline(
    shards: Iterable[Words], partition: Partition, reader: Reader, known: list[str], vectors: Floats
) -> Predictor:
    """The paper's first baseline: the mean of a review's word vectors, into an SVM."""
    from sklearn.svm import LinearSVC

    lexicon = Lexicon(known, "")
    means = np.concatenate([_mean_vectors(words, lexicon, vectors) for words in shards])
    rated = partition.train & (partition.labels != NO_LABEL)
    weights = balanced_weights(partition.labels[rated], partition.weights[rated])
    margins = (
        LinearSVC(dual=False).fit(means[rated], partition.labels[rated], weights).decision_function
    )
    votes = margins(means[partition.validation])[:, None]
    calibration, _ = calibrate(votes, partition.labels[partition.validation])
    return lambda texts: calibrated(
        margins(_mean_vectors(reader.cut(texts), lexicon, vectors))[:, None], calibration
    )


def _mean_vectors(words: Words, lexicon: Lexicon, vectors: Floats) -> Floats:
    rows = words.word.map(lambda word: lexicon.words.get(word, 0), np.int32)
    known = words.where(rows > 0)
    sums = np.zeros((len(words), vectors.shape[1]), np.float32)
    filled = known.lengths > 0
    sums[filled] = np.add.reduceat(vectors[rows[rows > 0] - 1], known.bounds[:-1][filled])
    return sums / np.maximum(known.lengths, 1)[:, None]
