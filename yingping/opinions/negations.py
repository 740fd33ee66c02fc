"""Data augmentation: labelled verdicts said again under negation, which real labels seldom hold."""

import random
from collections import Counter
from collections.abc import Iterable

import numpy as np

from yingping.core.sides import BLAME, MIDDLING, PRAISE, SIDES
from yingping.opinions.aspects import built_in_aspects
from yingping.opinions.fit import LabelledText, TargetLabel
from yingping.opinions.network import LEARNED_ASPECTS

_DEGREES = ("很", "太", "挺", "非常", "特别", "有点")
# What may stand between a target and its opinion word and keep the side, and what turns it.
_KEEPING = ("", "很", "真的很", "还是很", "比想象中", "不能更", "不是一般的", "不得不说很")
_TURNING = (
    *("不", "并不", "也不", "不算", "不算太", "不太", "不是很", "不怎么", "一点也不", "一点都不"),
    *("谈不上", "算不上", "没那么", "没有那么", "没有想象中那么", "并没有很", "完全不", "倒也不"),
)
_ENDS = ("", "", "。", "！")


def negated_verdicts(
    labelled: Iterable[LabelledText], count: int, share: float
) -> list[LabelledText]:
    """Short sentences such as 台词没有想象中那么尴尬, from pairs that the labels hold plainly."""
    pairs, chance = _plain_pairs(labelled), random.Random(0)
    made = []
    for target, word, was_praise in chance.choices(pairs, k=count) if pairs else ():
        link = chance.choice(_KEEPING + _TURNING)
        is_praise = was_praise != (link in _TURNING)
        sides = np.zeros((1, len(SIDES)))
        sides[0, PRAISE if is_praise else BLAME] = 1
        if is_praise and not was_praise:
            # 不算差 is faint praise.
            sides[0, [MIDDLING, PRAISE]] = 0.3, 0.7
        aspects = np.array([[name == built_in_aspects().of(target) for name in LEARNED_ASPECTS]])
        text, sentiment = target + link + word, "positive" if is_praise else "negative"
        label = TargetLabel(0, len(target), sentiment, len(target + link), len(text))
        text += chance.choice(_ENDS)
        made.append(LabelledText(text, np.nan, sides, aspects, [label], share))
    return made


def _plain_pairs(labelled: Iterable[LabelledText]) -> list[tuple[str, str, bool]]:
    """Target, opinion word and side, where only a degree word parts the two: 剧情很精彩."""
    pairs = []
    for each in labelled:
        for label in each.targets or ():
            target = each.text[label.start : label.end]
            word = each.text[label.opinion_start : label.opinion_end]
            is_plain = each.text[label.end : label.opinion_start] in _DEGREES
            is_listed = built_in_aspects().of(target) in LEARNED_ASPECTS
            if is_plain and is_listed and 0 < len(word) < 3 and word[0] not in "不没一":
                pairs.append((target, word, label.sentiment == "positive"))
    sides = Counter((word, is_praise) for _, word, is_praise in pairs)
    return sorted({pair for pair in pairs if not sides[pair[1], not pair[2]]})
