"""A light parser, taught by a full one. MHMM features need a quick parse more than a fine one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from yingping.core import training
from yingping.core.errors import YingpingError
from yingping.core.progress import Progress
from yingping.parser import distil
from yingping.parser.fit import fit
from yingping.parser.parses import evaluate
from yingping.parser.student import LIGHT, Student
from yingping.parser.treebank import as_sentence

_VOCABULARY = 12_000
_MIN_SENTENCES = 100
_SENTENCES_PER_HELD_OUT = 50


def shrink(
    full: Student, texts: Sequence[str], words: int, epochs: int, progress: Progress
) -> tuple[Student, dict[str, Any]]:
    """The light parser, and a record with its agreement on sentences that it did not learn."""
    sentences = distil.sample_sentences(texts, words, avoid=())
    if len(sentences) < _MIN_SENTENCES:
        raise YingpingError(
            f"The reviews have {len(sentences)} distinct sentences, which is too few to learn "
            f"from. Give at least {_MIN_SENTENCES}; a good parser needs tens of thousands."
        )
    held = len(sentences) // _SENTENCES_PER_HELD_OUT
    held_out, sentences = sentences[:held], sentences[held:]
    parses = zip(held_out, full.parse(held_out), strict=True)
    validation = [as_sentence(sentence, *parse) for sentence, parse in parses]

    counts = Counter(word for sentence in sentences for word in sentence)
    common = [word for word, _ in counts.most_common(_VOCABULARY)]
    torch.manual_seed(0)
    light = Student(full.relations, common, "".join(full.characters), LIGHT)
    # They are principal components, so the first say the most.
    light.character_vectors.weight[:] = full.character_vectors.weight[:, : LIGHT.character_width]
    light.dropout.p = 0
    light.to(device := training.best_device())
    with TemporaryDirectory() as scratch:
        examples = distil.teach(full.to(device), sentences, Path(scratch), progress)
        fit(
            light, distil.student_optimiser(light, 8e-3), examples, validation,
            epochs=epochs, words_per_step=1600, checkpoint=Path(scratch, "c"), progress=progress,
        )  # fmt: skip
    agreement = asdict(evaluate(light, validation))
    return light, {"taught_words": counts.total(), "epochs": epochs, "agreement": agreement}
