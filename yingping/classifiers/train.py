"""From examples to a finished model: the network, the n-grams, then calibration."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from yingping.classifiers.catalogue import CLASSIFIERS
from yingping.classifiers.drills import make_drills
from yingping.classifiers.examples import Examples
from yingping.classifiers.fit import fit_network
from yingping.classifiers.inputs import Lexicon
from yingping.classifiers.logistic import calibrate, calibrated
from yingping.classifiers.network import Architecture, Network
from yingping.classifiers.ngrams import fit_ngrams
from yingping.classifiers.packing import pack, unpack
from yingping.columns import Floats
from yingping.evaluation import metrics
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model import Model
from yingping.parser.student import Student
from yingping.progress import Progress
from yingping.reader import Reader
from yingping.settings import TrainSettings
from yingping.text.clauses import Clauses

_VECTOR_SCALE = 0.5
_DRILL_WEIGHT = 0.7
# A few dozen validation reviews must not undo a calibration that thousands made.
_ADAPTING_PULL = 10.0


def untrained_model(
    settings: TrainSettings,
    reader: Reader,
    words: list[str],
    vectors: Floats,
    speller: Student,
    hmm: Hmm,
    polarity: PolarityHmm,
) -> Model:
    """`speller` lends its character vectors, which know more characters than any corpus."""
    torch.manual_seed(settings.seed)
    design = CLASSIFIERS[settings.model]
    table = torch.randn(vectors.shape) if design.words == "random" else torch.from_numpy(vectors)
    table = torch.nn.functional.pad(table, (0, 0, 1, 0))
    characters = speller.character_vectors.weight.detach()
    architecture = Architecture(
        **{f.name: getattr(settings, f.name) for f in fields(Architecture)[:-1]}
    )
    network = Network(
        architecture,
        (table if design.words else table[:1]) * _VECTOR_SCALE,
        (characters if design.characters else characters[:1]) * _VECTOR_SCALE,
        hmm,
    )
    return Model(
        reader,
        Lexicon(words, "".join(speller.characters) if design.characters else ""),
        network,
        hmm if design.reads_pairs else None,
        polarity if design.reads_pairs else None,
        ngrams=None,
        calibration=np.zeros(0),
        trained_keys=np.zeros(0, np.uint64),
    )


def with_drills(model: Model, train: Examples, settings: TrainSettings) -> Examples:
    texts, labels = make_drills(train, model.lexicon.words, settings.drills, settings.seed)
    if not texts:
        return train
    normalised, words = model.read(texts)
    inputs = model.inputs(words, Clauses.of(texts))
    return train.joined(Examples.labelled(inputs, normalised, labels), _DRILL_WEIGHT)


def train_model(
    model: Model,
    train: Examples,
    reviews: int,
    validation: Examples,
    trained_keys: NDArray[np.uint64],
    settings: TrainSettings,
    checkpoint: Path,
    progress: Progress,
) -> None:
    """Train a new model, or adapt one that is trained already. `reviews` counts no drills."""
    is_adapting = len(model.calibration) > 0
    history = fit_network(
        model.network, train, validation, settings, checkpoint, progress, is_adapting
    )
    # Storing rounds the weights, so calibrate what will be stored.
    model.network.load_state_dict(unpack(pack(model.network.state_dict())))
    if model.network.design.ngrams:
        progress("Fitting character n-grams", 0, 1)
        model.ngrams = fit_ngrams(
            train.texts, train.labels, train.weights, model.ngrams, train.leans
        )
    votes = model.votes(validation.texts, model.network.outputs(validation.inputs))
    if is_adapting:
        model.calibration, _ = calibrate(
            votes, validation.labels, model.calibration, _ADAPTING_PULL
        )
    else:
        model.calibration, _ = calibrate(votes, validation.labels)
    model.trained_keys = np.union1d(model.trained_keys, trained_keys)
    model.record = {
        # A folder's path says nothing on another machine.
        "settings": settings.model_dump() | {"start_from": is_adapting},
        "reviews": reviews,
        "history": history,
        "validation": metrics.score(validation.labels, calibrated(votes, model.calibration)),
    }
