"""Normalised text to jieba words, in sentences short enough to parse."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yingping.core.arrays import Integers, Ragged, Strings, bounds_of
from yingping.text import tokenizer
from yingping.text.normalise import Normalised, fold, is_punctuation

# Parsing costs the square of a sentence's length. A cap makes a review's cost linear.
MAX_SENTENCE_WORDS = 48
# jieba's search for unknown words costs the square of an unbroken run's length.
_LONGEST_STRETCH = 400
_STRETCH = re.compile(
    rf".{{1,{_LONGEST_STRETCH}}}(?:(?<=[^\w])|\Z)|.{{1,{_LONGEST_STRETCH}}}", re.DOTALL
)
_SENTENCE_ENDS = frozenset("。!?;…")
_CLOSERS = frozenset('”’")》」』】') | _SENTENCE_ENDS
_SPACES = frozenset(" \n")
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
        for text, tokens in zip(texts, self._tokens([text.text for text in texts]), strict=True):
            kept, firsts, lasts, breaks = _drop_spaces(tokens)
            words += kept
            starts += map(text.starts.__getitem__, firsts)
            ends += map(text.ends.__getitem__, lasts)
            sentences += _number_sentences(kept, breaks)
            lengths.append(len(kept))
        columns = (np.array(column, np.int32) for column in (starts, ends, sentences))
        return Words(bounds_of(lengths), Strings.of(words), *columns)

    def _tokens(self, texts: Sequence[str]) -> list[list[str]]:
        # Each text as (stretch, whether it is a user's word).
        parts = [
            [
                (stretch, index % 2)
                for index, piece in enumerate(self._split_at_user_words(text))
                for stretch in ([piece] if index % 2 else _stretches(piece))
            ]
            for text in texts
        ]
        cuts = iter(tokenizer.cut([part for own in parts for part, is_word in own if not is_word]))
        tokens: list[list[str]] = [[] for _ in texts]
        for own_tokens, own in zip(tokens, parts, strict=True):
            for part, is_word in own:
                own_tokens += [part] if is_word else next(cuts)
        return tokens

    def _split_at_user_words(self, text: str) -> list[str]:
        return self._user_words.split(text) if self.dictionary else [text]


def _stretches(text: str) -> list[str]:
    return [text] if len(text) <= _LONGEST_STRETCH else _STRETCH.findall(text)


def _whole_word(word: str) -> str:
    """A pattern under which the entry `ip` does not match inside `trip`."""
    before = "(?<![a-z])" if word[0].isascii() else ""
    after = "(?![a-z])" if word[-1].isascii() else ""
    return before + re.escape(word) + after


def _drop_spaces(tokens: list[str]) -> tuple[list[str], list[int], list[int], set[int]]:
    """Words, their first and last characters, and which words start a line.

    A space between two clauses becomes a comma.
    """
    words = tokens.copy()
    firsts = list(itertools.accumulate(map(len, tokens), initial=0))[:-1]
    lasts = list(itertools.accumulate(map(len, tokens), initial=-1))[1:]
    line_starts = set()
    is_kept, dropped = [True] * len(tokens), 0
    for index in itertools.compress(itertools.count(), map(_SPACES.__contains__, tokens)):
        if tokens[index] == "\n":
            line_starts.add(index - dropped)
        elif _parts_clauses(tokens[index - 1 : index + 2 : 2]):
            words[index] = ","
            continue
        is_kept[index] = False
        dropped += 1
    if dropped:
        words, firsts, lasts = (
            list(itertools.compress(words, is_kept)),
            list(itertools.compress(firsts, is_kept)),
            list(itertools.compress(lasts, is_kept)),
        )
    return words, firsts, lasts, line_starts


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
