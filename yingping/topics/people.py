"""The cast, makers and characters that a film's reviews name, each under all its names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from yingping.text.tokenizer import parts_of_speech
from yingping.topics.candidates import Candidates
from yingping.topics.name_classifier import is_chinese
from yingping.topics.names import found_names, known_nicknames
from yingping.topics.subjects import Subject, as_term, used_terms
from yingping.topics.text import Terms

_MOST_PEOPLE = 20
_DOMINANT = 0.7
_DOTS = "[·•・.]"
_BY_SURNAME = ("{}导", "老{}", "{}老师")
_BY_ANY_CHARACTER = ("{}哥", "{}姐", "{}叔", "{}爷")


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
    owners = {term: at for at, each in reversed(list(enumerate(people))) for term in each.terms}
    for form, at in _familiar_names(people, candidates).items():
        # 温导 may have been taken for someone else.
        if form not in owners or people[owners[form]] == _Person([form]):
            owners[form] = at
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
        if not set(terms).isdisjoint(person.terms):
            person.terms += terms
            return
    people.append(_Person(terms, given_name))


def _credited(name: str, text: str) -> list[str]:
    """A foreign name is mostly shortened, to whichever of its parts the reviews use most."""
    whole = as_term(name)
    parts = [part for part in re.split(_DOTS, whole) if len(part) > 1]
    return [whole, re.sub(_DOTS, "", whole), max(reversed(parts), key=text.count, default=whole)]


def _familiar_names(people: list[_Person], candidates: Candidates) -> dict[str, int]:
    """Such as 郭导, 腾哥 and 亦菲, where one of these people is by far the likeliest."""
    owners: dict[str, set[int]] = {}
    common = set(candidates.terms)
    for at, person in enumerate(people):
        name = person.terms[0]
        if not is_chinese(name) or name[-1] in "导哥姐叔爷师":
            continue
        forms = [form.format(name[0]) for form in _BY_SURNAME]
        forms += [form.format(each) for form in _BY_ANY_CHARACTER for each in name]
        # These two mean nothing else, so one use is enough.
        sure = [form for form in (forms[0], name[1:]) if form not in parts_of_speech()]
        for form in (common & {*forms, name[1:]}).union(sure):
            if len(form) > 1:
                owners.setdefault(form, set()).add(at)
    uses = [sum(map(candidates.text.text.count, each.terms[:3])) for each in people]
    return {
        form: at
        for form, own in sorted(owners.items())
        for at in own
        if uses[at] >= _DOMINANT * sum(uses[other] for other in own) > 0
    }
