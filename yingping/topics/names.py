"""The phrases in a film's reviews that are names."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache

import numpy as np

from yingping.topics.aliases import is_part
from yingping.topics.background import common_terms, word_lines, word_set
from yingping.topics.candidates import Candidates
from yingping.topics.name_classifier import is_chinese, name_chances
from yingping.topics.text import Terms

# A phrase is a name at this chance. One that few reviews use needs more: 0.85 for three reviews.
_LEAST_CHANCE, _DOUBT = 0.65, 0.6
# A longer form with under this share of a name's reviews has a stray word in it, as 和成龙 has.
_FULL_NAME_SHARE = 0.25


def found_names(candidates: Candidates) -> dict[str, int]:
    """Find each form of a name, with the number of reviews that use it."""
    text = candidates.text
    is_name = name_chances(candidates) >= _LEAST_CHANCE + _DOUBT / candidates.reviews.clip(min=3)
    is_name |= np.array([term in known_nicknames() for term in candidates.terms], bool)
    is_name &= candidates.mean(text.is_in_title(candidates.hits.start)) <= 0.6
    reviews = {candidates.terms[at]: int(candidates.reviews[at]) for at in np.flatnonzero(is_name)}
    hits = text.search(_long_known_names(), is_strict=False).outermost()
    hits = hits[~text.is_in_title(hits.start)]
    counts = text.count_reviews(hits.term, hits.start, 0)
    for at in np.flatnonzero(counts > 1).tolist():
        reviews.setdefault(_long_known_names().terms[at], int(counts[at]))
    capitals = Counter(re.findall("[A-Z]{2,}", " ".join(text.typed)))
    names = {
        name: count
        for name, count in reviews.items()
        # A word that is mostly typed in capitals, such as DCEU, is an abbreviation.
        if not (is_plain(name) or _is_stray(name, reviews) or 2 * capitals[name.upper()] > count)
    }
    return _full_names(names, text.text) | names


def is_plain(term: str) -> bool:
    """Say whether a term is a common review word or ends in a digit, and so is no name."""
    return term in common_terms() or term in word_set("vague_words.txt") or term[-1].isdigit()


def _full_names(names: Mapping[str, int], text: str) -> dict[str, int]:
    """Find full names such as 艾玛·斯通, but not lists of people such as 王家卫·梁朝伟."""
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pairs, found = Counter(re.findall(f"({either})([·和与跟、]?)({either})", text)), {}
    lists = {frozenset((given, family)) for given, mark, family in pairs if mark not in "·"}
    for (given, mark, family), count in pairs.items():
        chinese = sum(map(is_chinese, (given, family)))
        # A pair with no dot must be frequent and never reversed, or it may be a list like 雷神洛基.
        is_usual = count >= max(2, min(names[given], names[family]) / 5)
        is_fixed = is_usual and not chinese and (family, "", given) not in pairs
        is_one = given != family and frozenset((given, family)) not in lists
        if is_one and (is_fixed or (mark == "·" and chinese < 2)):
            found[f"{given}·{family}"] = count
    return found


def _is_stray(name: str, reviews: Mapping[str, int]) -> bool:
    """Say whether a phrase is only a name joined to another name or to a stray word."""
    if name in word_set("names.txt"):
        return False
    parts = [other for other in reviews if other != name and is_part(other, name)]
    if (parts and re.search("[的演和与跟]", name)) or name[0] in "用把被给让":
        return True
    return any(reviews[name] < _FULL_NAME_SHARE * reviews[part] for part in parts)


@cache
def _long_known_names() -> Terms:
    """Load the known names of three or more characters, which count wherever they appear."""
    return Terms(sorted(n for n in word_set("names.txt") if len(n) > 2 and not n.isascii()))


@cache
def known_nicknames() -> dict[str, list[str]]:
    return {term: line for line in word_lines("nicknames.txt") for term in line}
