"""Fine-tuning the teacher on many reviews' stars, mixed with a few texts' clauses and targets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic

import numpy as np
import torch

from yingping.core import training
from yingping.core.arrays import Floats, Integers, bounds_of, padded_batches
from yingping.core.keys import text_keys
from yingping.core.progress import Progress
from yingping.corpus.marks import TargetLabel
from yingping.model.teacher.network import Teacher
from yingping.model.training.examples import Examples
from yingping.model.training.head_loss import head_loss
from yingping.model.training.soft_labels import ClauseLabels, SoftLabels
from yingping.model.training.targets import targets_and_chances
from yingping.opinions.grammar import Role, role_of
from yingping.opinions.links import Links
from yingping.text.clauses import clause_spans
from yingping.text.words import Words

_BERT_RATE, _HEAD_RATE = 6e-5, 1e-3
# A text with labelled clauses or targets is read this often.
_LABELLED_TURNS = 3
_MASKED_LOSS = 0.08
# Batches grow with the corpus, so that there are about this many.
_STEPS = 2200
_TOKENS_PER_BATCH = 1400, 16_000
_SECONDS_PER_CHECKPOINT = 600


def given_labels(
    texts: Sequence[str],
    words: Words,
    marks: Mapping[int, list[str]],
    targets: Mapping[int, list[TargetLabel]],
) -> SoftLabels:
    """Find the labels of `texts` among `marks` and `targets`, which are keyed by a text's hash."""
    keys = text_keys(texts).tolist()
    clauses = [
        marks[key] if key in marks and len(marks[key]) == len(clause_spans(text)) else []
        for key, text in zip(keys, texts, strict=True)
    ]
    links = [
        _links(words.text(row), targets[key]) if key in targets else []
        for row, key in enumerate(keys)
    ]
    table = np.array([link for own in links for link in own], np.int32).reshape(-1, 6)
    chances = np.eye(2, dtype=np.float32)[table[:, -1]]
    return replace(
        SoftLabels.none(len(texts)),
        clauses=ClauseLabels.of_marks(clauses),
        links=Links(bounds_of(list(map(len, links))), table[:, :-1], chances),
        has_links=np.array([key in targets for key in keys]),
    )


def tune(
    teacher: Teacher, train: Examples, reviews: int, checkpoint: Path, progress: Progress
) -> None:
    """Read `reviews` of the examples, drawn by weight, and the labelled ones."""
    teacher.to(device := training.best_device())
    targets, chances = targets_and_chances(train, False, device)
    is_labelled = train.soft.is_known | train.soft.has_links | (train.soft.clauses.lengths > 0)
    batches = _batches(train.inputs.lengths + 2, chances, np.flatnonzero(is_labelled), reviews)
    batch_size = sum(map(len, batches)) / len(batches)
    heads = [each for name, each in teacher.named_parameters() if not name.startswith("bert.")]
    groups = [(teacher.bert.parameters(), _BERT_RATE), (heads, _HEAD_RATE)]
    optimiser = training.adam(groups, betas=(0.9, 0.99))
    modules = {"teacher": teacher}
    notes = training.resume(checkpoint, modules, optimiser) or {"steps": 0}
    saved = monotonic()
    for step, rows in list(enumerate(batches))[notes["steps"] :]:
        torch.default_generator.manual_seed(step)
        with training.mixed_precision(device):
            reading, guessing = teacher(train.inputs.take(rows), torch.tensor(~is_labelled[rows]))
            loss = head_loss(reading, train.soft.take(rows), teacher.heads)
        verdict, rating = targets.take(rows).losses(reading.stars)
        optimiser.zero_grad()
        ((loss + verdict + rating + _MASKED_LOSS * guessing) / batch_size).backward()
        training.take_step(optimiser, step / len(batches), longest_gradient=5.0)
        if monotonic() - saved > _SECONDS_PER_CHECKPOINT:
            training.save_checkpoint(checkpoint, modules, optimiser, {"steps": step + 1})
            saved = monotonic()
        progress("Tuning the teacher", step + 1, len(batches))


def _batches(lengths: Integers, chances: Floats, labelled: Integers, count: int) -> list[Integers]:
    """Texts of like length go together, and the batches come in a random order."""
    chance = np.random.default_rng(0)
    # Marks at even intervals draw no row twice. In more passes, BERT learns the stars by heart.
    marks = np.linspace(0, chances.sum(), min(count, int(chances.sum())), endpoint=False)
    drawn = np.searchsorted(chances.cumsum(), marks, "right")
    rows = np.concatenate([drawn[~np.isin(drawn, labelled)], labelled.repeat(_LABELLED_TURNS)])
    order = rows[np.argsort(lengths[rows] * chance.uniform(0.95, 1.05, len(rows)))]
    tokens = int(np.clip(lengths[rows].sum() / _STEPS, *_TOKENS_PER_BATCH))
    batches = list(padded_batches(order, lengths, tokens))
    return [batches[index] for index in chance.permutation(len(batches))]


def _links(words: Words, labels: Sequence[TargetLabel]) -> list[tuple[int, ...]]:
    """Turn one text's offsets into rows of `Links.words`, each with its side at the end."""
    roles = [role_of(word) for word in words.word.tolist()]
    is_content = ~np.isin(roles, [Role.PAUSE, Role.FUNCTION])
    links = {}
    for label in labels:
        inside = np.flatnonzero((words.start < label.end) & (words.end > label.start) & is_content)
        if len(inside) and len(roles) > 1:
            first, last = inside[[0, -1]].tolist()
            shared = words.end.clip(max=label.opinion_end) - words.start.clip(label.opinion_start)
            shared[last] = 0
            opinion = int(shared.argmax()) if shared.max() > 0 else last
            links[last, label.is_praise] = first, last, opinion, opinion, last, label.is_praise
    return list(links.values())
