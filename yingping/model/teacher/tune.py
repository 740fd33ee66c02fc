"""Tuning the teacher: on many reviews' stars, and then on a few reviews' labelled clauses."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from yingping.core import training
from yingping.core.arrays import Floats, Integers, bounds_of
from yingping.core.progress import Progress
from yingping.core.sides import SIDES
from yingping.core.threads import idle_cores
from yingping.corpus.marks import aspects_of, sides_of
from yingping.corpus.partition import Partition
from yingping.model.inputs import Inputs
from yingping.model.network import STARS
from yingping.model.teacher.network import Teacher, batches_by_length
from yingping.model.training.examples import Examples, film_leans
from yingping.model.training.soft_labels import SoftLabels
from yingping.model.training.targets import Targets, targets_and_chances

_FILM_LEAN = 0.5
_STEPS_PER_CHECKPOINT = 200
_CLAUSE_EPOCHS = 2
_ASPECT_LOSS = 0.6


def tune_on_stars(
    teacher: Teacher,
    texts: Sequence[str],
    partition: Partition,
    rows: Integers,
    checkpoint: Path,
    progress: Progress,
) -> Floats:
    """One pass over `rows` of the normalised `texts`. Returns scores from just before each step.

    Those are soft labels at no cost. They are NaN for the first third, when the teacher is weak.
    """
    targets = _targets(partition, rows, SoftLabels.none(len(rows)))
    tokens = [teacher.whole(texts[row]) for row in rows]
    batches = batches_by_length(tokens, 1400)
    seen = nn.Embedding.from_pretrained(torch.full((len(rows), STARS), torch.nan))

    def loss(step: int) -> Tensor:
        batch = batches[step]
        scores, _ = teacher([tokens[row] for row in batch])
        if step >= len(batches) / 3:
            seen.weight[batch] = scores.detach().cpu()
        verdict, rating = targets.take(batch).to(scores.device).losses(scores)
        return (verdict + rating) * len(batches) / len(rows)

    rates = {teacher.bert: 6e-5, teacher.output: 6e-4}
    _tune(teacher, rates, loss, len(batches), {"seen": seen}, checkpoint, progress, "stars")
    return np.asarray(seen.weight)


def tune_on_clauses(
    teacher: Teacher,
    texts: Sequence[str],
    partition: Partition,
    marked: Mapping[int, list[str]],
    sentences: Mapping[str, str],
    checkpoint: Path,
    progress: Progress,
) -> None:
    """`marked` has the marks of some rows of the original `texts`. Their stars still count."""
    rows, written = np.array(list(marked), int), list(sentences)
    soft = SoftLabels.of_sides(written, sides_of(list(sentences.values())))
    targets = _targets(partition, rows, SoftLabels.none(len(rows)).joined(soft))
    tokens = list(map(teacher.by_clause, [*(texts[row] for row in rows), *written]))
    repeated = zip(sentences.values(), soft.clauses.lengths.tolist(), strict=True)
    marks = [*marked.values(), *([mark] * count for mark, count in repeated)]
    batches = [each for n in range(_CLAUSE_EPOCHS) for each in batches_by_length(tokens, 800, n)]

    def loss(step: int) -> Tensor:
        batch = batches[step]
        scores, clauses = teacher([tokens[row] for row in batch])
        total, rating = targets.take(batch).to(scores.device).losses(scores)
        has_marks = np.repeat(
            [bool(marks[row]) for row in batch], [len(tokens[row]) for row in batch]
        )
        own = [mark for row in batch for mark in marks[row]]
        wanted = [torch.from_numpy(each(own)).to(scores.device) for each in (sides_of, aspects_of)]
        side, aspect = clauses[has_marks, : len(SIDES)], clauses[has_marks, len(SIDES) :]
        total = (total + rating) / 2 - (wanted[0] * side.log_softmax(dim=1)).sum()
        misfit = functional.binary_cross_entropy_with_logits(aspect, wanted[1], reduction="sum")
        summed: Tensor = total + _ASPECT_LOSS * misfit
        return summed / len(tokens) * len(batches) / _CLAUSE_EPOCHS / 2

    rates = {teacher.bert: 5e-5, teacher.output: 1e-4, teacher.clauses: 2e-3}
    _tune(teacher, rates, loss, len(batches), {}, checkpoint, progress, "clauses")


def _targets(partition: Partition, rows: Integers, soft: SoftLabels) -> Targets:
    """For `rows`, which are drawn by weight already, and then for the rest of `soft`."""
    labels, count = partition.labels[rows], len(rows)
    leans = film_leans(partition.films[rows], labels, partition.weights[rows], _FILM_LEAN)
    unread = Inputs(bounds_of([]), np.zeros(0, int), np.zeros(0))
    facts = labels, partition.stars[rows], np.ones(count), leans, partition.is_doubtful[rows]
    examples = Examples(unread, [], *facts, soft.take(np.arange(count)))
    more = soft.take(np.arange(count, len(soft.verdicts)))
    examples = examples.with_soft(unread, [""] * len(more.verdicts), more)
    return targets_and_chances(examples, False, torch.device("cpu"))[0]


def _tune(
    teacher: Teacher,
    rates: Mapping[nn.Module, float],
    loss: Callable[[int], Tensor],
    steps: int,
    kept: Mapping[str, nn.Module],
    checkpoint: Path,
    progress: Progress,
    subject: str,
) -> None:
    """The optimiser steps exact copies of the weights, since BERT's own may be bfloat16."""
    device = teacher.prepare()
    groups = [[each for each in part.parameters() if each.requires_grad] for part in rates]
    copies = [
        [nn.Parameter(each.detach().to(device, torch.float, copy=True)) for each in g]
        for g in groups
    ]
    weights, exact = ([each for group in both for each in group] for both in (groups, copies))
    optimiser = torch.optim.AdamW(
        [{"params": own, "peak": rate} for own, rate in zip(copies, rates.values(), strict=True)],
        betas=(0.9, 0.99),
        weight_decay=0.01,
        fused=True,
    )
    modules = {"exact": nn.ParameterList(exact), **kept}
    notes = training.resume(checkpoint, modules, optimiser) or {"steps": 0}

    @torch.no_grad()
    def round_weights() -> None:
        for weight, value in zip(weights, exact, strict=True):
            weight.copy_(value)

    round_weights()
    for step in range(notes["steps"], steps):
        for value, gradient in zip(exact, torch.autograd.grad(loss(step), weights), strict=True):
            value.grad = gradient.float()
        nn.utils.clip_grad_norm_(exact, 5.0, foreach=True)
        training.set_learning_rate(optimiser, step / steps)
        optimiser.step()
        round_weights()
        if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == steps:
            training.save_checkpoint(checkpoint, modules, optimiser, {"steps": step + 1})
            # Over hours, other work comes and goes. The caller restores the count.
            torch.set_num_threads(idle_cores())
        progress(f"Tuning the teacher on {subject}", step + 1, steps)
