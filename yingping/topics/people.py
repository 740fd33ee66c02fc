"""The cast, makers and characters that a film's reviews name, each under all its names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from yingping.text.tokenizer import parts_of_speech
from yingping.topics.background import word_lines, word_set
from yingping.topics.candidates import Candidates
from yingping.topics.name_classifier import is_chinese
from yingping.topics.names import found_names, known_nicknames
from yingping.topics.subjects import Subject, as_term, used_terms
from yingping.topics.text import Terms

_MOST_PEOPLE = 20
_DOMINANT = 0.7
_DOTS = "[·•・.]"
_REVIEWS_PER_MENTION = 150
# A piece of a name, with a title or an endearment: 郭导, 老姜, 青霞姐, 爱菜酱, 硕硕.
_FAMILIAR = re.compile(
    "[老小阿]?([^老小阿大]{1,4}?)(?:\\1|[导哥姐叔爷酱君]|导演|老师|将军|宝|大叔|叔叔|姐姐|哥哥|欧巴|欧尼)?"
)


@dataclass
class _Person:
    terms: list[str]
    """The first is the fullest name."""
    given_name: str | None = None
    """As the user or the film's page writes it."""


def find_people(
    candidates: Candidates,
    credits: Sequence[str],
    nicknames: Mapping[str, Sequence[str]],
    fewest_reviews: int,
) -> list[Subject]:
    """The most mentioned first. `credits` are the names on the film's page."""
    text = candidates.text
    people = [_Person(list(map(as_term, [name, *own])), name) for name, own in nicknames.items()]
    for name in credits:
        _add(people, _credited(name, text.text), name)
    for terms in found_names(candidates):
        _add(people, terms)
    people = _with_other_forms(people, candidates)
    owners = {term: at for at, each in reversed(list(enumerate(people))) for term in each.terms}
    fewest_reviews = max(fewest_reviews, len(text.words) // _REVIEWS_PER_MENTION)
    # 大圣归来 is a film, with or without its title marks.
    titles = [title for title in candidates.titles if title not in owners]
    hits = text.search(Terms([*owners, *titles]), is_strict=False).outermost()
    hits = hits[(hits.term < len(owners)) & ~text.is_in_title(hits.start)]
    owner = np.array(list(owners.values()), int)[hits.term]
    reviews = text.count_reviews(owner, hits.start, len(people))
    subjects = []
    for place, at in enumerate(np.argsort(-reviews, kind="stable").tolist()):
        is_notable = place < _MOST_PEOPLE and reviews[at] >= fewest_reviews
        if is_notable or (reviews[at] and people[at].given_name):
            uses = used_terms(text, own := hits[owner == at])
            subjects.append(Subject(_name(people[at], uses), list(uses), own))
    return subjects


def _name(person: _Person, uses: dict[str, int]) -> str:
    full = person.terms[0]
    is_used = uses.get(full, 0) >= 0.1 * sum(uses.values())
    return person.given_name or (full if is_used else next(iter(uses)))


def _add(people: list[_Person], terms: list[str], given_name: str | None = None) -> None:
    """To whoever has one of these terms already, or else as someone new."""
    known = next((known_nicknames()[term] for term in terms if term in known_nicknames()), [])
    terms = list(dict.fromkeys([*known, *terms]))
    for person in people:
        if not set(map(_sound, terms)).isdisjoint(map(_sound, person.terms)):
            person.terms += terms
            return
    people.append(_Person(terms, given_name))


def _credited(name: str, text: str) -> list[str]:
    """A foreign name is mostly shortened, to whichever of its parts the reviews use most."""
    whole = as_term(name)
    parts = [part for part in re.split(_DOTS, whole) if len(part) > 1]
    return [whole, re.sub(_DOTS, "", whole), max(reversed(parts), key=text.count, default=whole)]


def _with_other_forms(people: list[_Person], candidates: Candidates) -> list[_Person]:
    """Familiar and Latin forms join whoever is by far the likeliest to be meant."""
    words = dict(zip(candidates.terms, candidates.words, strict=True))
    for person in [each for each in people if is_chinese(each.terms[0])]:
        # 郭导 and 亦菲 mean nothing else, so one use is enough.
        surname, given = person.terms[0][0], person.terms[0][1:]
        _add(people, [f"{surname}导"])
        is_sure = given in words or given not in parts_of_speech()
        if len(given) > 1 and is_sure and given not in word_set("vague_words.txt"):
            person.terms.append(given)
    uses = [sum(map(candidates.text.text.count, set(each.terms))) for each in people]
    pieces = [_pieces(each.terms, words) for each in people]
    full, kept = [at for at, own in enumerate(pieces) if not own], []
    for at, person in enumerate(people):
        meant = [k for k in full if any(piece in " ".join(people[k].terms) for piece in pieces[at])]
        best = max(meant, key=uses.__getitem__, default=at)
        is_clear = bool(meant) and uses[best] >= _DOMINANT * sum(uses[k] for k in meant)
        # 小马 is a character of his own if he is named far more often than 马丽.
        is_own = person.given_name or (uses[at] > 4 * uses[best] and not person.terms[0].isascii())
        if is_clear and not is_own:
            people[best].terms += person.terms
        else:
            kept.append(person)
    return kept


def _pieces(terms: list[str], words: Mapping[str, list[str]]) -> list[str]:
    """What a fuller name would hold, if these are only familiar or Latin forms of one."""
    if all(map(str.isascii, terms)):
        parts = [word for term in terms for word in words.get(term, [term])]
        return [form for part in parts for form in _latin_names().get(part, ())]
    found = _FAMILIAR.fullmatch(terms[0])
    return [found[1]] if found and found[1] not in terms else []


@cache
def _sound(name: str) -> str:
    """Reviewers write a name as it sounds to them: 文淇 and 文琪 are one."""
    return name.translate(_homophones())


@cache
def _homophones() -> dict[int, str]:
    return {ord(each): alike[0] for alike in word_set("homophones.txt") for each in alike}


@cache
def _latin_names() -> dict[str, list[str]]:
    return {line[0]: line[1:] for line in word_lines("latin_names.txt")}
