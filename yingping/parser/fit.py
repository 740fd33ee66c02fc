"""One training loop for teacher and student: gold arcs and a teacher's are both soft targets."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from yingping.core import training
from yingping.core.progress import Progress
from yingping.parser.biaffine import ParserNetwork, Tokens, equal_length_batches
from yingping.parser.parses import evaluate
from yingping.parser.treebank import Sentence

CHOICES = 4


@dataclass(frozen=True, slots=True)
class ParseExample:
    """A sentence and what to learn from it.

    `targets` is [word, 4, choice]: likely heads, their weights, likely relations to the first
    of those heads, and their weights.
    """

    words: Tokens
    targets: NDArray[np.float16]


def gold_example(sentence: Sentence, relations: Sequence[str]) -> ParseExample:
    targets = np.zeros((len(sentence.words), 4, CHOICES), np.float16)
    for position, target in enumerate(targets, start=1):
        arcs = [arc for arc in sentence.arcs if arc.dependent == position]
        arcs = sorted(arcs, key=lambda arc: (arc.head != 0, abs(arc.head - position)))[:CHOICES]
        target[0, : len(arcs)] = [arc.head for arc in arcs]
        # A tree can keep one of a word's heads, so lean steadily to the nearest.
        weights = 0.25 ** np.arange(len(arcs))
        target[1, : len(arcs)] = weights / weights.sum()
        target[2, 0], target[3, 0] = relations.index(arcs[0].relation), 1
    return ParseExample(sentence.words, targets)


def fit(
    network: ParserNetwork,
    optimiser: torch.optim.Optimizer,
    examples: Sequence[ParseExample],
    validation: Sequence[Sentence],
    *,
    epochs: int,
    words_per_step: int,
    checkpoint: Path,
    progress: Progress,
    cooling: float = 1.0,
) -> list[float]:
    """Train in place, from the checkpoint if there is one. Returns each epoch's validation LF.

    `cooling` is how much of the way to zero the learning rate falls.
    """
    device = network.scorer.root.device
    notes = training.resume(checkpoint, {"network": network}, optimiser)
    history: list[float] = notes["lf"] if notes else []
    for epoch in range(len(history), epochs):
        torch.manual_seed(epoch)
        chance = random.Random(epoch)
        shuffled = chance.sample(list(examples), len(examples))
        batches = list(equal_length_batches([each.words for each in shuffled], words_per_step))
        chance.shuffle(batches)
        so_far = f", validation LF {history[-1]:.3f}" if history else ""
        activity = f"{type(network).__name__} epoch {epoch + 1} of {epochs}{so_far}"
        network.train()
        for step, rows in enumerate(batches):
            training.set_learning_rate(optimiser, cooling * (epoch + step / len(batches)) / epochs)
            with training.mixed_precision(device):
                loss = _loss(network, [shuffled[row] for row in rows]) / words_per_step
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0)
            optimiser.step()
            progress(activity, step + 1, len(batches))
        with training.mixed_precision(device):
            history.append(evaluate(network, validation).lf)
        training.save_checkpoint(checkpoint, {"network": network}, optimiser, {"lf": history})
    return history


def _loss(network: ParserNetwork, examples: Sequence[ParseExample]) -> Tensor:
    arc_scores, roles = network.scorer(network([example.words for example in examples]))
    targets = torch.from_numpy(np.stack([example.targets for example in examples]))
    # each [sentence, word, choice]
    heads, head_weights, labels, label_weights = targets.to(arc_scores).unbind(dim=2)
    label_scores = network.scorer.label_scores(roles, heads[..., 0].long())
    arcs = arc_scores.log_softmax(dim=2).gather(2, heads.long()) * head_weights
    relations = label_scores.log_softmax(dim=2).gather(2, labels.long()) * label_weights
    loss: Tensor = -(arcs.sum() + relations.sum())
    return loss
