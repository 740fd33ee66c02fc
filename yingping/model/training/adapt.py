"""Adapt a trained model's network and n-grams to new labels."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from yingping.core.arrays import Integers
from yingping.core.errors import YingpingError
from yingping.core.folders import SENTENCES
from yingping.core.keys import find, text_keys
from yingping.core.progress import Progress, no_progress
from yingping.core.settings import TrainSettings
from yingping.core.texts import as_texts
from yingping.corpus.partition import Partition
from yingping.model.model import Model
from yingping.model.network import SETTINGS
from yingping.model.training.examples import Corpus
from yingping.model.training.train import train_model
from yingping.text.normalise import normalise

_VALIDATE_ONE_IN = 6


def adapt(
    model: Model, texts: Iterable[str], labels: Integers, settings: TrainSettings | None = None
) -> Model:
    """A copy of `model`, adapted to labels of 0 and 1. A sixth of them stop and calibrate it."""
    texts, labels = as_texts(texts), np.asarray(labels, np.int8)
    if min(np.sum(labels == 0), np.sum(labels == 1)) < 2:
        raise YingpingError("Adapting needs at least two positive and two negative texts.")
    keys = text_keys(normalise(text).text for text in texts)
    held, is_met = np.zeros(len(texts), bool), find(model.trained_keys, keys) >= 0
    for label in (0, 1):
        rows = np.flatnonzero(labels == label)
        unmet_first = rows[np.lexsort((keys[rows], is_met[rows]))]
        held[unmet_first[: ceil(len(rows) / _VALIDATE_ONE_IN)]] = True
    ones, never = np.ones(len(texts)), np.zeros(len(texts), bool)
    films = np.full(len(texts), None)
    partition = Partition(
        films, keys, labels, ones * np.nan, ones, never, ~held, held, never, never
    )
    adapted = replace(model, network=copy.deepcopy(model.network))
    with TemporaryDirectory() as folder:
        checkpoint = Path(folder, "checkpoint.safetensors")
        sentences, settings = SENTENCES.read_text(encoding="utf-8"), settings or TrainSettings()
        adapt_to_split(adapted, texts, partition, sentences, settings, checkpoint, no_progress)
    return adapted


def adapt_to_split(
    model: Model,
    texts: Sequence[str],
    partition: Partition,
    sentences: str,
    settings: TrainSettings,
    checkpoint: Path,
    progress: Progress,
) -> None:
    settings = with_shape_of(model, settings).model_copy(update={"vector_rate": 0.0})
    normalised, inputs = model.read_inputs(texts, progress)
    # The polarity MHMM has seen these reviews' labels, and would give them away.
    inputs.polarity[inputs.per_item(find(model.trained_keys, partition.keys) >= 0)] = 0
    corpus = Corpus(inputs, texts, normalised, partition)
    train_model(model, corpus, sentences, settings, checkpoint, progress)


def with_shape_of(model: Model, settings: TrainSettings) -> TrainSettings:
    """A trained network's shape is fixed, so a setting that asks for another is a mistake."""
    shape = {name: getattr(model.network.architecture, name) for name in SETTINGS}
    defaults = TrainSettings(preset=settings.preset)
    for name, value in shape.items():
        if getattr(settings, name) not in (value, getattr(defaults, name)):
            raise YingpingError(
                f"The model in train.start_from has train.{name} = {value}, which adapting cannot "
                f"change. Leave train.{name} unset, or train without train.start_from."
            )
    return settings.model_copy(update=shape)
