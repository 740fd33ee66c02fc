"""The recurrent classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yingping.core.arrays import Integers, padded_batches
from yingping.core.catalogue import CLASSIFIERS
from yingping.core.layers import Linear, read_both_ways
from yingping.core.sides import SIDES
from yingping.hmm.mhmm import Hmm
from yingping.hmm.polarity import FEATURES
from yingping.model.heads import STARS, Heads, Outputs, Places, Reading, collect_outputs
from yingping.model.inputs import (
    FIRST_CHARACTER,
    LAST_CHARACTER,
    RELATION,
    SYMBOL,
    WORD,
    Inputs,
)

CELLS = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}
# The fields of `Architecture` that are settings under [train].
SETTINGS = ("model", "cell", "bidirectional", "depth", "width", "projection", "reading", "dropout")
_TAG_WIDTH = 12
_HEAD_WIDTH = 144
_WORD_DROPOUT = 0.1
_STEPS_PER_BATCH = 2500
# About what one more batch costs.
_MOST_PADDING = 150
_CLEAR_SIDE = 0.8
# Draws dropout in training. Each batch has its own, so that batches can run side by side.
Noise = torch.Generator | None


@dataclass(frozen=True)
class Architecture:
    model: str
    cell: str
    bidirectional: bool
    depth: int
    width: int
    reading: str
    dropout: float
    projection: int = 0
    sides: bool = False
    """Whether it has learned the sides of clauses. If not, their star scores stand in."""
    heads: int = 0
    """The width of its `Heads`, which give opinions too. 0 means that it has none."""


class Batch(NamedTuple):
    ids: Tensor
    polarity: Tensor
    lengths: Tensor
    words: Tensor
    """The steps that are no padding, as rows among all steps."""
    places: Places

    @classmethod
    def of(cls, inputs: Inputs, rows: Integers, device: torch.device) -> "Batch":
        """Pad the texts with zeros. A text with nothing to read is one step of zeros."""
        chosen = inputs.take(rows)
        lengths = np.maximum(chosen.lengths, 1)
        real = np.arange(lengths.max()) < chosen.lengths[:, None]
        ids = np.zeros((*real.shape, chosen.ids.shape[1]), np.int64)
        polarity = np.zeros((*real.shape, len(FEATURES)), np.float32)
        ids[real], polarity[real] = chosen.ids, chosen.polarity
        arrays = ids, polarity, lengths, np.flatnonzero(real)
        tensors = [torch.from_numpy(each).to(device) for each in arrays]
        return cls._make([*tensors, Places.of(chosen, device)])


class Network(nn.Module):
    gamma: Tensor

    def __init__(
        self, architecture: Architecture, words: Tensor, characters: Tensor, hmm: Hmm | None
    ) -> None:
        """`words` and `characters` are tables of vectors whose row 0 stands for unknown."""
        super().__init__()
        self.architecture = architecture
        self.design = design = CLASSIFIERS[architecture.model]
        self.words = nn.Embedding.from_pretrained(words)
        self.characters = nn.Embedding.from_pretrained(characters)
        width = words.shape[1] * bool(design.words) + 2 * characters.shape[1] * design.characters
        self.spelling_width = width
        if width and architecture.projection:
            self.project = Linear(width, architecture.projection)
            width = architecture.projection
        if hmm and design.gamma:
            vectors = hmm.paper_vectors if design.gamma == "paper" else hmm.spread_vectors
            table = np.pad(vectors(slice(None)), ((1, 0), (0, 0)))
            self.register_buffer("gamma", torch.from_numpy(table).float(), persistent=False)
            is_narrowed = design.gamma == "spread"
            self.narrow = nn.Linear(table.shape[1], _TAG_WIDTH) if is_narrowed else nn.Identity()
            width += _TAG_WIDTH if is_narrowed else table.shape[1]
        if hmm and design.polarity:
            self.relations = nn.Embedding(len(hmm.relations) + 1, _TAG_WIDTH)
            width += _TAG_WIDTH + len(FEATURES)
        directions = 1 + architecture.bidirectional
        outputs = directions * architecture.width
        self.layers = nn.ModuleList(
            CELLS[architecture.cell](inputs, architecture.width, batch_first=True)
            for inputs in [width] + [outputs] * (architecture.depth - 1)
            for _ in range(directions)
        )
        self.output = nn.Linear(outputs * (2 if architecture.reading == "pooled" else 1), STARS)
        self.seen_width = outputs + width
        self.heads = Heads(self.seen_width, architecture.heads) if architecture.heads else None
        if architecture.sides and not self.heads:
            self.sides = nn.Linear(2 * outputs, len(SIDES))

    def add_heads(self) -> None:
        """Add untrained heads, which replace any layer for sides."""
        self._modules.pop("sides", None)
        self.architecture = replace(self.architecture, sides=True, heads=_HEAD_WIDTH)
        self.heads = Heads(self.seen_width, _HEAD_WIDTH)

    def embed(self, batch: Batch, noise: Noise = None) -> Tensor:
        """[review, step, width]: each word's spelling, and then its pair's MHMM features."""
        return torch.cat([*self._spelling(batch, noise), *self._pair_features(batch)], dim=2)

    def projected(self, embedded: Tensor, noise: Noise = None) -> Tensor:
        """Narrow the spelling in what `embed` gave."""
        inputs = self._dropout(embedded, noise)
        if not (self.spelling_width and self.architecture.projection):
            return inputs
        spelling = nn.functional.gelu(self.project(inputs[..., : self.spelling_width]))
        return torch.cat([spelling, inputs[..., self.spelling_width :].to(spelling.dtype)], dim=2)

    def forward(
        self, inputs: Tensor, batch: Batch, noise: Noise = None, clauses: bool = True
    ) -> Reading:
        """Score each text's stars and, unless `clauses` is false, each clause."""
        directions, lengths = 1 + self.architecture.bidirectional, batch.lengths
        # [review, step, width]
        states = inputs
        for first in range(0, len(self.layers), directions):
            states = self._dropout(states, noise) if first else states
            if directions == 2:
                states = read_both_ways(self.layers[first], self.layers[first + 1], states, lengths)
            else:
                states = self.layers[first](states)[0]
        stars = self._star_scores(states, lengths, noise)
        if not clauses:
            return Reading(batch.places, stars, stars[:0])
        # The heads also see each word as it is alone, so the states need not carry its aspect.
        seen = torch.cat([states, inputs.to(states.dtype)], dim=2) if self.heads else states
        words = seen.flatten(0, 1).index_select(0, batch.words)
        if self.heads:
            return self.heads.forward(words, stars, batch.places)
        return Reading(batch.places, stars, self._side_scores(words.float(), batch.places))

    def _spelling(self, batch: Batch, noise: Noise = None) -> Iterator[Tensor]:
        ids, design = batch.ids, self.design
        if design.words:
            words = ids[..., WORD]
            if noise and self.architecture.dropout:
                words = words * _kept(words.shape, _WORD_DROPOUT, noise)
            vectors = self.words(words)
            if design.words == "triples":
                # Padding shares the unknown word's vector, which training moves.
                steps = torch.arange(ids.shape[1], device=ids.device)
                vectors = vectors * (steps < batch.lengths[:, None])[..., None]
                vectors = nn.functional.avg_pool1d(vectors.mT, 3, stride=1, padding=1).mT
            yield vectors
        if design.characters:
            yield self.characters(ids[..., [FIRST_CHARACTER, LAST_CHARACTER]]).flatten(2)

    def _pair_features(self, batch: Batch) -> Iterator[Tensor]:
        if self.design.gamma:
            yield self.narrow(nn.functional.embedding(batch.ids[..., SYMBOL], self.gamma)).float()
        if self.design.polarity:
            yield from (self.relations(batch.ids[..., RELATION]), batch.polarity)

    def _star_scores(self, states: Tensor, lengths: Tensor, noise: Noise) -> Tensor:
        """[review, STARS]"""
        if self.architecture.reading == "last":
            last = states[torch.arange(len(lengths)), lengths - 1]
            width = self.architecture.width
            summary = torch.cat([last[:, :width], states[:, 0, width:]], dim=1)
        else:
            real = torch.arange(states.shape[1], device=lengths.device) < lengths[:, None]
            share = (real / lengths[:, None]).to(states.dtype)
            mean = (share[:, None] @ states)[:, 0]
            lowered = states - 4 * ~real[..., None]
            # amax is the quicker to run, and max to train.
            peak = lowered.max(dim=1).values if noise else lowered.amax(dim=1)
            summary = torch.cat([peak, mean], dim=1)
        scores: Tensor = self.output(self._dropout(summary[:, None], noise)[:, 0])
        return scores.float()

    def _side_scores(self, words: Tensor, places: Places) -> Tensor:
        """[clause, SIDES], for a network without heads."""
        peak = places.peaks(words)
        sums = torch.zeros_like(peak).index_add(0, places.clause, words)
        mean = sums / places.clause.bincount()[:, None]
        summary = torch.cat([peak, mean], dim=1)
        if self.architecture.sides:
            scores: Tensor = self.sides(summary)
            return scores.float()
        stars = self.output(summary if self.architecture.reading == "pooled" else mean).float()
        blame, praise = stars[:, :2].logsumexp(dim=1), stars[:, 3:].logsumexp(dim=1)
        # A clause takes no side unless one side clearly outweighs the other.
        return torch.stack([blame, stars[:, 2], praise, (blame + praise) / 2 + _CLEAR_SIDE], dim=1)

    def _dropout(self, states: Tensor, noise: Noise) -> Tensor:
        """Use one mask for all steps of a review, since masks are slow to draw."""
        if not (noise and (share := self.architecture.dropout)):
            return states
        return states * (_kept(states[:, :1].shape, share, noise).to(states.dtype) / (1 - share))

    @torch.no_grad()
    def outputs(
        self, inputs: Inputs, clause_bounds: Integers | None = None, opinions: bool = False
    ) -> Outputs:
        """Clauses are kept if their bounds are given, and aspects and links with `opinions`."""
        bounds = np.zeros(len(inputs) + 1, int) if clause_bounds is None else clause_bounds
        return collect_outputs(self._readings(inputs), bounds, self.heads if opinions else None)

    def _readings(self, inputs: Inputs) -> Iterator[tuple[Integers, Reading]]:
        device, spellings = self.output.weight.device, None
        if self.design.characters:
            # Most words repeat, so each distinct one is projected once. Number 0 is the padding.
            distinct, inputs = inputs.distinct_words()
            one_text = Batch.of(distinct, np.zeros(1, int), device)
            spellings = self.projected(torch.cat([*self._spelling(one_text)], dim=2))[0]
        lengths, order = inputs.lengths, np.argsort(inputs.lengths, kind="stable")
        for rows in padded_batches(order, lengths, _STEPS_PER_BATCH, padding=_MOST_PADDING):
            batch = Batch.of(inputs, rows, device)
            if spellings is None:
                yield rows, self(self.projected(self.embed(batch)), batch)
            else:
                spelling = nn.functional.embedding(batch.ids[..., WORD], spellings)
                yield rows, self(torch.cat([spelling, *self._pair_features(batch)], dim=2), batch)


def _kept(shape: torch.Size, share_dropped: float, noise: torch.Generator) -> Tensor:
    return torch.rand(shape, generator=noise, device=noise.device) > share_dropped
