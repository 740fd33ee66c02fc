"""From examples to a finished model: the network, the n-grams, then calibration."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from yingping.classifiers.catalogue import CLASSIFIERS
from yingping.classifiers.drills import make_drills
from yingping.classifiers.examples import Corpus, Examples
from yingping.classifiers.fit import fit_network
from yingping.classifiers.inputs import Lexicon
from yingping.classifiers.logistic import calibrate, calibrated
from yingping.classifiers.network import SETTINGS, Architecture, Network
from yingping.classifiers.ngrams import fit_ngrams
from yingping.classifiers.packing import pack, unpack
from yingping.columns import Floats
from yingping.corpus.labels import NO_LABEL
from yingping.evaluation import metrics
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model import Model
from yingping.parser.student import Student
from yingping.progress import Progress
from yingping.reader import Reader
from yingping.settings import TrainSettings
from yingping.training import loading

_VECTOR_SCALE = 0.5
_MOST_UNREAD_WORDS = 30_000
_DRILL_WEIGHT = 0.7
# A few dozen validation reviews must not undo a calibration that thousands made.
_ADAPTING_PULL = 10.0


def common_words(texts: Iterable[list[str]]) -> tuple[list[str], Floats]:
    """A vocabulary for a network that reads no word vectors, and vectors to leave unread."""
    counts = Counter(chain.from_iterable(texts)).most_common(_MOST_UNREAD_WORDS)
    words = [word for word, count in counts if count > 1]
    return words, np.zeros((len(words), 1), np.float32)


@loading()
def untrained_model(
    settings: TrainSettings,
    reader: Reader,
    words: list[str],
    vectors: Floats,
    speller: Path,
    hmm: Hmm | None,
    polarity: PolarityHmm | None,
) -> Model:
    """`speller` is a parser, whose character vectors know more characters than any corpus."""
    parser = Student.load(speller)
    torch.manual_seed(settings.seed)
    design = CLASSIFIERS[settings.model]
    table = torch.randn(vectors.shape) if design.words == "random" else torch.from_numpy(vectors)
    table = torch.nn.functional.pad(table, (0, 0, 1, 0))
    characters = parser.character_vectors.weight.detach()
    architecture = Architecture(**{name: getattr(settings, name) for name in SETTINGS})
    network = Network(
        architecture,
        (table if design.words else table[:1]) * _VECTOR_SCALE,
        (characters if design.characters else characters[:1]) * _VECTOR_SCALE,
        hmm,
    )
    return Model(
        reader,
        Lexicon(words, "".join(parser.characters) if design.characters else ""),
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
    normalised, inputs = model.read_inputs(texts)
    return train.joined(Examples.labelled(inputs, normalised, labels), _DRILL_WEIGHT)


@loading()
def train_model(
    model: Model, corpus: Corpus, settings: TrainSettings, checkpoint: Path, progress: Progress
) -> None:
    """Train a new model, or adapt one that is trained already. It uses up `corpus`."""
    sides = corpus.sides
    rated = sides.train & (sides.labels != NO_LABEL)
    if settings.optimiser != "sgd":
        rated |= sides.train & (sides.stars == 3)
    train, validation = (
        corpus.examples(rows, settings.film_lean) for rows in (rated, sides.validation)
    )
    # The inputs are most of a large run's memory, so only one copy is kept.
    del corpus.inputs
    progress("Making drills", 0, 1)
    train = with_drills(model, train, settings)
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
    model.trained_keys = np.union1d(model.trained_keys, sides.keys[sides.train])
    model.record = {
        # A folder's path says nothing on another machine.
        "settings": settings.model_dump() | {"start_from": is_adapting},
        "reviews": int(rated.sum()),
        "history": history,
        "validation": metrics.score(validation.labels, calibrated(votes, model.calibration)),
    }
