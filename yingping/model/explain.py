"""Why a verdict fell as it did: take words out of the text, and see how far it moves."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from yingping.core.arrays import Floats
from yingping.parser.reader import Reader
from yingping.text.normalise import is_punctuation

SHOWN = 5
# Each word costs one reading of the text around it, so a long review is weighed in passages.
_PASSAGE_WORDS = 100
MAX_WORDS_WEIGHED = 1500

Span = tuple[int, int]
Judge = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class WordEffect:
    word: str
    start: int
    end: int
    effect: float
    """The log odds of praise with the word, less those without it."""


@dataclass(frozen=True)
class PairEffect:
    dependent: str
    head: str
    relation: str
    effect: float


@dataclass(frozen=True)
class Explanation:
    words: list[WordEffect]
    pairs: list[PairEffect]


def explain(text: str, reader: Reader, judge: Judge) -> Explanation:
    parses = reader.parse([text])
    spans = list(zip(parses.start.tolist(), parses.end.tolist(), strict=True))
    passages = _passages(spans, parses.sentence_bounds().tolist(), len(text))
    if len(spans) > MAX_WORDS_WEIGHED:
        strength = np.abs(_log_odds(judge([text[start:end] for start, end in passages])))
        strongest = np.argsort(-strength, kind="stable")[: MAX_WORDS_WEIGHED // _PASSAGE_WORDS]
        passages = [passages[index] for index in strongest]
    candidates = [
        span
        for span, word in zip(spans, parses.word.tolist(), strict=True)
        if not is_punctuation(word) and _passage_of(span, passages)
    ]
    effects = _effects(text, [[span] for span in candidates], passages, judge)
    words = [
        WordEffect(text[slice(*candidates[index])], *candidates[index], effect)
        for index, effect in _largest(effects)
    ]
    starts = {word.start for word in words}
    pairs = [
        pair
        for pair in reader.pairs(parses).as_records()
        if starts & {pair["dependent_start"], pair["head_start"]}
    ]
    removals = [
        sorted((pair[f"{role}_start"], pair[f"{role}_end"]) for role in ("dependent", "head"))
        for pair in pairs
    ]
    moved = [(pairs[at], by) for at, by in _largest(_effects(text, removals, passages, judge))]
    return Explanation(
        words, [PairEffect(p["dependent"], p["head"], p["relation"], effect) for p, effect in moved]
    )


def _passages(spans: list[Span], sentence_bounds: list[int], length: int) -> list[Span]:
    firsts = [0]
    for first, end in itertools.pairwise(sentence_bounds):
        if end - firsts[-1] > _PASSAGE_WORDS:
            firsts.append(first)
    edges = [0, *(spans[first][0] for first in firsts[1:]), length]
    return list(itertools.pairwise(edges))


def _passage_of(span: Span, passages: list[Span]) -> Span | None:
    return next((each for each in passages if each[0] <= span[0] < each[1]), None)


def _effects(text: str, removals: list[list[Span]], passages: list[Span], judge: Judge) -> Floats:
    wholes, shortened = [], []
    for spans in removals:
        start, end = _passage_of(spans[0], passages) or (0, len(text))
        edges = [start, *(edge for span in spans for edge in span), end]
        wholes.append(text[start:end])
        shortened.append("".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)))
    distinct = list(dict.fromkeys(wholes + shortened))
    odds = dict(zip(distinct, _log_odds(judge(distinct)), strict=True))
    return np.array([odds[a] - odds[b] for a, b in zip(wholes, shortened, strict=True)])


def _largest(effects: Floats) -> list[tuple[int, float]]:
    order = np.argsort(-np.abs(effects), kind="stable")[:SHOWN].tolist()
    return [(index, effect) for index in order if (effect := round(float(effects[index]), 2))]


def _log_odds(chances: Floats) -> Floats:
    chances = chances.clip(1e-5, 1 - 1e-5)
    return np.log(chances / (1 - chances))
