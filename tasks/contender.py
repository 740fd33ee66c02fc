"""One classifier of the comparison, trained with one seed and run on the test side."""

from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np
import pyarrow as pa

from storage.shards import read_shards, read_table, write_table
from tasks.engine.job import Job, Summary
from tasks.evaluate import ngram_baseline
from tasks.sides import Sides, texts_of
from tasks.train import stored_reader, stored_vectors, trained_model
from yingping.classifiers.inputs import Lexicon
from yingping.classifiers.logistic import calibrate, calibrated
from yingping.classifiers.svm import Svm, mean_vectors
from yingping.columns import Floats
from yingping.corpus.labels import NO_LABEL
from yingping.evaluation import metrics
from yingping.text.words import Words

Predictor = Callable[[Sequence[str]], Floats]
_TRAINING_SAMPLE = 2000


def build(job: Job) -> Summary:
    sides = Sides.read(job.input("split"))
    started = perf_counter()
    predict = _train(job, sides)
    seconds = perf_counter() - started

    texts = read_table(job.input("compare-test") / "reviews.parquet")["text"].to_pylist()
    # Loads dictionaries and weights, which is no part of the rate.
    predict(texts[:1])
    started = perf_counter()
    chances = predict(texts)
    rate = len(texts) / (perf_counter() - started)

    write_table(job.output / "predictions.parquet", pa.table({"p_positive": chances}))
    rated = np.flatnonzero(sides.train & (sides.labels != NO_LABEL))
    sample = np.zeros(len(sides.train), bool)
    sample[rated[np.argsort(sides.keys[rated])[:_TRAINING_SAMPLE]]] = True
    on_training = metrics.score(sides.labels[sample], predict(texts_of(job.input("clean"), sample)))
    return {
        "training_accuracy": on_training["accuracy"],
        "training_seconds": seconds,
        "reviews_per_second": rate,
    }


def _train(job: Job, sides: Sides) -> Predictor:
    match job.stage.variant["classifier"]:
        case "ngrams":
            return ngram_baseline(job.input("clean"), sides)
        case "svm":
            return _svm(job, sides)
        case name:
            changes = {"model": name, "seed": job.stage.variant["seed"]}
            return trained_model(job, job.settings.train.model_copy(update=changes)).p_positive


def _svm(job: Job, sides: Sides) -> Predictor:
    known, vectors = stored_vectors(job.input("vectors"))
    lexicon, reader = Lexicon(known, ""), stored_reader(job)
    shards = read_shards(Words, job.input("parse"))
    means = np.concatenate([mean_vectors(words, lexicon, vectors) for _, words in shards])
    rated = sides.train & (sides.labels != NO_LABEL)
    svm = Svm.fit(means[rated], sides.labels[rated], sides.weights[rated])
    votes = svm.margins(means[sides.validation])[:, None]
    calibration, _ = calibrate(votes, sides.labels[sides.validation])
    return lambda texts: calibrated(
        svm.margins(mean_vectors(reader.cut(texts), lexicon, vectors))[:, None], calibration
    )
