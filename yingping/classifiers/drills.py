"""Drills: short examples of what reviews show too seldom, made from their own clauses.

Reviewers seldom praise by denying a fault: 无聊 is met far more often than 不无聊. A network
fitted to their stars alone learns that both 不 and 无聊 mean blame, and adds the two.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from math import log, sqrt
from random import Random
from typing import NamedTuple

import numpy as np

from yingping.classifiers.examples import Examples
from yingping.columns import Integers, sigmoid
from yingping.corpus.labels import NO_LABEL, balanced_weights

_DEGREE = "实在|非常|特别|十分|超级|相当|比较|有点|有些|略显|过于|很|太|挺|蛮|真"
_FILLER = "真的|真心|还是|也|都|是"
_MODIFIERS = f"(?:{_FILLER}|{_DEGREE}){{0,5}}"
_DENIALS = "没有?(?:什么|啥|任何|一点)?|[毫全]?无|[毫并]?不"
# A whole clause that grades or denies one quality: 剧情实在太拖沓了, 让人很失望, 全程没有尿点.
_GRADED = re.compile(
    rf"(?<!\w)(?P<subject>[^\W不没无但却]{{0,5}}?)"
    rf"(?:{_MODIFIERS}(?P<cause>让我|让人|令人){_MODIFIERS}"
    # Before denial, or else 很无聊 would deny 聊.
    rf"|{_MODIFIERS}(?:{_DEGREE})[的是]?"
    rf"|{_MODIFIERS}(?P<denial>{_DENIALS}))"
    r"(?P<quality>[^\W不没]{1,4}?)[了啊呀的吧]*(?!\w)"
)
_NEGATORS = """不 不 不 不 并不 也不 一点也不 一点都不 一点不 完全不 丝毫不 毫不 绝对不 真的不 真不
    不算 不算太 不是很 不是那么 不太 不怎么 不会 不显得 不觉得 没觉得 没那么 没有那么 没有很
    没有想象中那么 并没有那么 没有说的那么 谈不上 算不上""".split()  # noqa: SIM905
_BEFORE_CAUSE = ["不", "没", "没有", "并没有", "果然没", "不会", "从不", "完全没有"]
_DOUBLE_NEGATORS = "不是不 并非不 不能说不 不可谓不 无法不 没有理由不 不能不 不得不".split()  # noqa: SIM905
_CONTRASTS = ["{},但是{}", "虽然{},但{}", "{},不过{}", "{},可是{}", "本以为{},结果{}"]
_EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]")
_MIN_EMOJI_REVIEWS = 6
_EMOJI_PRIOR = 1.0
# Alone, an emoji is the whole verdict, so its log odds count this many times.
_LONE_FORCE = 2
_MIN_CLAUSES = 3
_MIN_ODDS = 0.9
# A word that is seldom graded only seems so: the 钟 of 十分钟, the 实 of 真实.
_MIN_GRADED_SHARE = 0.012
# The stars of a review this long say half as much about one of its clauses.
_SHORT = 20


class _Rated(NamedTuple):
    text: str
    label: int
    weight: float


@dataclass
class _Quality:
    clauses: list[re.Match[str]] = field(default_factory=list)
    masses: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """Of blame and of praise."""

    @property
    def odds(self) -> float:
        return log((self.masses[1] + 1) / (self.masses[0] + 1))


def make_drills(
    train: Examples, known: Container[str], share: float, seed: int
) -> tuple[list[str], Integers]:
    """Up to `share` as many texts as `train` has, and their labels. `known` is the vocabulary."""
    count, chance = round(share * len(train.texts)), Random(seed)
    if not count:
        return [], np.zeros(0, np.int8)
    weights = balanced_weights(train.labels, train.weights).tolist()
    rows = zip(train.texts, train.labels.tolist(), weights, strict=True)
    rated = [_Rated(*row) for row in rows if row[1] != NO_LABEL]
    drills = _lone_emoji(train, count // 5, chance)
    drills += _negations(rated, known, count - len(drills), chance)
    return [text for text, _ in drills], np.array([label for _, label in drills], np.int8)


def _lone_emoji(train: Examples, most: int, chance: Random) -> list[tuple[str, int]]:
    """Labelled by how its reviews differ from their films'. Beside words, it is hardly needed."""
    # Emoji are rare, so every review counts, an oversized film's too.
    balance = balanced_weights(train.labels, train.weights) / train.weights
    surprises = balance * np.abs(train.labels - sigmoid(train.leans))
    masses: dict[str, list[float]] = defaultdict(lambda: [_EMOJI_PRIOR, _EMOJI_PRIOR])
    met: Counter[str] = Counter()
    for row in np.flatnonzero(train.labels != NO_LABEL):
        for emoji in sorted(set(_EMOJI.findall(train.texts[row]))):
            masses[emoji][train.labels[row]] += surprises[row]
            met[emoji] += 1
    counts = {emoji: n for emoji, n in met.items() if n >= _MIN_EMOJI_REVIEWS}
    if not counts:
        return []
    drawn = chance.choices(
        list(counts), [sqrt(n) for n in counts.values()], k=min(2 * sum(counts.values()), most)
    )
    return [
        (emoji, chance.choices([0, 1], [mass**_LONE_FORCE for mass in masses[emoji]])[0])
        for emoji in drawn
    ]


