"""Themes that belong to one film: its plot, its lines, and the works that it is compared with."""

import numpy as np

from yingping.columns import Flags, Floats
from yingping.text.tokenizer import parts_of_speech
from yingping.themes.background import common_terms, word_set
from yingping.themes.candidates import Candidates

# Nouns, abbreviations, and words that jieba's dictionary lacks.
_NOUNS = ("n", "j", "?", "vn", "s")
_LEAST_LIFT = 6
_LEAST_LIFT_OF_A_VERB = 20
_SHORTEST_LINE = 5
_IN_TITLE_MARKS = 0.15
_COMPARING = [ord(each) for each in "比像和跟与版如敬起到抄仿"]
# Two terms are one theme when this much of the rarer one's reviews have the other too.
_TOGETHER = 0.5


def particular_themes(candidates: Candidates, is_taken: Flags, title: str) -> list[list[int]]:
    """Groups of candidates. Those that `is_taken` marks are people, or the user's own terms."""
    text, hits = candidates.text, candidates.hits
    is_marked = (text.at(hits.start - 1) == ord("《")) & (text.at(hits.end) == ord("》"))
    is_title = candidates.mean(is_marked) >= _IN_TITLE_MARKS
    own_title = title if title and title in text.text else _own_title(candidates, is_title)
    rows = [
        row
        for row, term in enumerate(candidates.terms)
        if not is_taken[row]
        and term not in common_terms()
        and not _is_of_title(term, own_title)
        and (is_title[row] or _names_something(term, candidates.words[row], candidates.lift[row]))
    ]
    return _group(candidates, rows, is_title)


def _is_of_title(term: str, title: str) -> bool:
    return bool(title) and (title in term or (term in title and 2 * len(term) >= len(title)))


def _own_title(candidates: Candidates, is_title: Flags) -> str:
    """The commonest title, if the reviews do not use it to compare."""
    text, hits = candidates.text, candidates.hits
    before = hits.start - 1 - (text.at(hits.start - 1) == ord("《"))
    compares = candidates.mean(np.isin(text.at(before), _COMPARING))
    rows = np.flatnonzero(is_title & (compares < 0.15))
    return candidates.terms[rows[0]] if len(rows) else ""


def _names_something(term: str, words: list[str], lift: float) -> bool:
    vague = word_set("vague_words.txt")
    if lift < _LEAST_LIFT or term in vague or term[0].isdigit():
        return False
    if term.isascii():
        return len(term) > 3 and len(words) == 1 and lift >= _LEAST_LIFT_OF_A_VERB
    tags = [parts_of_speech().get(word, "?") for word in words]
    if len(words) == 1:
        return tags[0].startswith(_NOUNS) or (tags[0] == "v" and lift >= _LEAST_LIFT_OF_A_VERB)
    if any(word in vague or word in common_terms() for word in words):
        return False
    return len(term) >= _SHORTEST_LINE or all(tag.startswith(_NOUNS) for tag in tags)


def _group(candidates: Candidates, rows: list[int], is_title: Flags) -> list[list[int]]:
    """Each joins the first commoner term that it shares its spelling or its reviews with."""
    shared = _shared_reviews(candidates, rows)
    groups: dict[int, list[int]] = {}
    for place, row in enumerate(rows):
        term, reviews = candidates.terms[row], candidates.reviews[row]
        for leader, members in groups.items():
            other = candidates.terms[members[0]]
            is_apart = is_title[row] != is_title[members[0]] and term not in other
            is_together = shared[place][leader] >= max(_TOGETHER * reviews, 3)
            if not is_apart and (other in term or term in other or is_together):
                members.append(row)
                break
        else:
            groups[place] = [row]
    return list(groups.values())


def _shared_reviews(candidates: Candidates, rows: list[int]) -> list[list[float]]:
    places = np.full(len(candidates.terms), -1)
    places[rows] = np.arange(len(rows))
    hits = candidates.hits[places[candidates.hits.term] >= 0]
    has: Floats = np.zeros((len(rows), len(candidates.text.words)), np.float32)
    has[places[hits.term], candidates.text.review_at(hits.start)] = 1
    shared: list[list[float]] = (has @ has.T).tolist()
    return shared
