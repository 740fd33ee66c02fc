"""The names in a film's reviews, and which of them are forms of one name."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from yingping.text.tokenizer import parts_of_speech
from yingping.topics.background import common_terms, word_lines, word_set
from yingping.topics.candidates import Candidates
from yingping.topics.name_classifier import is_chinese, name_chances
from yingping.topics.text import Terms

_LEAST_CHANCE, _LEAST_CHANCE_IF_LATIN = 0.45, 0.75
# A longer form with fewer of a name's reviews than this is the name and a stray word: 和成龙.
_FULL_NAME_SHARE = 0.25
_NO_START, _NO_END = set("而去从把被让给对和跟与演像"), set("里比着上过中们演说")
# jieba's tags for conjunctions, adverbs, prepositions, pronouns, verbs and places.
_NO_NAME = re.compile("[cdprv]|ns")
# A phrase that follows one of these in a tenth of its uses is a place.
_GOING = re.compile("(?:[再重又][回返游]|[回来]到|去过|前往|抵达|位于|远在|[想要再]去)(.{2,10})")


def found_names(candidates: Candidates) -> Iterator[list[str]]:
    """The forms of each name, the fullest first: 易烊千玺 and 千玺."""
    text, chances = candidates.text, name_chances(candidates).tolist()
    is_title = candidates.mean(text.is_in_title(candidates.hits.start)) > 0.6
    gone_to = "\n" + "\n".join(_GOING.findall(text.text))
    is_place = [gone_to.count(f"\n{term}") for term in candidates.terms] > candidates.uses / 10
    reviews = {
        term: int(candidates.reviews[row])
        for row, term in enumerate(candidates.terms)
        if not is_title[row] and _is_name(candidates.words[row], chances[row], is_place[row])
    }
    hits = text.search(_long_known_names(), is_strict=False).outermost()
    hits = hits[~text.is_in_title(hits.start)]
    counts = text.count_reviews(hits.term, hits.start, 0)
    for at in np.flatnonzero(counts > 1).tolist():
        reviews.setdefault(_long_known_names().terms[at], int(counts[at]))
    names = [name for name in reviews if not _is_stray(name, reviews)]
    groups: dict[str, list[str]] = {}
    for name in sorted(names, key=len, reverse=True):
        fuller = [other for other in groups if _is_part(name, other)]
        groups.setdefault(max(fuller, key=reviews.__getitem__, default=name), []).append(name)
    either = "|".join(map(re.escape, groups))
    pairs = re.findall(f"({either})·({either})", text.text) if groups and "·" in text.text else []
    for given, family in dict.fromkeys(pairs):
        is_a_list = given == family or all(map(is_chinese, (given, family)))
        if not is_a_list and {given, family} <= groups.keys():
            groups[family] = [f"{given}·{family}", *groups[family], *groups.pop(given)]
    yield from groups.values()


def _is_name(words: list[str], chance: float, is_place: bool) -> bool:
    term = "".join(words)
    if term in common_terms() or term in word_set("vague_words.txt") or re.search(r"\d", term):
        return False
    if chance == 1 or term in known_nicknames():
        return True
    tags = [parts_of_speech().get(word, "?") for word in words if len(word) > 1]
    # 独孤 is a surname, whatever else it may be.
    tags = tags[len(words) > 1 and is_chinese(term) :]
    is_grammar = words[0] in _NO_START or words[-1] in _NO_END or any(map(_NO_NAME.match, tags))
    least = _LEAST_CHANCE_IF_LATIN if term.isascii() else _LEAST_CHANCE
    return chance >= least and not is_grammar and not is_place


def _is_part(name: str, fuller: str) -> bool:
    return name in fuller and (not name.isascii() or len(name) > 3)


def _is_stray(name: str, reviews: Mapping[str, int]) -> bool:
    """Whether this is a name with another beside it, or with a stray word."""
    if name in word_set("names.txt"):
        return False
    parts = [other for other in reviews if other != name and _is_part(other, name)]
    if parts and re.search("[的演和与跟]", name):
        return True
    return any(reviews[name] < _FULL_NAME_SHARE * reviews[part] for part in parts)


@cache
def _long_known_names() -> Terms:
    """These are names wherever they stand, even if they begin like a sentence: 是枝裕和."""
    return Terms(sorted(n for n in word_set("names.txt") if len(n) > 2 and not n.isascii()))


@cache
def known_nicknames() -> dict[str, list[str]]:
    return {term: line for line in word_lines("nicknames.txt") for term in line}
