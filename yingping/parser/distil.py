"""Train the teacher on a treebank, let it parse plain text, and train the student on both."""

import json
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor

from yingping.core import training
from yingping.core.arrays import consecutive_batches
from yingping.core.encoder import principal_components
from yingping.core.errors import YingpingError
from yingping.core.progress import Progress
from yingping.parser.biaffine import ParserNetwork, Tokens
from yingping.parser.fit import CHOICES, ParseExample, fit, gold_example
from yingping.parser.grafting import graft
from yingping.parser.student import Shape, Student
from yingping.parser.teacher import Teacher
from yingping.parser.treebank import Sentence
from yingping.text.normalise import fold, normalise
from yingping.text.words import Segmenter

VALIDATION_SHARE = 16
MAX_VOCABULARY = 16_000
# Gold arcs are few beside the teacher's, and better.
GOLD_REPEATS = 2
_GRAFTS = 6
_POLISHING_DROPOUT = (0.15, 0.2)
_WORDS_PER_FILE = 25_000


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


def relations_of(treebank: Sequence[Sentence]) -> list[str]:
    return sorted({arc.relation for sentence in treebank for arc in sentence.arcs} | {"Root"})


def train_teacher(
    treebank: Sequence[Sentence], encoder: str, epochs: int, checkpoint: Path, progress: Progress
) -> tuple[Teacher, list[float]]:
    train, validation = hold_out(treebank)
    torch.manual_seed(0)
    teacher = Teacher(relations_of(treebank), encoder).to(training.best_device())
    tuned = [weight for weight in teacher.bert.parameters() if weight.requires_grad]
    new = [*teacher.context.parameters(), *teacher.scorer.parameters()]
    optimiser = torch.optim.AdamW(
        [{"params": tuned, "peak": 1.2e-4}, {"params": new, "peak": 2e-3}],
        betas=(0.9, 0.98),
        fused=True,
    )
    examples = [gold_example(sentence, teacher.relations) for sentence in train]
    history = fit(
        teacher, optimiser, examples, validation,
        epochs=epochs, words_per_step=400, checkpoint=checkpoint, progress=progress, cooling=2 / 3,
    )  # fmt: skip
    return teacher, history


def sample_sentences(texts: Sequence[str], words: int, avoid: Iterable[Sentence]) -> list[Tokens]:
    """Distinct sentences as jieba cuts them, about `words` words in all, and none of `avoid`."""
    seen = {_letters(fold("".join(sentence.words))) for sentence in avoid}
    shuffled = random.Random(0).sample(list(texts), len(texts))
    sample: list[Tokens] = []
    for rows in consecutive_batches(map(len, shuffled), 50_000):
        for sentence in Segmenter().cut(list(map(normalise, shuffled[rows]))).sentences():
            if (letters := _letters("".join(sentence))) not in seen:
                seen.add(letters)
                sample.append(sentence)
                if (words := words - len(sentence)) <= 0:
                    return sample
    return sample


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def teach(
    teacher: ParserNetwork, sentences: Sequence[Tokens], folder: Path, progress: Progress
) -> list[ParseExample]:
    """The teacher's likeliest heads and relations, kept in `folder` as they are made."""
    # BERT pads characters, so sentences go together that are alike in those too.
    sentences = sorted(sentences, key=lambda words: (len(words), sum(map(len, words))))
    examples: list[ParseExample] = []
    for rows in consecutive_batches(map(len, sentences), _WORDS_PER_FILE):
        part = sentences[rows]
        path = folder / f"{zlib.crc32(json.dumps(part).encode()):08x}-{len(part)}.safetensors"
        if not path.exists():
            training.save_tensors(path, {"targets": _soft_targets(teacher, part)})
        edges = np.cumsum([len(words) for words in part])[:-1]
        examples += map(ParseExample, part, np.split(load_file(path)["targets"], edges))
        progress("Teacher parsing text", rows.stop, len(sentences))
    return examples


