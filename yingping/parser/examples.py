"""What a parser learns from: a treebank's arcs and a teacher's parses, both as soft targets."""

import json
import random
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file
from torch import Tensor

from yingping.core import training
from yingping.core.arrays import consecutive_batches
from yingping.core.progress import Progress
from yingping.parser.biaffine import ParserNetwork, Tokens
from yingping.parser.teacher import Teacher
from yingping.parser.treebank import Sentence
from yingping.text.normalise import fold, normalise
from yingping.text.words import Segmenter

_CHOICES = 4
_WORDS_PER_FILE = 25_000


class ParseExample(NamedTuple):
    words: Tokens
    targets: NDArray[np.float16]
    """[word, 4, choice]: likely heads, their weights, likely relations, and their weights."""


def gold_example(sentence: Sentence, relations: Sequence[str]) -> ParseExample:
    targets = np.zeros((len(sentence.words), 4, _CHOICES), np.float16)
    for position, target in enumerate(targets, start=1):
        arcs = [arc for arc in sentence.arcs if arc.dependent == position]
        arcs = sorted(arcs, key=lambda arc: (arc.head != 0, abs(arc.head - position)))[:_CHOICES]
        target[0, : len(arcs)] = [arc.head for arc in arcs]
        # A tree can keep only one of a word's heads, so the nearest always weighs the most.
        weights = 0.25 ** np.arange(len(arcs))
        target[1, : len(arcs)] = weights / weights.sum()
        target[2, 0], target[3, 0] = relations.index(arcs[0].relation), 1
    return ParseExample(sentence.words, targets)


def sample_sentences(texts: Sequence[str], words: int, avoid: Iterable[Sentence]) -> list[Tokens]:
    """Draw distinct sentences as jieba cuts them, about `words` words, and none of `avoid`."""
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


def taught_examples(
    teacher: ParserNetwork, sentences: Sequence[Tokens], folder: Path, progress: Progress
) -> list[ParseExample]:
    """Have the teacher parse the sentences. Its work is kept in `folder`, so a run can resume."""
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
    """Return the best few choices and their weights, led by `first` if it is given."""
    weights = torch.nn.functional.pad(scores.softmax(dim=2), (0, _CHOICES))
    if first is not None:
        # The tree's own head gains weight, for the tree knows more than one word's scores.
        weights = weights.scatter_add(2, first[..., None], torch.full_like(weights, 1.01))
    weights, choices = weights.topk(_CHOICES, dim=2)
    return (choices * (weights > 0)).float(), weights / weights.sum(dim=2, keepdim=True)
