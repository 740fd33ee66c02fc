"""The closed classes around an opinion: negation, degree and contrast. None has a polarity."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.text.normalise import is_punctuation
from yingping.text.words import Words


class Role(IntEnum):
    CONTENT = 0
    NEGATOR = 1
    STRONG = 2
    SLIGHT = 3
    FILLER = 4
    """May stand between a negator and what it negates."""
    CONTRAST = 5
    FUNCTION = 6
    PAUSE = 7


_CLASSES = {
    Role.NEGATOR: """不 没 没有 无 未 毫无 毫不 全无 没什么 没有什么
        并不 并非 并未 并无 并没 并没有 绝不 绝非 从不
        不是 不算 不太 不大 不够 不怎么 不很 不甚 不再 不会 不能 不曾 不见得 不至于 没啥
        没多 没太 没能 未能 无法 没法 难以 很难 算不上 谈不上 称不上 说不上 缺乏 缺少 欠缺
        也不 都不 还不 真不 很不 太不 更不 不咋""",
    Role.STRONG: """很 太 真 超 最 极 巨 贼 更 非常 特别 十分 极其 极为 极度 超级 相当 真的 真是
        真心 实在 确实 的确 简直 完全 绝对 格外 无比 尤其 尤为 异常 如此 这么 那么 过于 太过 过分
        更加 越来越 根本 丝毫 着实 实在太 颇 颇为 足够""",
    Role.SLIGHT: """有点 有点儿 有些 略 略显 略微 略有 稍 稍显 稍微 稍稍 比较 较 较为 挺 蛮 还算
        算是 多少 勉强 基本 未免""",
    Role.FILLER: """是 算 也 都 还 还是 并 就 又 却 有 会 能 够 怎么 什么 啥 多 一点 一点儿 显得
        觉得 认为 感觉 让 让人 令人 令 人 不得不 不愧 不失 依然 依旧 仍然""",
    Role.CONTRAST: "但 但是 可是 不过 然而 只是",
    Role.FUNCTION: """的 地 得 了 着 过 啊 呀 吧 呢 吗 嘛 哦 啦 和 与 跟 及 以及 而 而且 或 或者
        虽然 虽 因为 所以 如果 在 把 被 对 从 给 为 比 之 我 你 他 她 它 我们 你们 他们 她们 自己
        这 那 这个 那个 这种 这样 这些 那些 一个 其实 就是 可能 已经 居然 竟然""",
}
_ROLES = {word: role for role, words in _CLASSES.items() for word in words.split()}
_ENCLOSERS = frozenset("\"'“”‘’《》「」『』·、")
# jieba leaves many modifiers fused to a short adjective: 很差, 太烂, 不太好.
_FUSED = re.compile(r"((?:并|也|都|还|很|太|真|超|最|极|巨|贼|更|挺|蛮|略|较|不|没)+)(.+)")
# Not 真 or 极, which also begin words of their own: 真实, 极致.
_FUSED_DEGREES = ("很", "太", "挺", "蛮", "略", "不太")
_HALF = re.compile("没[^有错劲啥谁]")
_ASKING = re.compile(r"(.)[不没]\1")
_SUPPOSING = ("如果", "要是", "假如", "若是", "希望", "但愿", "能不能", "能否", "是否")
JOINERS = frozenset(["又", "且", "而", "而且", "并且", "但", "但是", "却", "、", "和"])
_LONGEST_PHRASE = 5
DEGREES = ("plain", "strong", "slight")


def role_of(word: str) -> Role:
    if word in _ROLES:
        return _ROLES[word]
    if word in _ENCLOSERS:
        return Role.FUNCTION
    return Role.PAUSE if is_punctuation(word) else Role.CONTENT


@lru_cache(maxsize=200_000)
def unfuse(word: str) -> tuple[str, bool, int]:
    """The word less the modifiers fused to it, whether they negate it, and their degree."""
    if not (fused := _FUSED.fullmatch(word)):
        return word, False, 0
    roles = [_ROLES[char] for char in fused[1]]
    degree = 1 if Role.STRONG in roles else 2 if Role.SLIGHT in roles else 0
    return fused[2], roles.count(Role.NEGATOR) % 2 == 1, degree


@dataclass(frozen=True)
class Phrases:
    """Each word with the modifiers before it. A row for each word of all the texts."""

    role: Integers
    clause: Integers
    """Numbered through all the texts. A contrast such as 但是 opens one too."""
    first: Integers
    """The row of the phrase's first word."""
    is_negated: Flags
    degree: Integers
    """A place in `DEGREES`."""

    @classmethod
    def of(cls, words: Words) -> "Phrases":
        role = words.word.map(role_of, np.int8)
        rows = np.arange(len(role))
        sentence = np.searchsorted(words.sentence_bounds(), rows, "right")
        opens = np.roll(role == Role.PAUSE, 1) | (role == Role.CONTRAST)
        clause = np.cumsum(opens | (np.diff(sentence, prepend=0) > 0))
        negates = role == Role.NEGATOR
        # 不能更好 and 不能再烂 are superlatives.
        is_superlative = _is(words, "不能") & np.roll(_is(words, "更", "再"), -1)
        negates &= ~(is_superlative & (np.roll(clause, -1) == clause))

        first, is_negated = rows.copy(), np.zeros(len(rows), bool)
        degree = words.word.map(lambda word: unfuse(word)[2], np.int8)
        going = rows
        for back in range(1, _LONGEST_PHRASE + 1):
            going = going[going >= back]
            before = going - back
            is_modifier = (role[before] >= Role.NEGATOR) & (role[before] <= Role.FILLER)
            going = going[is_modifier & (clause[before] == clause[going])]
            before = going - back
            first[going[role[before] != Role.FILLER]] = before[role[before] != Role.FILLER]
            is_negated[going] ^= negates[before]
            degree[going[role[before] == Role.STRONG]] = 1
            # A negator before a degree word softens it: 不是很好.
            softens = (role[before] == Role.SLIGHT) | (negates[before] & (degree[going] == 1))
            degree[going[softens]] = 2
        far, negator = _far_negations(words, negates, clause, is_negated)
        is_negated[far], first[far] = ~is_negated[negator], np.minimum(first[far], first[negator])
        # Elsewhere these mean "and" and "also", but they are part of 并不差 and 还行.
        denies = words.word.map(lambda word: word[0] in "不没", bool)
        is_led = np.roll(_is(words, "并"), 1) & denies
        is_led |= np.roll(_is(words, "还"), 1) & _is(words, "行", "好", "可以", "不错")
        first -= (is_led & (np.diff(clause, prepend=0) == 0))[first]
        return cls(role, clause, first, is_negated, degree)


