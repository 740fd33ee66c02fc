"""What a film's reviews talk about: aspects, other targets, and the pairs particular to it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from yingping.columns import Floats, Integers
from yingping.opinions.aspects import OTHER
from yingping.report.reviews import Mentions, rows_by
from yingping.report.shares import Share, share_of

_OTHER_TARGETS = 10
_PAIRS = 14
# With fewer opinions than this, one that is voiced once is still worth showing.
_FEW_MENTIONS = 40
_FEWEST_ELSEWHERE = 50

Pair = tuple[str, str, bool]


@dataclass(frozen=True)
class Topic:
    name: str
    praise: Integers
    """Mentions: one for each review that praises it."""
    blame: Integers
    praised: Share | None
    """Praise as a share of both."""

    @property
    def size(self) -> int:
        return len(self.praise) + len(self.blame)


@dataclass(frozen=True)
class PairCount:
    target: str
    opinion: str
    is_praise: bool
    mentions: Integers
    """One for each review."""


def aspect_topics(
    mentions: Mentions, rows: Integers, names: list[str], weights: Floats
) -> list[Topic]:
    """`rows` are one film's mentions, and `weights` has one for every review of the collection."""
    groups = rows_by(mentions.aspect[rows], rows)
    return [_topic(name, mentions, groups[name], weights) for name in names if name in groups]


def other_topics(mentions: Mentions, rows: Integers, weights: Floats) -> list[Topic]:
    fewest = 1 if len(rows) < _FEW_MENTIONS else 2
    rows = rows[mentions.aspect[rows] == OTHER]
    groups = rows_by(mentions.target[rows], rows)
    voiced = {name: len(set(mentions.review[own].tolist())) for name, own in groups.items()}
    return [
        _topic(name, mentions, groups[name], weights)
        for name, count in Counter(voiced).most_common(_OTHER_TARGETS)
        if count >= fewest
    ]


def count_pairs(mentions: Mentions, rows: Integers) -> Counter[Pair]:
    return Counter(_pairs(mentions, rows))


def particular_pairs(
    mentions: Mentions, rows: Integers, everywhere: Counter[Pair]
) -> tuple[list[PairCount], bool]:
    """The film's pairs, and whether there were other films to measure them against.

    They are ranked by how many standard deviations their count lies above what the film's part
    of all opinions would give. Without other films, they are ranked by count.
    """
    groups = rows_by(_pairs(mentions, rows), rows)
    total = everywhere.total()
    is_compared = total - len(rows) >= _FEWEST_ELSEWHERE
    part = len(rows) / total if is_compared else 0.0
    fewest = 1 if len(rows) < _FEW_MENTIONS else 2
    ranked = []
    for pair, own in groups.items():
        excess = len(own) - everywhere[pair] * part
        if len(own) >= fewest and excess > 0 and len(own := _once_each(mentions, own)) >= fewest:
            spread = (everywhere[pair] * part * (1 - part) + 1) ** 0.5
            ranked.append((excess / spread, PairCount(pair[0], pair[1], pair[2], own)))
    ranked.sort(key=lambda each: -each[0])
    return [pair for _, pair in ranked[:_PAIRS]], is_compared


def _pairs(mentions: Mentions, rows: Integers) -> list[Pair]:
    columns = (mentions.target[rows], mentions.opinion[rows], mentions.is_praise[rows].tolist())
    return list(zip(*columns, strict=True))


def _topic(name: str, mentions: Mentions, rows: Integers, weights: Floats) -> Topic:
    is_praise = mentions.is_praise[rows]
    praise, blame = _once_each(mentions, rows[is_praise]), _once_each(mentions, rows[~is_praise])
    both = np.concatenate([praise, blame])
    praised = share_of(mentions.is_praise[both], weights[mentions.review[both]])
    return Topic(name, praise, blame, praised)


def _once_each(mentions: Mentions, rows: Integers) -> Integers:
    """A review that says one thing twice counts once, by its surest mention."""
    surest_first = rows[np.argsort(-mentions.confidence[rows], kind="stable")]
    return surest_first[np.unique(mentions.review[surest_first], return_index=True)[1]]
