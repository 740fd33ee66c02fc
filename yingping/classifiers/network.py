"""The recurrent classifier."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yingping.classifiers.inputs import (
    FIRST_CHARACTER,
    LAST_CHARACTER,
    RELATION,
    SYMBOL,
    WORD,
    Inputs,
)
from yingping.classifiers.recipes import RECIPES
from yingping.columns import Floats, Integers
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import FEATURES
from yingping.training import SequenceDropout

CELLS = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}
STARS = 5
_TAG_WIDTH = 12
_WORD_DROPOUT = 0.1
_STEPS_PER_BATCH = 4000


@dataclass(frozen=True)
class Architecture:
    model: str
    cell: str
    bidirectional: bool
    depth: int
    width: int
    reading: str
    dropout: float


class Batch(NamedTuple):
    ids: Tensor
    polarity: Tensor
    lengths: Tensor

    @classmethod
    def of(cls, inputs: Inputs, rows: Integers, device: torch.device) -> "Batch":
        """Padded with zeros. A text with nothing to read is one step of zeros."""
        chosen = inputs.take(rows)
        lengths = np.maximum(chosen.lengths, 1)
        real = np.arange(lengths.max()) < chosen.lengths[:, None]
        ids = np.zeros((*real.shape, chosen.ids.shape[1]), np.int64)
        polarity = np.zeros((*real.shape, len(FEATURES)), np.float32)
        ids[real], polarity[real] = chosen.ids, chosen.polarity
        return cls(*(torch.from_numpy(each).to(device) for each in (ids, polarity, lengths)))


class Network(nn.Module):
    gamma: Tensor

    def __init__(
        self, architecture: Architecture, words: Tensor, characters: Tensor, hmm: Hmm | None
    ) -> None:
        """`words` and `characters` are tables of vectors whose row 0 stands for unknown."""
        super().__init__()
        self.architecture = architecture
        self.recipe = recipe = RECIPES[architecture.model]
        self.words = nn.Embedding.from_pretrained(words)
        self.characters = nn.Embedding.from_pretrained(characters)
        width = words.shape[1] * bool(recipe.words) + 2 * characters.shape[1] * recipe.characters
        self.spelling_width = width
        if hmm and recipe.gamma:
            vectors = hmm.paper_vectors if recipe.gamma == "paper" else hmm.spread_vectors
            table = np.pad(vectors(slice(None)), ((1, 0), (0, 0)))
            self.register_buffer("gamma", torch.from_numpy(table).float(), persistent=False)
            is_narrowed = recipe.gamma == "spread"
            self.narrow = nn.Linear(table.shape[1], _TAG_WIDTH) if is_narrowed else nn.Identity()
            width += _TAG_WIDTH if is_narrowed else table.shape[1]
        if hmm and recipe.polarity:
            self.relations = nn.Embedding(len(hmm.relations) + 1, _TAG_WIDTH)
            width += _TAG_WIDTH + len(FEATURES)
        directions = 1 + architecture.bidirectional
        outputs = directions * architecture.width
        # One module for each direction, as torch's own would read the padding first going back.
        self.layers = nn.ModuleList(
            CELLS[architecture.cell](inputs, architecture.width, batch_first=True)
            for inputs in [width] + [outputs] * (architecture.depth - 1)
            for _ in range(directions)
        )
        self.dropout = SequenceDropout(architecture.dropout)
        self.output = nn.Linear(outputs * (2 if architecture.reading == "pooled" else 1), STARS)

    def embed(self, batch: Batch) -> Tensor:
        """[review, step, width]"""
        ids, recipe = batch.ids, self.recipe
        parts = []
        if recipe.words:
            words = ids[..., WORD]
            if self.training and self.architecture.dropout:
                words = words * (torch.rand(words.shape, device=ids.device) > _WORD_DROPOUT)
            vectors = self.words(words)
            if recipe.words == "triples":
                vectors = nn.functional.avg_pool1d(vectors.mT, 3, stride=1, padding=1).mT
            parts.append(vectors)
        if recipe.characters:
            parts.append(self.characters(ids[..., [FIRST_CHARACTER, LAST_CHARACTER]]).flatten(2))
        if recipe.gamma:
            parts.append(self.narrow(nn.functional.embedding(ids[..., SYMBOL], self.gamma)).float())
        if recipe.polarity:
            parts += [self.relations(ids[..., RELATION]), batch.polarity]
        return torch.cat(parts, dim=2)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """[review, STARS]: a score for each rating."""
        steps = torch.arange(embedded.shape[1], device=lengths.device)
        reviews = torch.arange(len(lengths), device=lengths.device)
        # [review, step]
        real = steps < lengths[:, None]
        mirror = torch.where(real, lengths[:, None] - 1 - steps, steps)
        mirror = (mirror + reviews[:, None] * len(steps)).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view(states.shape)

        directions = 1 + self.architecture.bidirectional
        outputs = [embedded]
        for first in range(0, len(self.layers), directions):
            states = torch.cat([outputs[0], *map(reverse, outputs[1:])], 2) if first else embedded
            states = self.dropout(states)
            outputs = [self.layers[first](states)[0]]
            if directions == 2:
                outputs.append(self.layers[first + 1](reverse(states))[0])
        # Each direction stays in its own order, so its last output is at the same step.
        states = torch.cat(outputs, dim=2)
        if self.architecture.reading == "last":
            summary = states[reviews, lengths - 1]
        else:
            share = (real / lengths[:, None]).to(states.dtype)
            mean = (share[:, None] @ states)[:, 0]
            lowered = states - 4 * ~real[..., None]
            # amax is the quicker to run, and max to train.
            peak = lowered.max(dim=1).values if self.training else lowered.amax(dim=1)
            summary = torch.cat([peak, mean], dim=1)
        scores: Tensor = self.output(self.dropout(summary[:, None])[:, 0])
        return scores.float()

    @torch.no_grad()
    def log_odds(self, inputs: Inputs) -> Floats:
        """Of praise against blame, for each text, before calibration."""
        self.eval()
        device = self.output.weight.device
        odds = np.zeros(len(inputs))
        order = np.argsort(inputs.lengths, kind="stable")
        for rows in padded_batches(order, inputs.lengths, len(order), _STEPS_PER_BATCH):
            batch = Batch.of(inputs, rows, device)
            odds[rows] = praise_odds(self(self.embed(batch), batch.lengths)).cpu().numpy()
        return odds


def praise_odds(scores: Tensor) -> Tensor:
    """Four and five stars against one and two."""
    return scores[:, 3:].logsumexp(dim=1) - scores[:, :2].logsumexp(dim=1)


def padded_batches(
    order: Integers, lengths: Integers, texts: int, steps: int
) -> Iterator[Integers]:
    """Cut `order`, which is shortest first, into batches of at most `texts` and about `steps`."""
    start = 0
    for end, length in enumerate(lengths[order].tolist()):
        if end > start and (end - start == texts or (end - start + 1) * length > steps):
            yield order[start:end]
            start = end
    if len(order):
        yield order[start:]
