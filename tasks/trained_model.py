"""Trains a model from the earlier stages' artifacts, for `train` and for the comparison."""

from storage.artifacts import Artifact
from storage.shards import read_shard, read_table, shard_paths, shard_rows
from tasks.engine.stage import Job
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.outputs.soft_labels import read_soft_labels
from tasks.outputs.words import TrainingWords, stored_vectors
from yingping.core.settings import TrainSettings
from yingping.hmm.features import Features
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model.inputs import Inputs, build_inputs
from yingping.model.model import Model
from yingping.model.training.examples import Corpus
from yingping.model.training.fine_tuning import starting_model
from yingping.model.training.train import (
    can_learn_sides,
    common_words,
    train_model,
    untrained_model,
)
from yingping.parser.reader import Reader
from yingping.text.clauses import Clauses
from yingping.text.words import Words


def trained_model(
    job: Job,
    settings: TrainSettings,
    cleaned: Artifact,
    split: Artifact,
    parses: Artifact,
    vectors: Artifact | None,
    hmm: Artifact | None,
    features: Artifact | None,
    soft_labels: Artifact | None = None,
) -> Model:
    partition = read_partition(split)
    soft = read_soft_labels(soft_labels) if soft_labels else None
    fitted = Hmm.load(hmm.folder) if hmm else None
    polarity = PolarityHmm.load(features / "polarity.safetensors") if features else None
    if job.sources.base_model:
        model = starting_model(Model.load(job.sources.base_model), fitted, polarity)
    else:
        stored = Reader.load(parses.folder)
        reader = Reader(stored.parser_source, stored.segmenter.dictionary, job.sources.stop_words)
        trained_on = TrainingWords(parses, partition.train)
        words, table = stored_vectors(vectors) if vectors else common_words(trained_on)
        sides = can_learn_sides(settings, partition, soft)
        model = untrained_model(settings, reader, words, table, fitted, polarity, sides)
    texts = texts_of(cleaned, None), texts_of(cleaned, None, "normalised")
    corpus = Corpus(stored_inputs(model, cleaned, parses, features), *texts, partition, soft)
    checkpoint = job.scratch / "checkpoint.safetensors"
    train_model(model, corpus, job.sources.sentences, settings, checkpoint, job.progress)
    return model


def stored_inputs(
    model: Model, cleaned: Artifact, parses: Artifact, features: Artifact | None
) -> Inputs:
    texts = read_table(cleaned / "reviews.parquet", ["text"])["text"]
    return Inputs.join(
        build_inputs(
            read_shard(Words, path),
            Clauses.of(texts[shard_rows(index)].to_pylist()),
            read_shard(Features, features / path.name) if features else None,
            model.lexicon,
            model.network.design,
        )
        for index, path in enumerate(shard_paths(parses.folder))
    )
