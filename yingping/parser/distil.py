"""Train the teacher on a treebank, let it parse plain text, and train the student on both."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import torch

from yingping import training
from yingping.errors import YingpingError
from yingping.parser.fit import fit, gold_lesson
from yingping.parser.teacher import Teacher
from yingping.parser.treebank import Sentence
from yingping.text.normalise import fold

VALIDATION_SHARE = 16


def hold_out(treebank: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Training and validation sentences, spelled as the parser will meet them."""
    train: list[Sentence] = []
    validation: list[Sentence] = []
    for sentence in treebank:
        words = [fold(word) or word for word in sentence.words]
        is_held = zlib.crc32("".join(words).encode()) % VALIDATION_SHARE == 0
        (validation if is_held else train).append(Sentence(words, sentence.arcs))
    if not train or not validation:
        raise YingpingError(
            f"{len(treebank)} sentences are too few to hold some out for validation. "
            "Give a treebank of a few hundred or more."
        )
    return train, validation


def train_teacher(
    treebank: Sequence[Sentence],
    encoder: str,
    epochs: int,
    checkpoint: Path,
    progress: training.Progress,
) -> tuple[Teacher, list[float]]:
    train, validation = hold_out(treebank)
    relations = sorted({arc.relation for sentence in treebank for arc in sentence.arcs})
    torch.manual_seed(0)
    teacher = Teacher(relations, encoder).to(training.best_device())
    tuned = [weight for weight in teacher.bert.parameters() if weight.requires_grad]
    new = [*teacher.context.parameters(), *teacher.scorer.parameters()]
    optimiser = torch.optim.AdamW(
        [{"params": tuned, "peak": 1.2e-4}, {"params": new, "peak": 2e-3}],
        betas=(0.9, 0.98),
        fused=True,
    )
    lessons = [gold_lesson(sentence, relations) for sentence in train]
    history = fit(
        teacher, optimiser, lessons, validation,
        epochs=epochs, words_per_step=400, checkpoint=checkpoint, progress=progress,
    )  # fmt: skip
    return teacher, history
