"""The whole of training a parser, resumable from the checkpoints in one folder."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from yingping.core.progress import Progress
from yingping.parser import distil
from yingping.parser.fit import ParseExample
from yingping.parser.parses import evaluate
from yingping.parser.student import Student
from yingping.parser.treebank import Sentence


@dataclass(frozen=True)
class ParserTraining:
    encoder: str | None
    """The teacher's BERT. None trains the small parser on the treebank alone."""
    teacher_epochs: int
    words: int
    """How much plain text the teacher parses, shared equally among the sources."""
    epochs: int
    """The student's. Two turns of polishing follow, each a third as long."""


def train_parser(
    treebank: Sequence[Sentence],
    sources: Sequence[Sequence[str]],
    held_out: Sequence[Sentence],
    recipe: ParserTraining,
    checkpoints: Path,
    progress: Progress,
) -> tuple[Student, dict[str, Any]]:
    """The parser, and a record of its training. No sentence of `held_out` is learned from."""
    kept_out = {"".join(sentence.words) for sentence in held_out}
    treebank = [sentence for sentence in treebank if "".join(sentence.words) not in kept_out]
    train, validation = distil.hold_out(treebank)
    record: dict[str, Any] = {"recipe": asdict(recipe), "treebank_sentences": len(treebank)}
    folder = teacher_folder(checkpoints, treebank, recipe)
    teacher = None
    taught: list[ParseExample] = []
    if recipe.encoder:
        teacher, history = distil.train_teacher(
            treebank,
            recipe.encoder,
            recipe.teacher_epochs,
            folder / "teacher.safetensors",
            progress,
        )
        record["teacher_validation_lf"] = history
        avoid = [*treebank, *held_out]
        for texts in sources:
            sentences = distil.sample_sentences(texts, recipe.words // len(sources), avoid)
            taught += distil.teach(teacher, sentences, folder / "parses", progress)
    name = _digest([recipe.epochs, [example.words for example in taught]])
    student, history = distil.train_student(
        treebank, teacher, taught, recipe.epochs, folder / f"student-{name}.safetensors", progress
    )

    def polish(sentences: Sequence[Sentence], turn: int) -> list[float]:
        epochs, checkpoint = -(-recipe.epochs // 3), folder / f"polish-{turn}-{name}.safetensors"
        return distil.polish(
            student, sentences, validation, taught, epochs, turn, checkpoint, progress
        )

    record |= {
        "taught_words": sum(len(example.words) for example in taught),
        "student_validation_lf": history + polish(train, 0),
        "validation": asdict(evaluate(student, validation)),
    }
    # A treebank is small, so once they have given their score the validation sentences teach too.
    polish([*train, *validation], 1)
    return student, record


def teacher_folder(checkpoints: Path, treebank: Sequence[Sentence], recipe: ParserTraining) -> Path:
    """Name the folder by the teacher's inputs, so that no other training resumes from it."""
    content = [[sentence.words, sentence.arcs] for sentence in treebank]
    return checkpoints / _digest([content, recipe.encoder, recipe.teacher_epochs])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]
