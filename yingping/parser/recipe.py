"""How parsers are made: a full one from a treebank and a BERT, and a light one from a full one."""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from yingping.core import training
from yingping.core.errors import YingpingError
from yingping.core.progress import Progress
from yingping.parser.examples import ParseExample, gold_example, sample_sentences, taught_examples
from yingping.parser.fit import Trainer
from yingping.parser.grafting import graft
from yingping.parser.parses import evaluate, trees
from yingping.parser.student import LIGHT, Shape, Student
from yingping.parser.teacher import Teacher
from yingping.parser.treebank import ROOT, Sentence
from yingping.text.normalise import fold

_VALIDATE_ONE_IN, _LIGHT_VALIDATE_ONE_IN = 16, 50
_VOCABULARY, _LIGHT_VOCABULARY = 16_000, 12_000
# Gold arcs are few beside the teacher's, and better.
_GOLD_REPEATS = 2
_GRAFTS = 6
_MIN_SENTENCES = 100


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
    """Return the parser and a record of its training. It learns no sentence of `held_out`."""
    kept_out = {"".join(sentence.words) for sentence in held_out}
    treebank = [sentence for sentence in treebank if "".join(sentence.words) not in kept_out]
    train, validation = _split(treebank)
    relations = sorted({arc.relation for sentence in treebank for arc in sentence.arcs} | {ROOT})
    gold = [gold_example(sentence, relations) for sentence in train]
    record: dict[str, Any] = {"recipe": asdict(recipe), "treebank_sentences": len(treebank)}
    # Checkpoints are named by what they learn from, so that no other training resumes them.
    content = [[sentence.words, sentence.arcs] for sentence in treebank]
    folder = checkpoints / _digest([content, recipe.encoder, recipe.teacher_epochs])
    trainer, teacher = Trainer(validation, folder, progress), None

    taught: list[ParseExample] = []
    if recipe.encoder:
        torch.manual_seed(0)
        teacher = Teacher(relations, recipe.encoder)
        record["teacher_validation_lf"] = trainer.fit(
            "teacher", teacher, gold, recipe.teacher_epochs, rate=2e-3, words_per_step=400
        )
        for texts in sources:
            sample = sample_sentences(texts, recipe.words // len(sources), [*treebank, *held_out])
            taught += taught_examples(teacher, sample, folder / "parses", progress)

    name = _digest([recipe.epochs, [example.words for example in taught]])
    examples, words_per_step = gold * _GOLD_REPEATS + taught, 1200 if taught else 400
    student = _untrained_student(relations, examples, teacher)
    history = trainer.fit(f"student-{name}", student, examples, recipe.epochs, 3e-3, words_per_step)

    def polish(sentences: list[Sentence], turn: int, dropout: float) -> list[float]:
        """Fine-tune on newly grafted sentences, since the student has memorised the treebank."""
        grafted = sentences + graft(sentences, _GRAFTS, seed=turn)
        examples = [gold_example(sentence, relations) for sentence in grafted] + taught
        student.dropout.p, epochs = dropout, ceil(recipe.epochs / 3)
        return trainer.fit(f"polish-{turn}-{name}", student, examples, epochs, rate=1.5e-3)

    record |= {
        "taught_words": sum(len(example.words) for example in taught),
        "student_validation_lf": history + polish(train, turn=0, dropout=0.15),
        "validation": asdict(evaluate(student, validation)),
    }
    # A treebank is small, so once they have given their score the validation sentences teach too.
    polish(train + validation, turn=1, dropout=0.2)
    return student, record


def shrink(
    full: Student, texts: Sequence[str], words: int, epochs: int, progress: Progress
) -> tuple[Student, dict[str, Any]]:
    """Return a light parser, and a record of how it agrees with `full` on held-out sentences."""
    sentences = sample_sentences(texts, words, avoid=())
    if len(sentences) < _MIN_SENTENCES:
        raise YingpingError(
            f"The reviews have {len(sentences)} distinct sentences, which is too few to learn "
            f"from. Give at least {_MIN_SENTENCES}; a good parser needs tens of thousands."
        )
    held = len(sentences) // _LIGHT_VALIDATE_ONE_IN
    validation, sentences = trees(full, sentences[:held]), sentences[held:]
    counts = Counter(word for sentence in sentences for word in sentence)
    common = [word for word, _ in counts.most_common(_LIGHT_VOCABULARY)]
    torch.manual_seed(0)
    light = Student(full.relations, common, "".join(full.characters), LIGHT)
    # They are principal components, so the first say the most.
    light.character_vectors.weight[:] = full.character_vectors.weight[:, : LIGHT.character_width]
    light.dropout.p = 0
    full.to(training.best_device())
    with TemporaryDirectory() as scratch:
        taught = taught_examples(full, sentences, Path(scratch), progress)
        Trainer(validation, Path(scratch), progress).fit("light", light, taught, epochs, rate=8e-3)
    agreement = asdict(evaluate(light, validation))
    return light, {"taught_words": counts.total(), "epochs": epochs, "agreement": agreement}


def _split(treebank: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Return training and validation sentences, spelled as the parser will meet them."""
    train: list[Sentence] = []
    validation: list[Sentence] = []
    for sentence in treebank:
        words = [fold(word) or word for word in sentence.words]
        is_held = zlib.crc32("".join(words).encode()) % _VALIDATE_ONE_IN == 0
        (validation if is_held else train).append(Sentence(words, sentence.arcs))
    if not train or not validation:
        raise YingpingError(
            f"{len(treebank)} sentences are too few to hold some out for validation. "
            "Give a treebank of a few hundred or more."
        )
    return train, validation


def _untrained_student(
    relations: list[str], examples: list[ParseExample], teacher: Teacher | None
) -> Student:
    """Its character vectors come from the teacher's BERT. Without one, they are noise."""
    counts = Counter(word for example in examples for word in example.words)
    words = [word for word, count in counts.most_common(_VOCABULARY) if count > _GOLD_REPEATS]
    torch.manual_seed(0)
    if teacher:
        characters, vectors = teacher.character_vectors(Shape.character_width)
    else:
        characters = "".join(sorted(set("".join(counts))))
        vectors = torch.randn(len(characters), Shape.character_width)
    student = Student(relations, words, characters, Shape())
    student.character_vectors.weight[1:] = vectors
    return student


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]
