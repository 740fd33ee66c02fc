"""What teacher and student share: a biaffine scorer over word states, and batched parsing."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from yingping.core import training
from yingping.core.layers import Linear
from yingping.parser.decode import best_trees
from yingping.parser.treebank import ROOT

Tokens = Sequence[str]
MAX_DISTANCE = 16


class BiaffineScorer(nn.Module):
    """Dozat and Manning's scorer, with a learned term for the distance to the head."""

    def __init__(self, width: int, arc_width: int, label_width: int, relations: int) -> None:
        super().__init__()
        self.widths = [arc_width, arc_width, label_width, label_width]
        self.root = nn.Parameter(torch.zeros(1, 1, width))
        self.roles = Linear(width, sum(self.widths))
        self.arc = Linear(arc_width, arc_width)
        self.distance = Linear(arc_width, 2 * MAX_DISTANCE + 2)
        self.label = Linear(3 * label_width, relations)
        nn.init.zeros_(self.arc.weight)

    def forward(self, states: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Scores of every arc, and what `label_scores` needs for the arcs that get chosen."""
        count, length, _ = states.shape
        # [sentence, 1 + word, width]
        states = torch.cat([self.root.expand(count, 1, -1).to(states.dtype), states], dim=1)
        roles = functional.leaky_relu(self.roles(states), 0.1, inplace=True)
        dependent, head, label_dependent, label_head = roles.split(self.widths, dim=2)
        dependent = dependent[:, 1:]
        positions = torch.arange(length + 1, device=states.device)
        # [word, head]; the root has a bucket of its own
        buckets = (positions - positions[1:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE)
        buckets = (buckets + MAX_DISTANCE + 1) * (positions > 0)
        # [sentence, word, head]
        scores = (self.arc(dependent) @ head.transpose(1, 2)).float()
        scores = scores + self.distance(dependent).gather(2, buckets.expand(count, -1, -1))
        itself = positions == positions[1:, None]
        return scores.masked_fill(itself, -1e4), (label_dependent[:, 1:], label_head)

    def label_scores(self, roles: tuple[Tensor, Tensor], heads: Tensor) -> Tensor:
        """[sentence, word, relation], for the given heads alone."""
        dependent, candidates = roles
        head = candidates.gather(1, heads[..., None].expand_as(dependent))
        scores: Tensor = self.label(torch.cat([dependent, head, dependent * head], dim=2))
        return scores.float()


class ParserNetwork(nn.Module):
    """A network whose `forward` turns sentences of one length into word states."""

    relations: list[str]
    scorer: BiaffineScorer
    words_per_batch: int
    share_of_schedule = 1.0
    """How much of the learning rate's schedule training goes through."""

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        return training.adam([(self.parameters(), rate)], betas=(0.9, 0.98), weight_decay=0.03)

    def read(self, sentences: Sequence[Tokens]) -> Iterator[tuple[list[int], Tensor]]:
        """Batches of sentences: their rows, and their words' states, which may be padded."""
        for rows in equal_length_batches(sentences, self.words_per_batch):
            yield rows, self([sentences[row] for row in rows])

    @torch.no_grad()
    def analyse(
        self, sentences: Sequence[Tokens]
    ) -> Iterator[tuple[list[int], Tensor, Tensor, Tensor]]:
        """For each batch: its rows, arc scores, the best trees, and their arcs' label scores.

        Whatever lies past a sentence's length is padding.
        """
        root = self.relations.index(ROOT)
        for rows, states in self.read(sentences):
            arc_scores, roles = self.scorer(states)
            lengths = np.array([len(sentences[row]) for row in rows])
            is_padding = np.arange(arc_scores.shape[2]) > lengths[:, None, None]
            arc_scores.masked_fill_(torch.from_numpy(is_padding).to(states.device), -1e4)
            trees = best_trees(arc_scores.cpu().numpy(), lengths)
            heads = torch.from_numpy(trees).to(states.device)
            label_scores = self.scorer.label_scores(roles, heads)
            # The root's arc, and no other, is called Root.
            label_scores[..., root] = torch.where(heads == 0, 1e4, -1e4)
            yield rows, arc_scores, heads, label_scores

    def parse(self, sentences: Sequence[Tokens]) -> list[tuple[list[int], list[str]]]:
        """Each sentence's heads, counted from 1 with 0 for the root, and relations."""
        self.eval()
        parsed: list[tuple[list[int], list[str]]] = [([], [])] * len(sentences)
        names = np.array(self.relations, object)
        for rows, _, heads, label_scores in self.analyse(sentences):
            labels = names[label_scores.cpu().numpy().argmax(axis=2)].tolist()
            for row, row_heads, row_labels in zip(rows, heads.tolist(), labels, strict=True):
                length = len(sentences[row])
                parsed[row] = (row_heads[:length], row_labels[:length])
        return parsed


def equal_length_batches(sentences: Sequence[Tokens], words: int) -> Iterator[list[int]]:
    """Row numbers in batches that need no padding, so no sentence can affect another."""
    order = sorted(range(len(sentences)), key=lambda row: len(sentences[row]))
    for length, group in groupby(order, key=lambda row: len(sentences[row])):
        rows = list(group)
        batches = min(len(rows), -(-len(rows) * length // words))
        for index in range(batches):
            yield rows[index * len(rows) // batches : (index + 1) * len(rows) // batches]
