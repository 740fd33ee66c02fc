"""The paper's first baseline: the mean of a review's word vectors, into an SVM."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import LinearSVC

from yingping.classifiers.inputs import Lexicon
from yingping.columns import Floats, Integers
from yingping.corpus.labels import balanced_weights
from yingping.text.words import Words


def mean_vectors(words: Words, lexicon: Lexicon, vectors: Floats) -> Floats:
    rows = words.word.map(lambda word: lexicon.words.get(word, 0), np.int32)
    known = words.where(rows > 0)
    sums = np.zeros((len(words), vectors.shape[1]), np.float32)
    filled = known.lengths > 0
    sums[filled] = np.add.reduceat(vectors[rows[rows > 0] - 1], known.bounds[:-1][filled])
    return sums / np.maximum(known.lengths, 1)[:, None]


@dataclass(frozen=True)
class Svm:
    machine: LinearSVC

    @classmethod
    def fit(cls, means: Floats, labels: Integers, weights: Floats) -> "Svm":
        return cls(LinearSVC(dual=False).fit(means, labels, balanced_weights(labels, weights)))

    def margins(self, means: Floats) -> Floats:
        result: Floats = self.machine.decision_function(means)
        return result
