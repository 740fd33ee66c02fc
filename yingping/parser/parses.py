"""Words with a semantic arc each: what every parser gives, and its written forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

import numpy as np

from yingping.core.arrays import Integers, Strings
from yingping.parser.treebank import ParserAccuracy, Sentence, as_sentence, score
from yingping.text.normalise import fold
from yingping.text.words import Words


class Parser(Protocol):
    def parse(self, sentences: Sequence[Sequence[str]]) -> list[tuple[list[int], list[str]]]:
        """Each sentence's heads, counted from 1 with 0 for the root, and relations."""


@dataclass(frozen=True)
class Parses(Words):
    head: Integers
    """The head's position among its text's words, or -1 for a sentence's root."""
    relation: Strings

    def as_sentences(self) -> list[Sentence]:
        edges = self.sentence_bounds()
        heads = np.where(self.head < 0, 0, self.head + 1 - _words_before_sentence(self))
        relations = self.relation.tolist()
        return [
            as_sentence(words, heads[start:end].tolist(), relations[start:end])
            for words, start, end in zip(self.sentences(), edges, edges[1:], strict=False)
        ]

    def as_records(self) -> list[list[dict[str, Any]]]:
        """A list of words for each sentence, numbered as in CoNLL, with offsets into the text."""
        spans = zip(self.start.tolist(), self.end.tolist(), strict=True)
        return [
            [
                {"id": arc.dependent, "word": word, "head": arc.head, "relation": arc.relation}
                | dict(zip(("start", "end"), next(spans), strict=True))
                for word, arc in zip(sentence.words, sentence.arcs, strict=True)
            ]
            for sentence in self.as_sentences()
        ]


def parse_words(parser: Parser, words: Words) -> Parses:
    parsed = parser.parse(words.sentences())
    heads = np.fromiter(chain.from_iterable(heads for heads, _ in parsed), np.int32)
    heads = np.where(heads == 0, -1, heads - 1 + _words_before_sentence(words)).astype(np.int32)
    relations = Strings.of(list(chain.from_iterable(relations for _, relations in parsed)))
    return Parses(
        words.bounds, words.word, words.start, words.end, words.sentence, heads, relations
    )


def evaluate(parser: Parser, gold: Sequence[Sentence]) -> ParserAccuracy:
    """Score a parser on a treebank's own word boundaries."""
    words = [[fold(word) or word for word in sentence.words] for sentence in gold]
    return score(gold, trees(parser, words))


def trees(parser: Parser, sentences: Sequence[Sequence[str]]) -> list[Sentence]:
    parses = zip(sentences, parser.parse(sentences), strict=True)
    return [as_sentence(words, *parse) for words, parse in parses]


def _words_before_sentence(words: Words) -> Integers:
    edges = words.sentence_bounds()
    before: Integers = np.repeat(edges[:-1], np.diff(edges)) - words.per_item(words.bounds[:-1])
    return before
