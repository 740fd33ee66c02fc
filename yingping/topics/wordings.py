"""Which clauses can stand alone, and which of them may word a point."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.sides import NO_SIDE
from yingping.text.normalise import fold
from yingping.topics.gists import gists
from yingping.topics.ideas import Kind
from yingping.topics.networks import predict
from yingping.topics.side import Side
from yingping.topics.statements import SIGNS

_SHORTEST, _LONGEST, _LONGEST_WRITTEN = 4, 22, 40
# Below this merit, half of the wordings are fragments or unclear.
_LEAST_LEANING, _LEAST_MERIT = 0.15, 0.35
# Each limit is (in all, for one keyword). They keep the time linear in the number of reviews.
_MOST_READ, _MOST_KEPT = (1200, 60), (200, 10)
# A superlative claims more than most of the reviews that would be counted under it.
_SUPERLATIVE, _WORTH_OF_A_SUPERLATIVE = re.compile("最(?![后终])|唯一|史上"), 0.7
# The merit network also sees first-person words, lists and Latin letters.
_MARKS = [_SUPERLATIVE, *map(re.compile, ("我|个人", "[和与跟、+]", "[a-zA-Z]"))]
# ①, ⑴ and ⒈, each up to twenty.
_ENUMERATORS = "".join(map(chr, range(ord("①"), ord("⒛") + 1)))
_OPENING = re.compile(
    r"(?:[^\w《“「]|\d[-.、:)](?!\d)|[❶-❿_]|ps\b|但是?|只?不过(?!关|瘾)|而?且|然而|可是|所以|因此"
    "|[只就倒]是|其实|另外|然后|总之|反正|还有(?!点|些)|当然|以及|同时|(?:关键|主要|另一个|问题)是|首先"
    "|其次|不得不说|只能说|或者说|话说(?![得的])|说实话|[总整][的体]来说|(?:我|个人|本人|总)?(?:觉得|感觉)"
    "|只?可惜(?!了)|(?:遗憾|意外)的是|结果(?![很太挺真是])|好在|起码|至少|反而|很显然|哦对了|哈{3,}"
    "|不但|而|或许|另?一方面|[一二三四五]是|[哎唉]呀?|啊+|说明(?![书性文白了])"
    "|实则|除此[之以]外|可(?=[这整]|剧[情本]|故事|节奏|台词|演技|情节|结[尾局]|人物|电影|影片))*"
)
_CLOSING = re.compile(
    r"(?:[^\w》”」)]|[。!]”|[_啊呀啦吧哦哈嘛哇噢诶呐喔]|(?<!没)的说"
    # Laughter and emoticons, or the first letter of one such as T,T.
    r"|(?<=[一-鿿])(?:xd+|qaq|orz|t|[hw]{2,}|23{2,}|6{2,}\d*))*$"
)
# This matches a question, a condition, or a clause that depends on its neighbour.
_DEPENDENT = re.compile(
    "虽|尽管|如果|要是|除了|抛开|因为|就算|即使|即便|哪怕|只要|不管|无论|为了|不是|而是|以为|希望|本来"
    "|怪不得|难怪|不只是|不仅|才显得|有啥|导致|毕竟|要说|取而代之|不论|除去|诚然|^既|^不能怪"
    "|^除(?![夕暴恶])|^不[光止]|又怎么?样$|没关系$|(?:有点|这个|不说)$"
    "|^相?比起[^更还]*$|^个(?![性别个人体])|^当.*的时候$"
    "|^(?:[的他她它和跟与让把被对从在给为并又也还都就却更才再到用是]|尤其|特别是|比如|包括|里[的也还]"
    "|中[却的也]|至于|作为|关于|可?其|甚至|加上|这[样种点些让使不]|[前后]者|去"
    "|或|那[就也么还]|怎么被|靠(?![谱])|删掉|以[至致])"
    "|[得和与是在上里中时后吗么呢太很都也]$|如何$|[不就]会$"
    # A long denial answers other reviewers, and is easily taken for the claim that it denies.
    "|(?:不|没有?)(?:觉得|认为).{8}"
)
_SWEARING = re.compile(
    "卧槽|我[靠操艹](?![着在作])|尼玛|[他特][妈么](?!妈)|(?<![妈爸他她我你老大])妈[的逼]|[傻煞][逼b]|鸡巴"
    "|(?<!铲)屎(?!壳|尿屁)|(?<![a-z])(?:tmd?|sb)(?![a-z])"
)
# This matches star ratings, quotations, asides, pronouns, swearing, and text with no Chinese.
_UNFIT = re.compile(
    r"[\d一二两三四五半颗加减扣打给评高低][星分]|[星分][给都全数]|[\"“”()【】:#@/]|[的分]$|^使|[他她]"
    f"|{_SWEARING.pattern}|^[ -~]*$"
    # A list is several claims, and a wish to see or support the film is not a claim.
    r"|、.*、|想看$|^期待|[很超级好常得分]期待$|支持|不忍吐槽|不想吐槽|(.{3,})\1"
    # This is a bare verdict too.
    "|^比想象中?的?要?好"
)


def swears(text: str) -> bool:
    return bool(_SWEARING.search(fold(text)))


def standing_alone(written: str) -> str | None:
    """Trim a clause's connectives and particles. Return None if it cannot stand alone."""
    if len(written) > _LONGEST_WRITTEN:
        return None
    written = written.lstrip(_ENUMERATORS)
    # The patterns are in folded spelling, but the result keeps the reviewer's own.
    folded = "".join(map(_folded, written))
    start = len(folded) - len(_OPENING.sub("", folded, count=1))
    text = _CLOSING.sub("", folded[start:], count=1)
    return None if _DEPENDENT.search(text) or "?" in folded else written[start : start + len(text)]


