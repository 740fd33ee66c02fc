"""Whether two names mean one person. Reviewers shorten a name, or write it as they hear it."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache

from yingping.topics.background import word_lines
from yingping.topics.name_classifier import is_chinese

# These are match strengths. A Latin name scores from 0 to 2, by how alike it sounds.
SAME, PART, MISSPELT, FAMILIAR = 5, 4, 3, 2
_LEAST_LIKENESS, _LEAST_LIKENESS_OF_AN_AFFIX = 0.8, 0.5
_LEAST_LETTERS = 0.7
# A familiar form is part of a name with a title or an endearment: 郭导, 老姜, 青霞姐, 硕硕.
_FAMILIAR = re.compile(
    r"[老小阿]?([^老小阿大]{1,4}?)(?:\1|[老大小阿]?[哥姐妹叔爷姨]{1,2}|[导酱君宝仔老少总]|sir"
    "|导演|老师|师傅|老爷子|先生|天王|影帝|老板|将军|欧巴|欧尼)?"
)
_NEAR_SOUNDS = str.maketrans("bdgcrvy", "ptkklwi")
# The Latin consonants that a syllable's first letter may stand for. C is ch, and T is th.
_INITIALS = "b:bpv p:p m:m f:fv w:wv h:hw d:dtT t:tdT n:n l:lr r:r g:gk k:kgC j:jgkC q:Cjgks x:sChT"
_CONSONANTS = dict(each.split(":") for each in f"{_INITIALS} z:zsjg c:Czs s:szTC".split())
# In this order, these reduce a Latin word to the consonants that are heard.
_SPELLINGS = {"ph": "f", "th": "T", "s?ch": "C", "sh|c(?=[eiy])": "s", "[cq]": "k", "x": "ks"}
_SILENT = r"gh|[rhw]+(?![aeiouy])|(?<=n)g(?![aeiou])|(.)(?=\1)|[aeiouy]"


def closeness(name: str, words: list[str], term: str, ratio: float, others: Iterable[str]) -> float:
    """Score how surely `name`, made of `words`, means the person called `term`. 0 is no match.

    `ratio` is the name's review count over the person's. `others` are all the film's names.
    """
    piece = familiar_piece(name)
    if _pinyin(name) == _pinyin(term):
        return SAME
    is_longer = is_part(term, name) and not is_chinese(name)
    is_longer &= "·" in name or not familiar_piece(term)
    if is_longer or is_part(name, term):
        return PART
    if is_latin(name) and not is_latin(term):
        own = 0 if familiar_piece(term) else _latin_score(name, words, term)
        # 罗斯 could spell Rachel, but not in a film that also has Ross.
        unlike = (each for each in others if is_latin(each) and not _are_spelt_alike(name, each))
        return 0 if own and any(_latin_score(each, [], term) > own for each in unlike) else own
    if _may_be_a_typo(name, term, ratio) and _likeness(name, term) >= _LEAST_LIKENESS:
        return MISSPELT
    # One character identifies a foreign name only if it is the first or the last, as in 小本.
    telling = term if len(piece) > 1 or is_chinese(term) else term[0] + term[-1]
    # 小马 is a character of his own if he is named far more often than 马丽.
    return FAMILIAR if piece and piece in telling and ratio <= 4 else 0


def familiar_piece(name: str) -> str:
    """Strip a familiar form of its title or endearment: 老姜 gives 姜. Other names give ""."""
    found = _FAMILIAR.fullmatch(name)
    return found[1] if found and found[1] != name else ""


def is_latin(name: str) -> bool:
    return name.replace("·", "").isascii()


def is_part(name: str, fuller: str) -> bool:
    """Say whether `fuller` contains `name`. Three Latin letters must open it, and fewer fail."""
    is_short = name.isascii() and len(name) <= 3
    return len(name) == 3 and fuller.startswith(name) if is_short else name in fuller


def _may_be_a_typo(name: str, term: str, ratio: float) -> bool:
    if is_chinese(name) and is_chinese(term):
        # 顾森西 and 顾森湘 are brother and sister, so only a rare form counts as a typo.
        return name[0] == term[0] and ratio <= 0.2
    # 玛丽安 sounds much like 李安, but no typo puts a syllable before a surname.
    if len(name) != len(term) and is_chinese(min(name, term, key=len)):
        return _pinyin(name[0]) == _pinyin(term[0])
    return not {*(familiar_piece(name) or name)}.isdisjoint(term)


def _are_spelt_alike(latin: str, other: str) -> bool:
    """Say whether the longer name has most of the shorter's letters, as Erik has Eric's."""
    shared = sum(block.size for block in SequenceMatcher(None, latin, other).get_matching_blocks())
    return shared >= _LEAST_LETTERS * min(len(latin), len(other))


def _latin_score(latin: str, words: list[str], term: str) -> float:
    """Score `term` as a transcription of a Latin name. A prefix or suffix of it scores less."""
    if whole := [word for word in [latin, *words] if _transcribes(term, word)]:
        return 1 + _likeness(term, whole[0])
    ends = (end for size in range(2, len(term)) for end in (term[:size], term[-size:]))
    best = max((_likeness(end, latin) for end in ends if _transcribes(end, latin)), default=0)
    return best if best >= _LEAST_LIKENESS_OF_AN_AFFIX else 0


def _likeness(one: str, other: str) -> float:
    """Score how alike two names sound, from 0 to 1. 卡提亚 and 卡蒂亚 score 1."""
    first, second = (_pinyin(name).translate(_NEAR_SOUNDS) for name in (one, other))
    return SequenceMatcher(None, first, second).ratio()


def _transcribes(chinese: str, latin: str) -> bool:
    """Whether the characters have the consonants of the Latin word, as 维果 has Viggo's."""
    if chinese in _irregular().get(latin, ()):
        return True
    heard, initials = _consonants(latin), _CONSONANTS.get(_pinyin(chinese)[0], "aeiouy")
    first = latin[0] if latin[0] in "aeiouy" else heard[:1]
    return first in initials and bool(re.fullmatch(_pattern(chinese), heard))


def _pattern(chinese: str) -> str:
    parts = []
    for syllable in map(_pinyin, chinese.replace("·", "")):
        if initials := _CONSONANTS.get(syllable[0]):
            # A consonant that also ended the last syllable is written once: 安妮 is Anne.
            parts.append(f"(?:[{initials}]|(?<=[{initials}])(?<=[nm]))")
        # Transcriptions often drop a d, as 林赛 does of Lindsay, and 雷德福 of Redford's end.
        if syllable.endswith(("n", "ng")):
            parts.append("[nm](?:d(?=[szf]))?")
        elif syllable.endswith(("er", "o", "u")):
            parts.append("[lr]?")
    return "".join(parts) + ("[ld]?" if len(chinese) > 2 else "l?")


@cache
def _consonants(latin: str) -> str:
    for spelling, sound in _SPELLINGS.items():
        latin = re.sub(spelling, sound, latin)
    return re.sub(_SILENT, "", latin)


def _pinyin(name: str) -> str:
    """Spell a name in pinyin without tones or dots, so that 文淇 and 文琪 are equal."""
    return name.translate(_readings()).replace("·", "")


@cache
def _readings() -> dict[int, str]:
    return {ord(each): sound for sound, alike in word_lines("syllables.txt") for each in alike}


@cache
def _irregular() -> dict[str, list[str]]:
    return {line[0]: line[1:] for line in word_lines("latin_names.txt")}
