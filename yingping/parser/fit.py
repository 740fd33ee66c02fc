"""The training loop that the parser's teacher and its students share."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from yingping.core import training
from yingping.core.progress import Progress
from yingping.parser.biaffine import ParserNetwork, equal_length_batches
from yingping.parser.examples import ParseExample
from yingping.parser.parses import evaluate
from yingping.parser.treebank import Sentence


@dataclass(frozen=True)
class Trainer:
    validation: Sequence[Sentence]
    checkpoints: Path
    progress: Progress

    def fit(
        self,
        name: str,
        network: ParserNetwork,
        examples: Sequence[ParseExample],
        epochs: int,
        rate: float,
        words_per_step: int = 1600,
    ) -> list[float]:
        """Train in place, resuming the checkpoint `name`. Return each epoch's validation LF."""
        network.to(device := training.best_device())
        checkpoint, optimiser = self.checkpoints / f"{name}.safetensors", network.optimiser(rate)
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
                with training.mixed_precision(device):
                    loss = _loss(network, [shuffled[row] for row in rows]) / words_per_step
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                done = network.share_of_schedule * (epoch + step / len(batches)) / epochs
                training.take_step(optimiser, done, longest_gradient=3.0)
                self.progress(activity, step + 1, len(batches))
            with training.mixed_precision(device):
                history.append(evaluate(network, self.validation).lf)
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
