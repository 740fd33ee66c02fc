"""Normalised text to jieba words, in sentences short enough to parse."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from yingping.columns import Integers, Ragged, Strings, bounds_of
from yingping.text.normalise import Normalised, fold, is_punctuation
from yingping.text.tokenizer import tokenizer

# Parsing costs the square of a sentence's length. A cap makes a review's cost linear.
MAX_SENTENCE_WORDS = 48
# jieba's search for unknown words costs the square of an unbroken run's length.
_STRETCH = re.compile(r".{1,400}(?:(?<=[^\w])|\Z)|.{1,400}", re.DOTALL)
_SENTENCE_ENDS = frozenset("。!?;…")
_CLOSERS = frozenset('”’")》」』】') | _SENTENCE_ENDS
_PAUSES = frozenset(",:、.~")


@dataclass(frozen=True)
class Words(Ragged):
    word: Strings
    start: Integers
    """Where the word begins in the original text."""
    end: Integers
    sentence: Integers
    """Which of its text's sentences holds the word, from 0."""

    def sentences(self) -> list[list[str]]:
        words = self.word.tolist()
        edges = self.sentence_bounds().tolist()
        return [words[start:end] for start, end in itertools.pairwise(edges)]

    def sentence_bounds(self) -> Integers:
        return np.union1d(self.bounds, np.flatnonzero(np.diff(self.sentence)) + 1)


class Segmenter:
    """jieba, with a user's dictionary whose words are never cut apart."""

    def __init__(self, dictionary: Sequence[str] = ()) -> None:
        self.dictionary = sorted({fold(word).strip() for word in dictionary} - {""})
        longest_first = sorted(self.dictionary, key=len, reverse=True)
        # Matched ahead of jieba, whose own user words cannot hold a dot or a space: 克里斯·诺兰.
        self._user_words = re.compile(f"({'|'.join(map(_whole_word, longest_first)) or '(?!)'})")

    def cut(self, texts: Sequence[Normalised]) -> Words:
        words: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        sentences: list[int] = []
        lengths = []
        for text in texts:
            kept, spans, breaks = _drop_spaces(list(self._tokens(text.text)))
            words += kept
            starts += [text.starts[start] for start, _ in spans]
            ends += [text.ends[end - 1] for _, end in spans]
            sentences += _number_sentences(kept, breaks)
            lengths.append(len(kept))
        columns = (np.array(column, np.int32) for column in (starts, ends, sentences))
        return Words(bounds_of(lengths), Strings.of(words), *columns)

    def _tokens(self, text: str) -> Iterator[str]:
        pieces = self._user_words.split(text) if self.dictionary else [text]
        for index, piece in enumerate(pieces):
            if index % 2:
                yield piece
            else:
                for stretch in _STRETCH.findall(piece):
                    yield from tokenizer().cut(stretch)


def _whole_word(word: str) -> str:
    """A pattern under which the entry `ip` does not match inside `trip`."""
    before = "(?<![a-z])" if word[0].isascii() else ""
    after = "(?![a-z])" if word[-1].isascii() else ""
    return before + re.escape(word) + after


def _drop_spaces(tokens: list[str]) -> tuple[list[str], list[tuple[int, int]], set[int]]:
    """Words, their spans, and which of them start a line. A space may stand for a comma."""
    words: list[str] = []
    spans = []
    line_starts = set()
    end = 0
    for index, token in enumerate(tokens):
        start, end = end, end + len(token)
        if token == "\n":
            line_starts.add(len(words))
        elif token != " " or _parts_clauses(tokens[index - 1 : index + 2 : 2]):
            words.append("," if token == " " else token)
            spans.append((start, end))
    return words, spans, line_starts


def _parts_clauses(neighbours: list[str]) -> bool:
    return len(neighbours) == 2 and all(
        not word.isascii() and not is_punctuation(word) for word in neighbours
    )


def _number_sentences(words: list[str], line_starts: set[int]) -> list[int]:
    numbers: list[int] = []
    number = first = pause = 0
    ended = False
    for index, word in enumerate(words):
        if index in line_starts or (ended and word not in _CLOSERS):
            boundary = index
        elif index - first == MAX_SENTENCE_WORDS:
            boundary = pause if pause > first else index
        else:
            boundary = first
        if boundary > first:
            numbers += [number] * (boundary - first)
            number, first, ended = number + 1, boundary, False
        if word in _SENTENCE_ENDS:
            ended = True
        elif word in _PAUSES:
            pause = index + 1
    return numbers + [number] * (len(words) - first)
