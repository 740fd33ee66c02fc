"""Drills: short extra examples of what whole reviews show too seldom.

Reviewers seldom praise by denying a fault: 无聊 is met far more often than 不无聊. A network
fitted to their stars alone learns that both 不 and 无聊 mean blame, and adds the two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt

import numpy as np

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.sides import ASPECTS, BLAME, NO_SIDE, PRAISE, SIDES
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.model.training.examples import Examples
from yingping.model.training.soft_labels import ClauseLabels, SoftLabels
from yingping.text.clauses import clause_spans

_MOST_COPIES = 4
_EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]")
_MIN_EMOJI_REVIEWS = 6
_EMOJI_PRIOR = 1.0
# Alone, an emoji is the whole verdict, so its log odds count this many times.
_LONE_FORCE = 2
_CLEAR_SIDE = 0.7


def make_drills(
    train: Examples, originals: Sequence[str], sentences: Mapping[str, str], share: float, seed: int
) -> tuple[list[str], SoftLabels]:
    """Make up to `share` as many texts as `train` has: emoji, `sentences` and taught clauses."""
    count, chance = round(share * len(train.texts)), np.random.default_rng(seed)
    emoji, emoji_sides = _lone_emoji(train, count // 30, chance)
    order = np.tile(chance.permutation(len(sentences)), _MOST_COPIES)[: count - len(emoji)]
    written = np.array(list(sentences), object)[order].tolist()
    clauses, rows = _lone_clauses(train, originals, count - len(emoji + written), chance)
    taught = train.soft.clauses
    parts = [
        _of_one_clause(emoji_sides, np.zeros((len(emoji), len(ASPECTS)), np.float32)),
        SoftLabels.of_sentences(sentences).take(order),
        _of_one_clause(taught.sides[rows], taught.aspects[rows]),
    ]
    return emoji + written + clauses, SoftLabels.join(parts)


def _of_one_clause(sides: Floats, aspects: Floats) -> SoftLabels:
    return SoftLabels.of_sides(sides, ClauseLabels(np.arange(len(sides) + 1), sides, aspects))


def _lone_emoji(
    train: Examples, most: int, chance: np.random.Generator
) -> tuple[list[str], Floats]:
    """Label each emoji by how its reviews differ from the others of their films."""
    # Emoji are rare, so every review counts, an oversized film's too.
    balance = balanced_weights(train.labels, train.weights) / train.weights
    surprises = balance * np.abs(train.labels - sigmoid(train.leans))
    masses: dict[str, Floats] = defaultdict(lambda: np.full(2, _EMOJI_PRIOR))
    met: Counter[str] = Counter()
    for row in np.flatnonzero(train.labels != NO_LABEL).tolist():
        for emoji in sorted(set(_EMOJI.findall(train.texts[row]))):
            masses[emoji][train.labels[row]] += surprises[row]
            met[emoji] += 1
    copies = [
        each for each, n in met.items() if n >= _MIN_EMOJI_REVIEWS for _ in range(round(sqrt(n)))
    ]
    drawn = [copies[row] for row in chance.permutation(len(copies))[:most]]
    sides = np.zeros((len(drawn), len(SIDES)), np.float32)
    for row, emoji in enumerate(drawn):
        forces = masses[emoji] ** _LONE_FORCE
        sides[row, [BLAME, PRAISE]] = forces / forces.sum()
    return drawn, sides


def _lone_clauses(
    train: Examples, originals: Sequence[str], most: int, chance: np.random.Generator
) -> tuple[list[str], Integers]:
    """Take clear clauses out of their reviews, few of them of no side. Return their rows too."""
    labelled = train.soft.clauses
    owners = labelled.per_item(np.arange(len(labelled)))
    is_clear = (labelled.sides.max(axis=1) > _CLEAR_SIDE) & (labelled.lengths[owners] > 1)
    rows = np.flatnonzero(is_clear)
    turns = chance.exponential(size=len(rows)) * (1 + 2 * labelled.sides[rows, NO_SIDE])
    rows = rows[np.argsort(turns)[:most]]
    texts = []
    for row in rows.tolist():
        text = originals[owners[row]]
        start, end = clause_spans(text)[row - labelled.bounds[owners[row]]]
        texts.append(text[start:end].rstrip(",，;； \n"))
    return texts, rows
