"""One classifier of the comparison, trained with one seed and run on the held-out reviews."""

from time import perf_counter

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import read_shards, read_table, write_table
from tasks.engine.stage import Job, Stage, Summary
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.outputs.words import stored_vectors
from yingping.core.catalogue import CLASSIFIERS
from yingping.corpus.labels import NO_LABEL
from yingping.parser.reader import Reader
from yingping.text.words import Words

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
    from tasks.trained_model import trained_model
    from yingping.model.training.baselines import Predictor, ngram_baseline, svm_baseline

    partition, started = read_partition(split), perf_counter()
    predict: Predictor
    if CLASSIFIERS[job.options["classifier"]].is_network:
        chosen = {"model": job.options["classifier"], "seed": job.options["seed"]}
        settings = job.settings.train.model_copy(update=chosen)
        model = trained_model(job, settings, cleaned, split, parses, vectors, hmm, features)
        predict = model.p_positive
    elif vectors:
        shards = (words for _, words in read_shards(Words, parses.folder))
        reader = Reader.load(parses.folder)
        predict = svm_baseline(shards, partition, reader, *stored_vectors(vectors))
    else:
        predict = ngram_baseline(texts_of(cleaned, None, "normalised"), partition)
    seconds = perf_counter() - started

    texts = read_table(judged_on / "reviews.parquet")["text"].to_pylist()
    # Warm up first, so that loading dictionaries and weights is not timed.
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
