"""The network's training loop: early stopping, weight averaging and checkpoints."""

import copy
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim.swa_utils import get_ema_multi_avg_fn

from yingping.core import training
from yingping.core.arrays import Floats, Integers, padded_batches
from yingping.core.errors import YingpingError
from yingping.core.progress import Progress
from yingping.core.settings import TrainSettings
from yingping.evaluation import metrics
from yingping.model.logistic import calibrate, calibrated
from yingping.model.network import Network
from yingping.model.training.examples import Examples
from yingping.model.training.gradients import AT_ONCE, gradients
from yingping.model.training.targets import targets_and_chances
from yingping.model.training.tuning import VectorTuner

_MIN_STEPS_PER_EPOCH = 60
# A second pass over a small corpus brings an epoch nearer to this.
_WANTED_STEPS_PER_EPOCH = 250
_MOST_PADDED_STEPS_PER_TEXT = 200
_REPORTS_IN_FIXED_RUN = 10


def fit_network(
    network: Network,
    train: Examples,
    validation: Examples,
    settings: TrainSettings,
    checkpoint: Path,
    progress: Progress,
    is_trained: bool = False,
) -> list[dict[str, Any]]:
    """Train `network` in place, and return each epoch's scores.

    It ends as it was at its best epoch, unless the run has a fixed length. A trained network that
    must `keep` a share of its weights ends as the average of its first and last weights.
    """
    keep = settings.keep if is_trained else 0
    first = copy.deepcopy(network.state_dict()) if keep else {}
    device = training.best_device()
    is_plain = settings.optimiser == "sgd"
    # In evaluation mode, cuDNN would keep nothing for the backward pass.
    learner = copy.deepcopy(network).to(device).train()
    average = learner if is_plain else copy.deepcopy(network).to(device)
    weights, averaged = (
        [weight for weight in each.parameters() if weight.requires_grad]
        for each in (learner, average)
    )
    optimiser = _optimiser(weights, settings, is_trained)
    is_tuning = settings.vector_rate and not is_plain
    tuner = VectorTuner([learner.words, learner.characters] if is_tuning else [])
    modules = {"best": network, "learner": learner, "tuner": tuner}
    modules |= {} if is_plain else {"average": average}
    notes = training.resume(checkpoint, modules, optimiser)
    history: list[dict[str, Any]] = notes["history"] if notes else []
    if is_trained and not history:
        history.append({"epoch": 0, "train_loss": None} | _validate(average, validation))
    targets, chances = targets_and_chances(train, is_plain, device, settings.epochs)
    epochs, steps = _schedule(train.inputs.lengths, chances, settings, is_trained)
    for epoch in range(history[-1]["epoch"] if history else 0, epochs):
        if not settings.steps and history and epoch - _best(history) >= settings.patience:
            break
        total = 0.0
        wanted = len(range(epoch, settings.steps, epochs)) if settings.steps else steps
        batches = islice(_batches(train.inputs.lengths, chances, settings, epoch), wanted)
        results = gradients(
            learner, weights + tuner.weights, train, targets, batches, settings, epoch
        )
        move_average = get_ema_multi_avg_fn(1 - min(1.0, 4 / wanted))
        for step, (loss, found) in enumerate(results):
            total, done = total + loss, (epoch + step / wanted) / epochs
            for weight, gradient in zip(weights, found, strict=False):
                weight.grad = gradient
            tuner.step(found[len(weights) :], settings.vector_rate * training.share_of_peak(done))
            if is_plain:
                optimiser.step()
            else:
                training.take_step(optimiser, done, longest_gradient=2.0)
                move_average(averaged, weights, None)
            progress(f"Training, epoch {epoch + 1} of {epochs}", step + 1, wanted)
        # Weights are stored at half precision, and must fit. NaN fails this too.
        if not all(weight.abs().max() < torch.finfo(torch.half).max for weight in weights):
            raise YingpingError("Training diverged. Lower train.learning_rate and run again.")
        # Each vector moves seldom, so it needs no averaging.
        average.words.load_state_dict(learner.words.state_dict())
        average.characters.load_state_dict(learner.characters.state_dict())
        scores = _validate(average, validation)
        history.append({"epoch": epoch + 1, "train_loss": total / wanted} | scores)
        progress(_describe(history[-1]), epoch + 1, epochs)
        if settings.steps or keep or _best(history) == epoch + 1:
            network.load_state_dict(average.state_dict())
        training.save_checkpoint(checkpoint, modules, optimiser, {"history": history})
    for name, weight in first.items():
        network.state_dict()[name].lerp_(weight, keep)
    return history