@cache
def _folded(character: str) -> str:
    return fold(character)[:1] or " "


@dataclass(frozen=True)
class Wordings:
    clause: Integers
    text: list[str]
    merit: Floats
    """How well each reads as a point, from 0 to 1."""
    keyness: Floats
    """[wording, (the greatest keyness of its terms, their sum)]"""
    ideas: Flags
    """[wording, idea]"""
    bags: sparse.csr_array


def find_wordings(side: Side) -> Wordings:
    """Find the clauses that are likeliest to word a main point, a few for each keyword."""
    own, lengths = side.statements, side.statements.clauses.end - side.statements.clauses.start
    of_terms = side.term_keyness[own.hits.term] * (side.leaning[own.clause] >= _LEAST_LEANING)
    best, leading = own.greatest(of_terms)
    # A clause on two people compares them, or makes two claims.
    is_fit = (lengths <= _LONGEST_WRITTEN) & (own.people < 2)
    promise = (is_fit * best * np.sqrt(side.leaning) / (lengths + 10))[own.sample]
    found: dict[str, int] = {}
    for clause in own.sample[_best(promise, leading[own.sample], *_MOST_READ)].tolist():
        if text := as_wording(own.written(clause)):
            found.setdefault(text, clause)

    texts, clauses = list(found), np.array(list(found.values()), int)
    starts = own.clauses.start[clauses] + [own.written(at).index(t) for t, at in found.items()]
    ends = starts + np.array(list(map(len, texts)), int)
    bags = own.bags.of_parts(clauses, starts, ends)
    merit = predict("merits", merit_features(side, clauses, texts, bags))
    keyness = np.column_stack([best, np.bincount(own.clause, of_terms, len(best))])[clauses]
    merit *= merit > _LEAST_MERIT
    merit[[bool(_SUPERLATIVE.search(text)) for text in texts]] *= _WORTH_OF_A_SUPERLATIVE
    promise = merit * np.sqrt(keyness[:, 1])
    rows = _best(promise, leading[clauses], *_MOST_KEPT)
    # Trimmed words give no ideas. Otherwise a point's count would change when its text is reused.
    ideas = own.ideas_within(clauses[rows], starts[rows], ends[rows])
    # A word that nobody else uses may look like an event's by chance, as 退缩 does like 退票.
    is_kept = ideas.any(1) & ~(ideas @ (side.events.any(0) & (own.uses == 1)))
    rows, ideas = rows[is_kept], ideas[is_kept]
    texts = [texts[at] for at in rows]
    return Wordings(clauses[rows], texts, merit[rows], keyness[rows], ideas, bags[rows])


def as_wording(written: str) -> str | None:
    """Trim a clause to a point's text, if it is fit to be one."""
    text = standing_alone(written) or ""
    return text if _SHORTEST <= len(text) <= _LONGEST and not _UNFIT.search(fold(text)) else None


def merit_features(
    side: Side, clauses: Integers, texts: list[str], bags: sparse.csr_array
) -> Floats:
    """Build the input of the network that says how well each clause reads as a point."""
    own, holds = side.statements, side.statements.holds[clauses]
    kinds = holds @ (own.kinds[:, None] == list(Kind))
    spelling = [[len(text) / 10, *(bool(mark.search(text)) for mark in _MARKS)] for text in texts]
    return np.column_stack(
        [
            np.reshape(spelling, (len(texts), len(_MARKS) + 1)),
            np.log1p(kinds),
            kinds > 0,
            np.log1p(holds @ own.parts_of_speech),
            holds @ side.traits / kinds.sum(1, keepdims=True).clip(min=1),
            side.context[clauses],
            own.clauses.p_sides[clauses, NO_SIDE],
            SIGNS[side.side] * own.whole_opinion[clauses],
            own.greatest(own.chances[side.side])[0][clauses],
            own.clauses.start[clauses] == 0,
            np.full(len(clauses), SIGNS[side.side]),
            gists(bags),
        ]
    )


def _best(scores: Floats, groups: Integers, in_all: int, of_a_group: int) -> Integers:
    """Take the rows that have the best scores above zero, but only a few of each group."""
    order = np.lexsort((-scores, groups))
    places = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    rows = order[(places < of_a_group) & (scores[order] > 0)]
    return rows[np.argsort(-scores[rows], kind="stable")][:in_all]
