"""Which reviews the teacher learns from, and which it then labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.keys import text_keys
from yingping.corpus.labels import NO_LABEL
from yingping.corpus.partition import Partition
from yingping.model.ngrams import fit_ngrams
from yingping.text.clauses import clause_spans

# Of blame, praise and three stars among the reviews that tune the teacher.
_SHARES = (0.43, 0.43, 0.14)
_DOUBTFUL_WEIGHT = 0.4
# A review's cost is its length, and a long one teaches less than several short ones.
_SHORT = 40
# Even an easy review has clauses worth labelling.
_LEAST_DOUBT = 0.06


def tuning_rows(texts: Sequence[str], partition: Partition, count: int) -> Integers:
    """Up to `count` training reviews, drawn by weight, with as much blame as praise."""
    rows = np.flatnonzero(partition.train)
    weights = (
        partition.weights * np.where(partition.is_doubtful, _DOUBTFUL_WEIGHT, 1) / _costs(texts)
    )
    turns = np.random.default_rng(0).exponential(size=len(rows)) / weights[rows]
    classes = (partition.labels[rows] == 0, partition.labels[rows] == 1, partition.stars[rows] == 3)
    chosen = [
        rows[members][np.argsort(turns[members])[: round(share * count)]]
        for members, share in zip(classes, _SHARES, strict=True)
    ]
    return np.sort(np.concatenate(chosen))


def marked_rows(
    originals: Sequence[str], partition: Partition, marks: Mapping[int, list[str]]
) -> dict[int, list[str]]:
    """The training reviews that have a mark for each clause. `marks` is by a text's hash."""
    keys = text_keys(originals).tolist()
    return {
        row: marks[keys[row]]
        for row in np.flatnonzero(partition.train).tolist()
        if keys[row] in marks and len(marks[keys[row]]) == len(clause_spans(originals[row]))
    }


def labelling_rows(
    texts: Sequence[str], partition: Partition, tuned_on: Integers, readable: Integers, count: int
) -> Integers:
    """Up to `count` of `readable`, most of them reviews that a quick model finds hard.

    The quick model is the student's character n-grams. A review is hard if they are unsure of it
    or disagree with its stars. Three-star and unrated reviews are taken too.
    """
    learned = [texts[row] for row in tuned_on]
    ngrams = fit_ngrams(learned, partition.labels[tuned_on], np.ones(len(tuned_on)))
    praise, labels = (
        sigmoid(ngrams.log_odds([texts[row] for row in readable])),
        partition.labels[readable],
    )
    doubt = np.where(labels == NO_LABEL, praise * (1 - praise), np.abs(labels - praise))
    # Blame is scarce, and the student needs its clauses as much as those of praise.
    weights = (doubt + _LEAST_DOUBT) * (2 - praise) * (partition.weights / _costs(texts))[readable]
    turns = np.random.default_rng(1).exponential(size=len(readable)) / weights
    return readable[np.argsort(turns)[:count]]


def _costs(texts: Sequence[str]) -> Floats:
    costs: Floats = np.maximum(np.fromiter(map(len, texts), int) / _SHORT, 1)
    return costs