def _best(history: list[dict[str, Any]]) -> int:
    return int(min(history, key=lambda scores: scores["validation_loss"])["epoch"])


def _optimiser(
    weights: list[Any], settings: TrainSettings, is_trained: bool
) -> torch.optim.Optimizer:
    if settings.optimiser == "sgd":
        return torch.optim.SGD(weights, lr=settings.learning_rate)
    # At the full rate, a trained network would lose three times as many of its opinions.
    peak = settings.learning_rate / (3 if is_trained else 1)
    return training.adam([(weights, peak)], weight_decay=0.02)


def _schedule(
    lengths: Integers, chances: Floats, settings: TrainSettings, is_trained: bool
) -> tuple[int, int]:
    """Return the number of epochs, and of steps in each."""
    if settings.steps:
        return min(_REPORTS_IN_FIXED_RUN, settings.steps), 0
    steps = len(_one_pass(lengths, chances, settings, 0, 0))
    fewest = _MIN_STEPS_PER_EPOCH // (4 if is_trained else 1)
    return settings.epochs, max(steps, min(2 * steps, _WANTED_STEPS_PER_EPOCH), fewest)


def _batches(
    lengths: Integers, chances: Floats, settings: TrainSettings, epoch: int
) -> Iterator[Integers]:
    """Yield batches of rows without end, in one pass after another."""
    for turn in count():
        yield from _one_pass(lengths, chances, settings, epoch, turn)


def _one_pass(
    lengths: Integers, chances: Floats, settings: TrainSettings, epoch: int, turn: int
) -> list[Integers]:
    """Reviews of like length go together, so that little time is spent on padding."""
    chance = np.random.default_rng([settings.seed, epoch, turn])
    # A review's turns come at even intervals, so that none is passed over by luck.
    phases = np.random.default_rng(settings.seed).random(len(chances))
    rows = np.flatnonzero((phases + (epoch + turn) * chances) % 1 < chances)
    order = rows[np.argsort(lengths[rows] + chance.random(len(rows)))]
    steps = settings.batch * _MOST_PADDED_STEPS_PER_TEXT
    batches = list(padded_batches(order, lengths, steps, settings.batch))
    # Batches that run side by side are neighbours in length, or one would wait for the other.
    groups = [batches[start : start + AT_ONCE] for start in range(0, len(batches), AT_ONCE)]
    groups[:-1] = [groups[index] for index in chance.permutation(len(groups) - 1)]
    return [batch for group in groups for batch in group]


def _describe(scores: dict[str, Any]) -> str:
    return (
        f"After epoch {scores['epoch']}, validation has balanced accuracy "
        f"{scores['validation_accuracy']:.3f} and loss {scores['validation_loss']:.4f}"
    )


def _validate(network: Network, validation: Examples) -> dict[str, Any]:
    """Score after calibration, with both classes weighted equally, as the model will be used."""
    votes = network.outputs(validation.inputs).log_odds[:, None]
    calibration, loss = calibrate(votes, validation.labels)
    scores = metrics.score(validation.labels, calibrated(votes, calibration))
    return {
        "validation_loss": loss,
        "validation_accuracy": scores["balanced_accuracy"],
        "validation_auc": scores["auc"],
    }