def _soft_targets(teacher: ParserNetwork, sentences: Sequence[Tokens]) -> Tensor:
    targets: dict[int, Tensor] = {}
    teacher.eval()
    with training.mixed_precision(device := teacher.scorer.root.device):
        # Cast once here, and not again for every batch.
        if isinstance(teacher, Teacher) and torch.is_autocast_enabled(device.type):
            teacher.bert.bfloat16()
        for rows, arc_scores, heads, label_scores in teacher.analyse(sentences):
            choices = [*_likeliest(arc_scores, heads), *_likeliest(label_scores, None)]
            targets.update(zip(rows, torch.stack(choices, dim=2).half().cpu(), strict=True))
    return torch.cat([targets[row][: len(words)] for row, words in enumerate(sentences)])


def _likeliest(scores: Tensor, first: Tensor | None) -> tuple[Tensor, Tensor]:
    """The best few choices and their weights, led by `first` if it is given."""
    weights = torch.nn.functional.pad(scores.softmax(dim=2), (0, CHOICES))
    if first is not None:
        # The tree's own head gains weight, for the tree knows more than one word's scores.
        weights = weights.scatter_add(2, first[..., None], torch.full_like(weights, 1.01))
    weights, choices = weights.topk(CHOICES, dim=2)
    return (choices * (weights > 0)).float(), weights / weights.sum(dim=2, keepdim=True)


def train_student(
    treebank: Sequence[Sentence],
    teacher: Teacher | None,
    taught: Sequence[ParseExample],
    epochs: int,
    checkpoint: Path,
    progress: Progress,
) -> tuple[Student, list[float]]:
    train, validation = hold_out(treebank)
    relations = relations_of(treebank)
    examples = [*[gold_example(sentence, relations) for sentence in train] * GOLD_REPEATS, *taught]
    counts = Counter(word for example in examples for word in example.words)
    words = [word for word, count in counts.most_common(MAX_VOCABULARY) if count > GOLD_REPEATS]
    torch.manual_seed(0)
    shape = Shape()
    characters, vectors = _character_vectors(teacher, counts, shape.character_width)
    student = Student(relations, words, characters, shape)
    student.character_vectors.weight[1:] = vectors
    student.to(training.best_device())
    history = fit(
        student, student_optimiser(student, 3e-3), examples, validation,
        epochs=epochs, words_per_step=1200 if taught else 400,
        checkpoint=checkpoint, progress=progress,
    )  # fmt: skip
    return student, history


def polish(
    student: Student,
    train: Sequence[Sentence],
    validation: Sequence[Sentence],
    taught: Sequence[ParseExample],
    epochs: int,
    turn: int,
    checkpoint: Path,
    progress: Progress,
) -> list[float]:
    """Fine-tune on newly grafted sentences, since the student has memorised the treebank."""
    gold = [
        gold_example(each, student.relations) for each in [*train, *graft(train, _GRAFTS, turn)]
    ]
    student.dropout.p = _POLISHING_DROPOUT[turn]
    return fit(
        student, student_optimiser(student, 1.5e-3), [*gold, *taught], validation,
        epochs=epochs, words_per_step=1600, checkpoint=checkpoint, progress=progress,
    )  # fmt: skip


def student_optimiser(student: Student, peak: float) -> torch.optim.Optimizer:
    weights = [each for each in student.parameters() if each.requires_grad]
    return torch.optim.AdamW(
        [{"params": weights, "peak": peak}], betas=(0.9, 0.98), weight_decay=0.03, fused=True
    )


def _character_vectors(
    teacher: Teacher | None, words: Iterable[str], width: int
) -> tuple[str, Tensor]:
    """The principal components of BERT's character embeddings; without a teacher, noise."""
    if teacher is None:
        characters = "".join(sorted(set("".join(words))))
        return characters, torch.randn(len(characters), width)
    characters = "".join(
        token for token in sorted(teacher.vocabulary) if len(token) == 1 and fold(token) == token
    )
    rows = [teacher.vocabulary[char] for char in characters]
    embeddings = teacher.bert.embeddings.word_embeddings.weight.detach().cpu()[rows].float()
    return characters, principal_components(embeddings, width)