def opinion_term(words: list[str], phrases: Phrases, row: int) -> tuple[str, str]:
    """The word's form for counting, and its degree: 不算太拖沓 gives 不拖沓 and `slight`."""
    term, first = words[row], phrases.first[row]
    is_fused = term.startswith(_FUSED_DEGREES)
    degree = DEGREES[phrases.degree[row] if is_fused or first < row else 0]
    if is_fused:
        stem, flips, _ = unfuse(term)
        term = "不" * flips + stem
    # 行 means little without its 还.
    term = "还行" if term == "行" and words[first] == "还" else term
    return "不" * bool(phrases.is_negated[row]) + term, degree


def is_supposed(words: Words, phrases: Phrases) -> Flags:
    """Words that a condition, a wish or a question such as 好不好 keeps from being a verdict."""
    rows = np.arange(len(phrases.role))
    last = np.maximum.accumulate(np.where(_is(words, *_SUPPOSING), rows, -1))
    asks = words.word.map(lambda word: bool(_ASKING.match(word)), bool)
    asks |= np.roll(asks, 1) & (np.roll(phrases.clause, 1) == phrases.clause)
    result: Flags = asks | ((last >= 0) & (phrases.clause[last] == phrases.clause))
    return result


def _is(words: Words, *wanted: str) -> Flags:
    return words.word.map(frozenset(wanted).__contains__, bool)


def _far_negations(
    words: Words, negates: Flags, clause: Integers, is_negated: Flags
) -> tuple[Integers, Integers]:
    """Words whose negator stands apart from them, and those negators."""
    rows = np.arange(len(clause))
    last = np.maximum.accumulate(np.where(negates, rows, -1))
    negator = np.append(-1, last)[:-1]
    is_free = (negator >= 0) & (clause[negator] == clause) & ~is_negated
    # 没有想象中那么差, and 不觉得剧情好.
    reaches = np.roll(_is(words, "那么", "这么"), 1)
    believing = _is(words, "觉得", "认为", "感觉", "觉着")
    reaches |= np.roll(believing, -1)[negator] & ~negates
    # 没有太大亮点, and 没有清晰流畅的调度.
    lacking = _is(words, "没", "没有", "毫无", "缺乏", "缺少", "没什么", "没啥")
    reaches |= lacking[negator] & (rows - negator <= 3) & ~negates
    found = is_free & reaches
    # jieba cuts 没演好 after 没演, and 不好听 after 不好.
    is_half = words.word.map(lambda word: word == "不好" or bool(_HALF.fullmatch(word)), bool)
    is_short = words.word.map(lambda word: len(word) == 1, bool)
    completes = np.roll(is_half, 1) & is_short & (np.roll(clause, 1) == clause) & (rows > 0)
    negator = np.where(completes, rows - 1, negator)
    return rows[found | completes], negator[found | completes]
