"""Sentences with semantic arcs, their CoNLL form, and how two sets of them are scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from yingping.core.errors import YingpingError

ROOT = "Root"
_CONLL_COLUMNS = 8


class Arc(NamedTuple):
    """Words count from 1, and head 0 is the root, as in CoNLL."""

    dependent: int
    head: int
    relation: str


@dataclass(frozen=True, slots=True)
class Sentence:
    """In a treebank a word may have several heads. A parser gives each word one."""

    words: list[str]
    arcs: list[Arc]


@dataclass(frozen=True, slots=True)
class ParserAccuracy:
    """F1 over labelled and unlabelled arcs, punctuation included."""

    lf: float
    uf: float
    sentences: int


def as_sentence(words: Sequence[str], heads: Sequence[int], relations: Sequence[str]) -> Sentence:
    arcs = zip(range(1, len(words) + 1), heads, relations, strict=True)
    return Sentence(list(words), [Arc(*arc) for arc in arcs])


def parse_conll(content: str) -> list[Sentence]:
    sentences = []
    words: list[str] = []
    arcs: list[Arc] = []
    for number, line in enumerate([*content.splitlines(), ""], start=1):
        if line.startswith("#"):
            continue
        if line.strip():
            word, arc = _parse_line(line, number, len(words))
            words[arc.dependent - 1 :] = [word]
            arcs.append(arc)
        elif words:
            if max(arc.head for arc in arcs) > len(words):
                raise YingpingError(
                    f"The sentence that ends at line {number - 1} has a head beyond its last "
                    "word. Mend it and try again."
                )
            sentences.append(Sentence(words, arcs))
            words, arcs = [], []
    if not sentences:
        raise YingpingError("It holds no sentences. Give a treebank in CoNLL format.")
    return sentences


def _parse_line(line: str, number: int, words_so_far: int) -> tuple[str, Arc]:
    cells = line.split("\t")
    if len(cells) < _CONLL_COLUMNS or not (cells[0].isdecimal() and cells[6].isdecimal()):
        raise YingpingError(
            f"Line {number} is not CoNLL. It needs tab-separated columns, with the word's "
            "number first, the word second, its head seventh and the relation eighth."
        )
    position = int(cells[0])
    if position == 0 or position not in (words_so_far, words_so_far + 1):
        raise YingpingError(
            f"Line {number} has word number {position} after {words_so_far}. "
            "Number words from 1, with a blank line between sentences."
        )
    return cells[1], Arc(position, int(cells[6]), cells[7].strip())


def format_conll(sentences: Iterable[Sentence]) -> str:
    lines = []
    for sentence in sentences:
        for dependent, head, relation in sentence.arcs:
            word = sentence.words[dependent - 1]
            lines.append(f"{dependent}\t{word}\t{word}\t_\t_\t_\t{head}\t{relation}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> ParserAccuracy:
    labelled = unlabelled = total = 0
    for truth, guess in zip(gold, predicted, strict=True):
        labelled += len(set(truth.arcs) & set(guess.arcs))
        unlabelled += len({arc[:2] for arc in truth.arcs} & {arc[:2] for arc in guess.arcs})
        total += len(truth.arcs) + len(guess.arcs)
    return ParserAccuracy(2 * labelled / total, 2 * unlabelled / total, len(gold))
