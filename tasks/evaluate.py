"""Score the saved model on the test side, from raw text, beside two baselines."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from storage.atomic import write_json
from storage.shards import read_table, write_table
from tasks.engine.job import Job, Summary
from tasks.sides import Sides, texts_of
from yingping.classifiers.logistic import calibrate, calibrated
from yingping.classifiers.ngrams import fit_ngrams
from yingping.columns import Floats
from yingping.corpus.labels import NO_LABEL
from yingping.evaluation import metrics
from yingping.model import Model
from yingping.text.normalise import normalise


def build(job: Job) -> Summary:
    clean, sides = job.input("clean"), Sides.read(job.input("split"))
    model = Model.load(job.input("train") / "model")
    test = read_table(clean / "reviews.parquet", ["id", "film", "text", "stars", "label"])
    test = test.filter(sides.test)
    texts, labels = test["text"].to_pylist(), sides.labels[sides.test]

    chances = model.p_positive(texts)
    share = sides.labels[sides.train & (sides.labels != NO_LABEL)].mean()
    scores = {
        "model": metrics.score(labels, chances),
        "ngrams": metrics.score(labels, ngram_baseline(clean, sides)(texts)),
        "majority": metrics.score(labels, np.full(len(labels), share)),
    }

    write_table(job.output / "predictions.parquet", test.append_column("p_positive", [chances]))
    write_json(job.output / "scores.json", scores)
    return scores


def ngram_baseline(clean: Path, sides: Sides) -> Callable[[Sequence[str]], Floats]:
    """Character n-grams alone, calibrated as the model is: raw texts to `p_positive`."""
    train = sides.train
    ngrams = fit_ngrams(
        texts_of(clean, train, "normalised"), sides.labels[train], sides.weights[train]
    )
    votes = ngrams.log_odds(texts_of(clean, sides.validation, "normalised"))[:, None]
    calibration, _ = calibrate(votes, sides.labels[sides.validation])
    return lambda texts: calibrated(
        ngrams.log_odds([normalise(text).text for text in texts])[:, None], calibration
    )
