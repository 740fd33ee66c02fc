"""Train and calibrate a classifier, and save it with all that prediction needs."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from storage.shards import read_shard, read_table, shard_paths
from tasks.engine.job import Job, Summary
from tasks.sides import Sides, texts_of
from yingping.classifiers.fit import Examples
from yingping.classifiers.inputs import Inputs, build_inputs
from yingping.classifiers.train import train_model, untrained_model
from yingping.columns import Flags, Floats
from yingping.errors import YingpingError
from yingping.hmm.features import Features
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model import Model
from yingping.parser.student import Student
from yingping.reader import Reader
from yingping.settings import TrainSettings
from yingping.text.words import Words


def build(job: Job) -> Summary:
    model = trained_model(job, job.settings.train)
    model.save(job.output / "model")
    return {"validation": model.record["validation"]}


def trained_model(job: Job, settings: TrainSettings) -> Model:
    model = untrained_model(
        settings,
        stored_reader(job),
        *stored_vectors(job.input("vectors")),
        speller=Student.load(job.sources.characters),
        hmm=Hmm.load(job.input("hmm")),
        polarity=PolarityHmm.load(job.input("features") / "polarity.safetensors"),
    )
    fit(job, model, stored_inputs(model, job.input("parse"), job.input("features")), settings)
    return model


def fit(job: Job, model: Model, inputs: Inputs, settings: TrainSettings) -> None:
    sides = Sides.read(job.input("split"))

    def examples(rows: Flags) -> Examples:
        texts = texts_of(job.input("clean"), rows, "normalised")
        return Examples(
            inputs.take(rows), texts, sides.labels[rows], sides.stars[rows], sides.weights[rows]
        )

    rated = sides.train & ((sides.labels >= 0) | (sides.stars == 3))
    if settings.optimiser == "sgd":
        rated &= sides.labels >= 0
    train, validation = examples(rated), examples(sides.validation)
    trusted = examples(_trusted(job.input("clean"), sides, settings.doubtful))
    checkpoint = job.scratch / "checkpoint.safetensors"
    train_model(
        model,
        train,
        validation,
        trusted,
        sides.keys[sides.train],
        settings,
        checkpoint,
        job.progress,
    )


def _trusted(clean: Path, sides: Sides, doubtful: tuple[str, ...]) -> Flags:
    """Wrong ratings barely harm a network, but make its calibration timid and skewed."""
    sources = read_table(clean / "reviews.parquet", ["source"])["source"].to_numpy()
    if unknown := set(doubtful) - set(sources):
        raise YingpingError(
            f"train.doubtful names {unknown.pop()}, but no stored review has that source. "
            "`yingping export` shows each review's source."
        )
    trusted = sides.validation & ~np.isin(sources, doubtful)
    if len(np.unique(sides.labels[trusted])) < 2:
        raise YingpingError(
            "Without the sources in train.doubtful, validation lacks a class to calibrate on. "
            "Name fewer, or add reviews from other sources."
        )
    return trusted


def stored_inputs(model: Model, parse: Path, features: Path) -> Inputs:
    recipe = model.network.recipe
    return Inputs.join(
        build_inputs(
            read_shard(Words, path),
            read_shard(Features, features / path.name) if recipe.reads_pairs else None,
            model.lexicon,
            recipe,
        )
        for path in shard_paths(parse)
    )


def stored_reader(job: Job) -> Reader:
    reader = Reader.load(job.input("parse"))
    stop_words = json.loads((job.input("pairs") / "stop_words.json").read_bytes())
    return Reader(reader.parser_source, reader.segmenter.dictionary, stop_words)


def stored_vectors(folder: Path) -> tuple[list[str], Floats]:
    words = json.loads((folder / "words.json").read_bytes())
    return words, load_file(folder / "vectors.safetensors")["vectors"]
