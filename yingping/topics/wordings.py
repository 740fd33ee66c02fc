"""Which clauses can stand alone, and which of them puts a claim best."""

import re
from collections.abc import Mapping
from itertools import pairwise

from yingping.core.sides import NO_SIDE
from yingping.topics.ideas import Idea, Kind
from yingping.topics.statements import SIGNS, Statements, weights

_SHORTEST, _LONGEST, _LONGEST_WRITTEN = 4, 20, 40
# On the scale of the labels: 0 is no claim, 1 is a whole claim, and 2 is a clear and telling one.
_LEAST_MERIT = 0.55
# A film's own matter is seldom judged in stock words, which are what the regression knows.
_LEAST_FOR_A_MATTER = 0.42
# Few of those who make a claim would put it as a superlative, or as their own taste.
_EXCESS, _COST_OF_EXCESS = re.compile("最(?![后终])|唯一|史上|我|个人"), 0.5
_WEIGHT_OF_SPELLING = 0.2
_MOST_COMPARED = 100
_OPENING = re.compile(
    r"(?:[^\w《“「]|\d[.、:：）)](?!\d)|[①-⑩❶-❿_]|(?i:ps)|但是?|不过(?!关|瘾)|而?且|然而|可是|所以"
    "|[只就]是|其实|另外|然后|总之|反正|还有(?!点|些)|当然|以及|同时|关键是|首先|其次|不得不说|只能说"
    "|说实话|[总整][的体]来说|(?:我|个人)?(?:觉得|感觉)|只?可惜(?!了)|遗憾的是|好在|而)*"
)
_CLOSING = re.compile(r"(?:[^\w》”」）)]|[。！!]”|[_啊呀啦吧哦哈嘛哇噢诶])*$")
# A question, a condition, or a clause that leans on the one before or after it.
_DEPENDENT = re.compile(
    "[?？]|虽|尽管|如果|要是|除了|抛开|因为|就算|即使|哪怕|只要|不管|无论|为了|不是|而是|以为|希望|本来"
    "|导致|毕竟|^(?:[的他她它和跟与让把被对从在给为并又也还都就却更才再到用是]|尤其|特别是|比如|包括"
    "|至于|作为|关于|其|甚至|加上|这[样种点些])|[得和与是在上里中时后吗么呢太很]$|如何$"
)
# Talk of stars, a quotation, an aside, an unnamed person, or swearing.
_UNFIT = re.compile(
    r"[\d一二两三四五半颗加减扣打给评高低][星分]|[星分][给都全数]|[\"“”（）()【】:：#@/]|[的分]$|^使|[他她]"
    "|卧槽|我靠|尼玛|[他特][妈么]|妈的|[傻煞]逼|屎|(?i:tm|sb)"
)


def standing_alone(written: str) -> str | None:
    """A clause without its links to others, or None if it cannot stand without them."""
    if len(written) > _LONGEST_WRITTEN:
        return None
    text = _CLOSING.sub("", _OPENING.sub("", written, count=1), count=1)
    return None if _DEPENDENT.search(text) or re.search("[?？]", written) else text


def best_wording(
    statements: Statements, side: int, costs: Mapping[int, float], is_matter: bool
) -> tuple[str, set[Idea]]:
    """The text and ideas of the clause with the most merit after its cost, or else nothing."""
    known, merits = weights()["wordings"], {}
    for clause in sorted(costs, key=costs.__getitem__)[:_MOST_COMPARED]:
        text = standing_alone(statements.written(clause))
        if text and _SHORTEST <= len(text) <= _LONGEST and not _UNFIT.search(text):
            own = features(statements, side, clause, text).items()
            merit = sum(known.get(name, 0) * value for name, value in own)
            if merit >= (_LEAST_FOR_A_MATTER if is_matter else _LEAST_MERIT + costs[clause] / 2):
                excess = _COST_OF_EXCESS * len(_EXCESS.findall(text))
                merits[text, clause] = merit - costs[clause] - excess
    text, clause = max(merits, key=merits.__getitem__, default=("", -1))
    return text, statements.ideas[clause]


def features(statements: Statements, side: int, clause: int, text: str) -> dict[str, float]:
    """Those of the regression that gives a wording its merit."""
    kinds, chances = [i.kind for i in statements.ideas[clause]], statements.clauses.p_sides[clause]
    judges = any(kind <= Kind.QUALITY for kind in kinds)
    names = any(Kind.PERSON <= kind <= Kind.SUBJECT for kind in kinds)
    pieces = [*text, *map("".join, pairwise(f"^{text}$"))]
    return dict.fromkeys(pieces, _WEIGHT_OF_SPELLING) | {
        "always": 1,
        f"judges {judges}, names {names}": 1,
        f"length {min(len(text) // 2, 8)}": 1,
        "side": float(chances[side]),
        "no side": float(chances[NO_SIDE]),
        "opinion": SIGNS[side] * float(statements.whole_opinion[clause]),
    }
