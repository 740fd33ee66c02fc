"""From examples to a finished model: the network, the n-grams, then calibration."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from yingping.core.arrays import Floats
from yingping.core.catalogue import CLASSIFIERS
from yingping.core.folders import BUNDLED_PARSER
from yingping.core.progress import Progress
from yingping.core.settings import TrainSettings
from yingping.core.training import loading
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.corpus.marks import read_marked_sentences
from yingping.corpus.partition import Partition
from yingping.evaluation import metrics
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import PolarityHmm
from yingping.model.inputs import Lexicon
from yingping.model.logistic import calibrate, calibrated
from yingping.model.model import Model
from yingping.model.network import SETTINGS, Architecture, Network
from yingping.model.ngrams import PULL, NgramModel, fit_ngrams
from yingping.model.packing import pack, unpack
from yingping.model.stars import UNCALIBRATED, WITHOUT_STARS, calibrate_stars
from yingping.model.training.drills import make_drills
from yingping.model.training.examples import Corpus, Examples
from yingping.model.training.fine_tuning import other_votes, with_own_labels, with_shape_of
from yingping.model.training.fit import fit_network
from yingping.model.training.soft_labels import SoftLabels
from yingping.parser.reader import Reader
from yingping.parser.student import Student
from yingping.text.clauses import Clauses

_VECTOR_SCALE = 0.5
_DRILLS_TO_LEARN_SIDES = 2000
_MOST_UNREAD_WORDS = 30_000
_SOFT_LABEL_WEIGHT = 0.7
_CLEAR_SOFT_LABEL = 0.9
# A few dozen validation reviews must not undo a calibration that thousands made.
_FINE_TUNING_PULL = 10.0
# N-grams that learn a few bad reviews by heart lean to praise on all others, and a kept
# calibration cannot correct that.
_KEPT_NGRAM_PULL = 3.0
# A network that has learned from doubtful sources gains by ending on the others.
_DOUBTFUL_WEIGHT_WHEN_TRAINED = 0.1


def common_words(texts: Iterable[list[str]]) -> tuple[list[str], Floats]:
    """Return a vocabulary and placeholder vectors, for a network that reads no word vectors."""
    counts = Counter(chain.from_iterable(texts)).most_common(_MOST_UNREAD_WORDS)
    words = [word for word, count in counts if count > 1]
    return words, np.zeros((len(words), 1), np.float32)


def can_learn_sides(settings: TrainSettings, partition: Partition, soft: SoftLabels | None) -> bool:
    """Clauses' sides are learned from a teacher, or from enough of the written drills."""
    drills = settings.drills * int(partition.train.sum())
    return soft is not None or drills >= _DRILLS_TO_LEARN_SIDES


@loading()
def untrained_model(
    settings: TrainSettings,
    reader: Reader,
    words: list[str],
    vectors: Floats,
    hmm: Hmm | None,
    polarity: PolarityHmm | None,
    learns_sides: bool,
) -> Model:
    """Its character vectors are the bundled parser's, which knows more than any corpus has."""
    parser = Student.load(BUNDLED_PARSER)
    torch.default_generator.manual_seed(settings.seed)
    design = CLASSIFIERS[settings.model]
    table = torch.randn(vectors.shape) if design.words == "random" else torch.from_numpy(vectors)
    table = torch.nn.functional.pad(table, (0, 0, 1, 0))
    characters = parser.character_vectors.weight.detach()
    architecture = Architecture(
        **{name: getattr(settings, name) for name in SETTINGS}, sides=learns_sides
    )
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


