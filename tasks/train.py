"""Train and calibrate a classifier, and save it with all that prediction needs."""

import json
from pathlib import Path

from safetensors.numpy import load_file

from storage.shards import read_shard, read_table, shard_paths, shard_rows
from tasks.engine.job import Job, Summary
from tasks.sides import Sides, texts_of
from yingping.classifiers.examples import Examples, film_leans
from yingping.classifiers.inputs import Inputs, build_inputs
from yingping.classifiers.train import train_model, untrained_model, with_drills
from yingping.columns import Flags, Floats
from yingping.hmm.features import Features
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model import Model
from yingping.parser.student import Student
from yingping.reader import Reader
from yingping.settings import TrainSettings
from yingping.text.clauses import Clauses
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
    fit(
        job,
        model,
        stored_inputs(model, job.input("clean"), job.input("parse"), job.input("features")),
        settings,
    )
    return model


def fit(job: Job, model: Model, inputs: Inputs, settings: TrainSettings) -> None:
    sides = Sides.read(job.input("split"))
    rated = sides.train & ((sides.labels >= 0) | (sides.stars == 3))
    if settings.optimiser == "sgd":
        rated &= sides.labels >= 0
    train = _examples(job, sides, inputs, rated, settings)
    validation = _examples(job, sides, inputs, sides.validation, settings)
    # The inputs are most of a large run's memory, so only one copy outlives the drills.
    del inputs
    job.progress("Making drills", 0, 1)
    train = with_drills(model, train, settings)
    checkpoint = job.scratch / "checkpoint.safetensors"
    keys = sides.keys[sides.train]
    train_model(
        model, train, int(rated.sum()), validation, keys, settings, checkpoint, job.progress
    )


def _examples(
    job: Job, sides: Sides, inputs: Inputs, rows: Flags, settings: TrainSettings
) -> Examples:
    labels, weights = sides.labels[rows], sides.weights[rows]
    return Examples(
        inputs.take(rows),
        texts_of(job.input("clean"), rows, "normalised"),
        labels,
        sides.stars[rows],
        # With its lean granted, an oversized film misleads less, and may count for more.
        weights**0.5 if settings.film_lean else weights,
        film_leans(sides.films[rows], labels, weights, settings.film_lean),
        sides.is_doubtful[rows],
    )


def stored_inputs(model: Model, clean: Path, parse: Path, features: Path) -> Inputs:
    texts = read_table(clean / "reviews.parquet", ["text"])["text"]
    design = model.network.design
    return Inputs.join(
        build_inputs(
            read_shard(Words, path),
            Clauses.of(texts[shard_rows(index)].to_pylist()),
            read_shard(Features, features / path.name) if design.reads_pairs else None,
            model.lexicon,
            design,
        )
        for index, path in enumerate(shard_paths(parse))
    )


def stored_reader(job: Job) -> Reader:
    reader = Reader.load(job.input("parse"))
    stop_words = json.loads((job.input("pairs") / "stop_words.json").read_bytes())
    return Reader(reader.parser_source, reader.segmenter.dictionary, stop_words)


def stored_vectors(folder: Path) -> tuple[list[str], Floats]:
    words = json.loads((folder / "words.json").read_bytes())
    return words, load_file(folder / "vectors.safetensors")["vectors"]
