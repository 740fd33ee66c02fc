"""Who is judged in a comparison. A clause may blame this film and spare the thing that it names."""

import re

_WITHIN_CLAUSE = r"[^,，。！!？?；;…~～\s]"
# The measure for this film, as in 不如《教父》. 比较, 比如 and 无比 compare nothing.
_YARDSTICK_BEFORE = re.compile(
    r"(?:不如|不及|比不[上过了]|赶不上|比起|相比|[堪媲][比美]|(?<![无傻逗可科尼芭])比(?![较如喻赛例心])"
    r"|不输|输给|超[过越]|吊打|完爆|秒杀|碾压|碰瓷|对标)"
    rf"{_WITHIN_CLAUSE}{{0,6}}$"
)
# These need words on both sides of the term: 跟原著差远了, and 没有原著好看.
_YARDSTICK_BETWEEN = [
    (re.compile(rf"(?:{before}){_WITHIN_CLAUSE}{{0,4}}$"), re.compile(f"》?(?:{after})"))
    for before, after in (
        ("[和跟与离]", "[相一对]?比(?![较如])|没[法得]比|相提并论|差[得的]?太?[远多]"),
        ("没", "的?一半|那么|好看|精彩"),
    )
]
# What the film wastes or spoils, or what alone saves it, as in 浪费了黄渤 and 黄渤也救不了.
_SPARED_BEFORE = re.compile(
    r"(?:要不是|[如若]果?不是|浪费(?!了?(?:我的?)?(?:时间|生命|钱))|毁[了掉]?(?!容|三观)|糟蹋|糟践|白瞎"
    r"|可惜了|心疼|辜负|对不起|对得起|侮辱|难为|委屈|祸害|连累|拖累了|埋没)"
    rf"{_WITHIN_CLAUSE}{{0,8}}$"
)
_SPARED_AFTER = re.compile(
    rf"{_WITHIN_CLAUSE}{{0,5}}(?:救不[了回]|带不动|撑不[起住]|被(?:浪费|糟蹋|毁|坑)|白瞎|可惜了)"
)
# What the film only calls to mind, as in 像周星驰, 宫崎骏式 and 诺兰的《盗梦空间》.
_LIKENED_BEFORE = re.compile(
    rf"(?:像|想[起到]|联想|致敬|模?仿|抄|学|[神酷类]似|版|以为|[当看]成|借鉴|山寨|低配){_WITHIN_CLAUSE}{{0,4}}$"
)
_LIKENED_AFTER = re.compile(
    rf"的?《|{_WITHIN_CLAUSE}{{0,3}}(?:式|[既即]视感|附体|上身|的影子|[一那]样|那种|似的)"
)
# 一星给特效 praises the effects, even in a one-star review.
AWARDED = re.compile(r"[星分].{0,2}给.{0,4}$")
# The effects are conceded in that, and in 除了特效一无是处, but not in 扣一星给特效 or 除了特效差.
_AWARDED_OUTRIGHT = re.compile("[^扣减少]*[星分].{0,2}给了?")
_EXCEPTED_BEFORE = re.compile("(?:除了|也就|只剩下?|[只唯]有)$")
# Those two patterns end in these characters. Few terms follow one, so they are seldom tried.
_CONCEDING_ENDS = "给了就剩下有"
_EXCEPTED_AFTER = re.compile(
    r"\W|$|[之以]?外|其[他它余]|别的|[一毫]无|没有?[啥什别任亮]|啥|什么|都"
    "|还[行可不算]|不错|可以|能看"
)
_LOOK_BACK = 12


def is_yardstick(text: str, start: int, end: int) -> bool:
    """Say whether the film is measured against the term at these offsets."""
    before = text[max(start - _LOOK_BACK, 0) : start]
    return bool(_YARDSTICK_BEFORE.search(before)) or any(
        first.search(before) and last.match(text, end) for first, last in _YARDSTICK_BETWEEN
    )


def is_compared(text: str, start: int, end: int) -> bool:
    """Say whether the film is likened to the term at these offsets, or measured against it."""
    before = text[max(start - _LOOK_BACK, 0) : start]
    is_likened = _LIKENED_BEFORE.search(before) or _LIKENED_AFTER.match(text, end)
    return bool(is_likened) or is_yardstick(text, start, end)


def is_conceded(text: str, start: int, end: int) -> bool:
    """Say whether a bad review makes an exception for the term at these offsets."""
    before = text[max(start - _LOOK_BACK, 0) : start]
    if before[-1:] not in _CONCEDING_ENDS:
        return False
    is_excepted = _EXCEPTED_BEFORE.search(before) and _EXCEPTED_AFTER.match(text, end)
    return bool(is_excepted or _AWARDED_OUTRIGHT.fullmatch(before))


def is_spared(text: str, start: int, end: int) -> bool:
    """Say whether blame around the term at these offsets is meant for the film, and not for it."""
    before = text[max(start - _LOOK_BACK, 0) : start]
    return bool(_SPARED_BEFORE.search(before) or _SPARED_AFTER.match(text, end))