@loading()
def train_model(
    model: Model,
    corpus: Corpus,
    sentences: str,
    settings: TrainSettings,
    checkpoint: Path,
    progress: Progress,
) -> None:
    """Train `model` in place, from nothing or from what it knows. It uses up `corpus`."""
    partition, is_trained = corpus.partition, bool(model.record)
    is_fine_tuning = not partition.holds(model.trained_keys)
    used = partition.labels != NO_LABEL
    if settings.optimiser != "sgd":
        used |= (partition.stars == 3) | (corpus.soft.is_known if corpus.soft else False)
    used &= partition.to_learn(model.trained_keys)
    has_teacher = corpus.soft is not None
    if is_trained:
        settings = with_shape_of(model, settings)
        corpus.doubtful_weight = _DOUBTFUL_WEIGHT_WHEN_TRAINED
        corpus.soft = with_own_labels(model, corpus, used)
    network, has_links = model.network, bool(corpus.soft and corpus.soft.has_links.any())
    if gains_heads := bool(has_links and network.design.words and not network.heads):
        torch.default_generator.manual_seed(settings.seed)
        network.add_heads()
    # Reviews that the store lacks cannot be rehearsed. Averaging the weights keeps their lessons,
    # but new heads would not understand the averaged layers.
    keep = settings.keep if is_fine_tuning and not gains_heads else 0
    settings = settings.model_copy(update={"keep": keep})
    # A fine-tuned model rehearses its own clauses, so what was fitted to them still holds.
    model.clauses_of = model.clauses_of if keep and not has_teacher else ""
    if is_fine_tuning:
        # Further passes would teach a trained network little, and make it forget more.
        epochs = (settings.epochs + 1) // 2 if keep else settings.epochs
        settings = settings.model_copy(update={"vector_rate": 0.0, "epochs": epochs})
    is_rated = partition.validation | partition.middling_validation
    train, validation, rated = (
        corpus.examples(rows, settings.film_lean) for rows in (used, partition.validation, is_rated)
    )
    # The inputs are most of a large run's memory, so only one copy is kept.
    del corpus.inputs
    originals, marked = list(compress(corpus.originals, used)), read_marked_sentences(sentences)
    # With the calibration kept, each voter learns only what the whole model gets wrong.
    others = other_votes(model, train, originals) if keep else np.zeros((len(originals), 2))
    texts, soft = make_drills(train, originals, marked, settings.drills, settings.seed)
    if texts:
        normalised, inputs = model.read_inputs(texts, progress)
        train = train.with_soft(inputs, normalised, soft)
    leans = train.leans[:, None] + np.pad(others, ((0, len(texts)), (0, 0)))
    train = replace(train, leans=leans[:, 0])

    # A network with new heads needs the full rate, and must not be kept as it started.
    is_ready = is_trained and not gains_heads
    history = fit_network(network, train, validation, settings, checkpoint, progress, is_ready)
    # The inputs are dropped, since fitting the n-grams needs their memory.
    train = replace(train, inputs=train.inputs.take(np.zeros(0, int)))
    # Storing rounds the weights, so calibrate what will be stored.
    network.load_state_dict(unpack(pack(network.state_dict())))
    if network.design.ngrams:
        progress("Fitting character n-grams", 0, 1)
        base = model.ngrams if is_fine_tuning else None
        model.ngrams = _fit_ngrams(train, leans[:, 1], base, _KEPT_NGRAM_PULL if keep else PULL)
    has_stars = settings.optimiser != "sgd" and not np.isnan(train.stars).all()
    clauses = Clauses.of(list(compress(corpus.originals, is_rated)))
    scores = _calibrate(model, rated, clauses, is_fine_tuning, has_stars, keep > 0)
    model.trained_keys = np.union1d(model.trained_keys, partition.keys[partition.train])
    model.record = {
        # A folder's path says nothing on another machine.
        "settings": settings.model_dump() | {"start_from": is_trained},
        "reviews": int(used.sum()),
        "history": history,
        "validation": scores,
    }


def _fit_ngrams(train: Examples, leans: Floats, base: NgramModel | None, pull: float) -> NgramModel:
    """N-grams take no soft labels, so a text whose only label is soft and clear gets that side."""
    is_clear = np.isnan(train.stars) & (train.labels == NO_LABEL)
    is_clear &= train.soft.verdicts.max(axis=1) > _CLEAR_SOFT_LABEL
    labels = np.where(is_clear, train.soft.verdicts.argmax(axis=1), train.labels)
    weights = np.where(is_clear, _SOFT_LABEL_WEIGHT, balanced_weights(train.labels, train.weights))
    return fit_ngrams(train.texts, labels, weights, base, leans, pull)


def _calibrate(
    model: Model,
    rated: Examples,
    clauses: Clauses,
    is_fine_tuning: bool,
    has_stars: bool,
    is_kept: bool,
) -> dict[str, Any]:
    """Calibrate on the validation reviews, three stars included, and return their scores."""
    outputs = model.network.outputs(rated.inputs, clauses.bounds)
    votes, labelled = model.votes(rated.texts, outputs, clauses), rated.labels != NO_LABEL
    labels = rated.labels[labelled]
    if is_kept:
        # Refitted to one source's raters, the calibration would shift the verdicts on all others.
        return metrics.score(labels, calibrated(votes[labelled], model.calibration))
    if is_fine_tuning:
        model.calibration, _ = calibrate(
            votes[labelled], labels, model.calibration, _FINE_TUNING_PULL
        )
    else:
        # The log odds start with equal say, and the clauses with none.
        prior, voters = np.zeros(votes.shape[1] + 1), 1 + bool(model.ngrams)
        prior[:voters] = 1 / voters
        model.calibration, _ = calibrate(votes[labelled], labels, prior)
        model.star_calibration = UNCALIBRATED if has_stars else WITHOUT_STARS
    chances = calibrated(votes, model.calibration)
    if has_stars:
        model.star_calibration = calibrate_stars(
            outputs.scores, chances, rated.stars, model.star_calibration
        )
    return metrics.score(labels, chances[labelled])
