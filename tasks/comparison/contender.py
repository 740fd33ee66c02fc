"""One classifier of the comparison, trained with one seed and run on the held-out reviews."""

from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import read_shards, read_table, write_table
from tasks.engine.stage import Job, Stage, Summary
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.outputs.words import stored_vectors
from yingping.core.catalogue import CLASSIFIERS
from yingping.corpus.labels import NO_LABEL
from yingping.text.words import Words

if TYPE_CHECKING:
    from yingping.model.training.baselines import Predictor

_TRAINING_SAMPLE = 2000


def contender(classifier: str, seed: int) -> Stage[...]:
    if not CLASSIFIERS[classifier].is_network:
        return Stage(f"compare-{classifier}", _contend, options={"classifier": classifier})
    options = {"classifier": classifier, "seed": seed}
    sources = ("base_model", "characters", "stop_words", "sentences")
    return Stage(f"compare-{classifier}-{seed}", _contend, sources, ("train",), options)


def _contend(
    job: Job,
    judged_on: Artifact,
    cleaned: Artifact,
    split: Artifact,
    parses: Artifact,
    vectors: Artifact | None,
    hmm: Artifact | None,
    features: Artifact | None,
) -> Summary:
    partition = read_partition(split)
    started = perf_counter()
    predict = _train(job, cleaned, split, parses, vectors, hmm, features)
    seconds = perf_counter() - started

    texts = read_table(judged_on / "reviews.parquet")["text"].to_pylist()
    # Loads dictionaries and weights, which is no part of the rate.
    predict(texts[:1])
    started = perf_counter()
    chances = predict(texts)
    rate = len(texts) / (perf_counter() - started)

    write_table(job.output / "predictions.parquet", pa.table({"p_positive": chances}))
    rated = np.flatnonzero(partition.train & (partition.labels != NO_LABEL))
    sample = np.zeros(len(partition.train), bool)
    sample[rated[np.argsort(partition.keys[rated])[:_TRAINING_SAMPLE]]] = True
    is_right = (predict(texts_of(cleaned, sample)) >= 0.5) == partition.labels[sample]
    return {
        "training_accuracy": float(is_right.mean()),
        "training_seconds": seconds,
        "reviews_per_second": rate,
    }


def _train(
    job: Job,
    cleaned: Artifact,
    split: Artifact,
    parses: Artifact,
    vectors: Artifact | None,
    hmm: Artifact | None,
    features: Artifact | None,
) -> "Predictor":
    from tasks.outputs.training_set import stored_reader, trained_model
    from yingping.model.training.baselines import ngram_baseline, svm_baseline

    name = job.options["classifier"]
    if CLASSIFIERS[name].is_network:
        settings = job.settings.train.model_copy(
            update={"model": name, "seed": job.options["seed"]}
        )
        model = trained_model(job, settings, cleaned, split, parses, vectors, hmm, features)
        return model.p_positive
    partition = read_partition(split)
    if not vectors:
        return ngram_baseline(texts_of(cleaned, None, "normalised"), partition)
    shards = (words for _, words in read_shards(Words, parses.folder))
    return svm_baseline(shards, partition, stored_reader(parses), *stored_vectors(vectors))
