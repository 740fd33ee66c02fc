"""Train the opinion network on texts that have labels for their clauses, their targets, or both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from yingping.core.arrays import Floats, Integers
from yingping.core.progress import Progress, no_progress
from yingping.core.sides import SIDES
from yingping.core.training import mixed_precision, set_learning_rate
from yingping.opinions.grammar import Role
from yingping.opinions.network import LEARNED_ASPECTS, OpinionNetwork
from yingping.opinions.passages import Batch, Passages

_WORDS_PER_BATCH = 1500
_LEARNING_RATE = 0.004
_WEIGHT_DECAY = 0.1
# A label marks one word of its verdict, and another may serve too.
_UNMARKED_CREDIT = 0.05
_STARS_WEIGHT = 0.3


class TargetLabel(NamedTuple):
    """A labelled target, with the place of the word that judges it if that was marked."""

    start: int
    end: int
    sentiment: str
    opinion_start: int = 0
    opinion_end: int = 0


@dataclass(frozen=True)
class LabelledText:
    text: str
    stars: float = np.nan
    sides: Floats | None = None
    """[clause, SIDES]: chances, with a row for each of `clause_spans(text)`."""
    aspects: Floats | None = None
    """[clause, LEARNED_ASPECTS]"""
    targets: Sequence[TargetLabel] | None = None
    share: float = 1.0
    """The chance that an epoch reads it."""


class _Answers(NamedTuple):
    """NaN, or -1 among whole numbers, stands where there is no label."""

    is_target: Tensor
    """[word, (blame, praise)]: whether the word ends such a target."""
    marked: Tensor
    """[word, (blame, praise), (first, last)]: the rows of that target's opinion words."""
    joins: Tensor
    clauses: Tensor
    """[clause, SIDES and then LEARNED_ASPECTS]"""
    stars: Tensor
    """For each word, its text's, from 0."""


def fit(
    network: OpinionNetwork,
    passages: Passages,
    labelled: Sequence[LabelledText],
    epochs: int,
    progress: Progress = no_progress,
) -> None:
    """In place. `passages` are those of the labelled texts."""
    answers, chance = _answers(passages, labelled), np.random.default_rng(0)
    shares = passages.words.per_item(np.array([each.share for each in labelled]))
    shares = shares[passages.bounds[:-1]]
    # Each passage is read at even intervals, and starts at a point of its own.
    phases = chance.random(len(shares))
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    groups = [{"params": weights, "peak": _LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    network.train()
    for epoch in range(epochs):
        chosen = chance.permutation(np.flatnonzero((phases + epoch * shares) % 1 < shares))
        batches = list(passages.batches(chosen, _WORDS_PER_BATCH))
        for step, index in enumerate(chance.permutation(len(batches))):
            set_learning_rate(optimiser, (epoch + step / len(batches)) / epochs)
            optimiser.zero_grad()
            (_loss(network, batches[index], answers) / 100).backward()
            optimiser.step()
        progress("Training the opinion network", epoch + 1, epochs)
    network.eval()


def _loss(network: OpinionNetwork, batch: Batch, answers: _Answers) -> Tensor:
    with mixed_precision(batch.rows.device):
        read = network(batch)
    wanted = answers.clauses[batch.clauses]
    known = ~wanted[:, 0].isnan()
    sides, aspects = wanted[known].split([len(SIDES), len(LEARNED_ASPECTS)], dim=1)
    loss: Tensor = cross_entropy(read.sides[known], sides, reduction="sum")
    loss += binary_cross_entropy_with_logits(read.aspects[known], aspects, reduction="sum")
    stars = answers.stars[batch.rows[:, 0]]
    loss += cross_entropy(read.stars, stars, ignore_index=-1, reduction="sum") * _STARS_WEIGHT

    joins = answers.joins[batch.rows]
    known = batch.is_word & ~joins.isnan()
    loss += binary_cross_entropy_with_logits(read.joins[known], joins[known], reduction="sum") / 2

    # A target's odds are the sum of its links', so its opinion word need not be marked.
    is_target = answers.is_target[batch.rows]
    known = batch.is_word[..., None] & ~is_target.isnan()
    loss += (read.links.exp().sum(dim=2).log1p() * known).sum()
    passage, word, side = torch.nonzero(known & (is_target == 1), as_tuple=True)
    first, last = answers.marked[batch.rows[passage, word], side].T[..., None]
    rows = batch.rows[passage]
    is_credited = (first < 0) | ((first <= rows) & (rows <= last))
    credit = torch.where(is_credited, 0, np.log(_UNMARKED_CREDIT))
    found: torch.Tensor = (read.links[passage, word, :, side] + credit).logsumexp(dim=1).sum()
    total: torch.Tensor = loss - found
    return total


def _answers(passages: Passages, labelled: Sequence[LabelledText]) -> _Answers:
    words = passages.words
    size = len(words.start)
    is_target = np.full((size, 2), np.nan, np.float32)
    marked, joins = np.full((size, 2, 2), -1), np.full(size, np.nan, np.float32)
    clauses = np.full((len(passages.written_clause), len(SIDES) + len(LEARNED_ASPECTS)), np.nan)
    is_content = ~np.isin(passages.phrases.role, [Role.PAUSE, Role.FUNCTION])

    def overlapping(rows: Integers, start: int, end: int) -> Integers:
        return rows[(words.start[rows] < end) & (words.end[rows] > start)]

    for text, each in enumerate(labelled):
        if not len(rows := np.arange(*words.bounds[text : text + 2])):
            continue
        if each.sides is not None and each.aspects is not None:
            own = slice(passages.clause[rows[0]], passages.clause[rows[-1]] + 1)
            clauses[own] = np.hstack([each.sides, each.aspects])[passages.written_clause[own]]
        if each.targets is None:
            continue
        is_target[rows] = 0
        for label in each.targets:
            inside = overlapping(rows, label.start, label.end)
            if not is_content[inside].any():
                continue
            first, last = inside[is_content[inside]][[0, -1]]
            is_target[last, side := int(label.sentiment == "positive")] = 1
            joins[max(first - 1, rows[0]) : first], joins[first:last] = 0, 1
            verdict = overlapping(rows, label.opinion_start, label.opinion_end)
            if len(verdict := verdict[verdict != last]):
                marked[last, side] = verdict[[0, -1]]
    stars = np.nan_to_num([each.stars for each in labelled]).round().astype(np.int64) - 1
    columns = is_target, marked, joins, clauses.astype(np.float32), words.per_item(stars)
    return _Answers(*map(torch.from_numpy, columns))
