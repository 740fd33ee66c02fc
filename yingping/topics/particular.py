"""Themes that belong to one film: its plot, its lines, and the works that it is compared with."""

import re
from collections import Counter

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags
from yingping.text.tokenizer import parts_of_speech
from yingping.topics.background import word_set
from yingping.topics.candidates import Candidates
from yingping.topics.ideas import is_listed
from yingping.topics.subjects import as_term

# Nouns, abbreviations, and words that jieba's dictionary lacks.
_NOUNS = ("n", "j", "?", "vn", "s")
_VERBS_AND_ADJECTIVES = ("v", "a", "i", "l", "b")
_LEAST_LIFT = 6
# A word that is not a noun needs this higher lift, and this share of the reviews.
_HIGH_LIFT, _WIDE_SHARE = 10, 0.04
_LIFT_IF_LATIN = 50
_SHORTEST_LINE = 6
_MOST_TERMS = 100
_JOINING = "而和与跟及把给让对从比像为到有没不最太更"
_RATING = re.compile(r"^\d|[\d一二两三四五半颗]星|[\d一两]分$")
_PRONOUN = re.compile("^[我你他她]|[我你他她它]们?$")
_COMPARING = [ord(each) for each in "比像和跟与版如敬起到抄仿"]
# Two terms are one theme when their reviews overlap this much (a cosine), and well beyond chance.
_TOGETHER, _BEYOND_CHANCE = 0.3, 3


def title_terms(candidates: Candidates, title: str) -> list[str]:
    """Find the film's title as reviews write it: the parts of `title`, or else a guess."""
    pieces = map(as_term, re.split(r"\W+", title))
    parts = (part.rstrip("0123456789") for part in pieces if not part.isascii())
    found = [part for part in parts if len(part) > 1 and part in candidates.text.text]
    # In reviews of 新喜剧之王, 喜剧之王 is the title too. Shorter pieces may be ordinary words.
    long = (term for term in candidates.terms if len(term) > 3 and not is_listed(term))
    found += [term for term in long if term not in found and any(term in part for part in found)]
    # A short Latin title, such as Up, would be found inside other words.
    latin = [as_term(each) for each in re.findall("[A-Za-z][A-Za-z ]{3,}", title)]
    return (found or _likely_title(candidates)) + [t for t in latin if t in candidates.text.text]


def particular_themes(
    candidates: Candidates, is_taken: Flags, titles: list[str]
) -> list[list[int]]:
    """Group candidates into themes, skipping those that `is_taken` marks as already used."""
    text, is_title = candidates.text, candidates.is_title
    counts = np.bincount(text.words.word.codes, minlength=len(text.words.word.distinct)).tolist()
    uses = Counter(dict(zip(text.words.word.distinct, counts, strict=True)))
    rows = [
        row
        for row, term in enumerate(candidates.terms)
        if not is_taken[row]
        and not is_listed(term)
        and not any(_is_of_title(term, title) for title in titles)
        and (is_title[row] or _names_something(candidates, row, uses))
    ]
    return _group(candidates, rows[:_MOST_TERMS], is_title.tolist())


def _is_of_title(term: str, title: str) -> bool:
    return title in term or (term in title and 2 * len(term) >= len(title))


def _likely_title(candidates: Candidates) -> list[str]:
    """Guess the film's title: a common title that the reviews seldom use in comparisons."""
    text, hits = candidates.text, candidates.hits
    before = hits.start - 1 - (text.at(hits.start - 1) == ord("《"))
    compares = candidates.mean(np.isin(text.at(before), _COMPARING))
    rows = np.flatnonzero(candidates.is_title)[:2]
    return [candidates.terms[row] for row in rows[compares[rows] < 0.1][:1]]


def _names_something(candidates: Candidates, row: int, uses: Counter[str]) -> bool:
    term, words, lift = candidates.terms[row], candidates.words[row], candidates.lift[row]
    vague = word_set("vague_words.txt")
    if lift < _LEAST_LIFT or term in vague or _RATING.search(term):
        return False
    if len(term) < _SHORTEST_LINE and _PRONOUN.search(term):
        return False
    share = candidates.reviews[row] / len(candidates.text.words)
    stands_out = lift >= _HIGH_LIFT and share >= _WIDE_SHARE
    if term.isascii():
        return bool(stands_out and lift >= _LIFT_IF_LATIN)
    tags = [parts_of_speech().get(word, "?") for word in words]
    if len(words) == 1:
        return tags[0].startswith(_NOUNS + _VERBS_AND_ADJECTIVES * bool(stands_out))
    if words[0] in _JOINING or words[-1] in _JOINING:
        return False
    is_compound = all(tag.startswith(_NOUNS) for tag in tags)
    # A phrase may have a common word only if it has most of its uses: 命运博士, not 特效不错.
    if plain := [word for word in words if word in vague or is_listed(word)]:
        has_most = all(2 * candidates.uses[row] >= uses[word] for word in plain)
        is_a_thing = is_compound or (tags[-1].startswith(_NOUNS) and words[-1] not in plain)
        return is_a_thing and has_most and len(plain) < len(words)
    return bool(is_compound or stands_out or len(term) >= _SHORTEST_LINE)


def _group(candidates: Candidates, rows: list[int], is_title: list[bool]) -> list[list[int]]:
    """Put each term with the first commoner term that shares its spelling or its reviews."""
    are_together = _are_together(candidates, rows)
    groups: dict[int, list[int]] = {}
    for place, row in enumerate(rows):
        term = candidates.terms[row]
        for leader, members in groups.items():
            other = candidates.terms[members[0]]
            is_of_a_kind = is_title[row] == is_title[members[0]]
            if term in other or (is_of_a_kind and (other in term or are_together[place][leader])):
                members.append(row)
                break
        else:
            groups[place] = [row]
    return list(groups.values())


def _are_together(candidates: Candidates, rows: list[int]) -> list[list[bool]]:
    places, size = np.full(len(candidates.terms), -1), len(candidates.text.words)
    places[rows] = np.arange(len(rows))
    hits = candidates.hits[places[candidates.hits.term] >= 0]
    cells = places[hits.term], candidates.text.review_at(hits.start)
    has = sparse.csr_array((np.ones(len(hits.term)), cells), (len(rows), size)).sign()
    shared = (has @ has.T).toarray()
    both = np.outer(shared.diagonal(), shared.diagonal())
    least = np.maximum(_TOGETHER * np.sqrt(both), _BEYOND_CHANCE * both / max(size, 1))
    together: list[list[bool]] = (shared >= least.clip(min=3)).tolist()
    return together