def _negations(
    rated: list[_Rated], known: Container[str], count: int, chance: Random
) -> list[tuple[str, int]]:
    """Clauses of clear polarity: as written, negated, joined, or set against each other."""
    graded, denied = _clauses_by_polarity(rated, known)
    if not all(graded):
        return []

    def clause(label: int) -> str:
        form = chance.choices(["plain", "denied", "negated", "doubled"], [27, 15, 50, 8])[0]
        if form == "denied" and denied[label]:
            return chance.choice(denied[label])[0]
        found = chance.choice(graded[1 - label if form == "negated" else label])
        if form in ("plain", "denied"):
            return found[0]
        cause = found["cause"] or chance.choice(["让我", "让人", *[""] * 14])
        negators = _BEFORE_CAUSE if cause else _NEGATORS
        negator = chance.choice(_DOUBLE_NEGATORS if form == "doubled" else negators)
        return found["subject"] + negator + cause + found["quality"]

    def text(label: int) -> str:
        form = chance.choices(["alone", "joined", "turned"], [60, 25, 15])[0]
        if form == "turned":
            return chance.choice(_CONTRASTS).format(clause(1 - label), clause(label))
        return clause(label) if form == "alone" else f"{clause(label)},{clause(label)}"

    return [(text(n % 2) + chance.choice(["", "", "。", "!"]), n % 2) for n in range(count)]


def _clauses_by_polarity(
    rated: list[_Rated], known: Container[str]
) -> list[list[list[re.Match[str]]]]:
    """[(graded, denied), (blame, praise)], by the stars of all reviews that use a quality so."""
    qualities: dict[tuple[str, bool], _Quality] = defaultdict(_Quality)
    for text, label, weight in rated:
        for found in _GRADED.finditer(text):
            if found["quality"] in known:
                quality = qualities[found["quality"], bool(found["denial"])]
                quality.clauses.append(found)
                quality.masses[label] += weight * _SHORT / (_SHORT + len(text))
    sides: list[list[list[re.Match[str]]]] = [[[], []], [[], []]]
    everything = "\n".join(review.text for review in rated)
    for (word, is_denied), quality in qualities.items():
        is_polar = len(quality.clauses) >= _MIN_CLAUSES and abs(quality.odds) > _MIN_ODDS
        if is_polar and len(quality.clauses) >= _MIN_GRADED_SHARE * everything.count(word):
            # Fewer of the commonest, so that the network learns the pattern and not the word.
            kept = quality.clauses[: round(2 * sqrt(len(quality.clauses)))]
            sides[is_denied][quality.odds > 0].extend(kept)
    return sides
