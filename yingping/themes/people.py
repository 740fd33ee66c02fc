"""The cast, makers and characters that a film's reviews name, each under all its names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from yingping.text.tokenizer import parts_of_speech
from yingping.themes.background import word_lines, word_set
from yingping.themes.candidates import Candidates
from yingping.themes.names import name_chances
from yingping.themes.subjects import Subject, as_term, used_terms
from yingping.themes.text import Terms

_LEAST_CHANCE = 0.4
_MOST_PEOPLE = 30
# A longer form with fewer of a name's reviews than this is the name and a stray word: 和成龙.
_FULL_NAME_SHARE = 0.25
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
    candidates: Candidates, credits: Sequence[str], nicknames: Mapping[str, Sequence[str]]
) -> list[Subject]:
    """The most mentioned first. `credits` are the names on the film's page."""
    text = candidates.text
    people = [_Person(list(map(as_term, [name, *own])), name) for name, own in nicknames.items()]
    for name in credits:
        _add(people, _credited(name, text.text), name)
    for terms in _found_names(candidates):
        _add(people, terms)
    owners = {term: at for at, each in reversed(list(enumerate(people))) for term in each.terms}
    owners = _familiar_names(people) | owners
    hits = text.search(Terms(list(owners)), is_strict=False).outermost()
    owner = np.array(list(owners.values()), int)[hits.term]
    reviews = text.count_reviews(owner, hits.start, len(people))
    subjects = []
    for at in np.argsort(-reviews, kind="stable")[:_MOST_PEOPLE].tolist():
        if reviews[at]:
            uses = used_terms(text, own := hits[owner == at])
            subjects.append(Subject(_name(people[at], uses), list(uses), own))
    return subjects


def _name(person: _Person, uses: dict[str, int]) -> str:
    full = person.terms[0]
    is_used = uses.get(full, 0) >= 0.1 * sum(uses.values())
    name = person.given_name or (full if is_used else next(iter(uses)))
    return name.title() if name.isascii() and name.islower() else name


def _add(people: list[_Person], terms: list[str], given_name: str | None = None) -> None:
    """To whoever has one of these terms already, or else as someone new."""
    known = next((_nicknames()[term] for term in terms if term in _nicknames()), [])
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
    return [whole, re.sub(_DOTS, "", whole), *sorted(parts[::-1], key=text.count)[-1:]]


def _found_names(candidates: Candidates) -> Iterator[list[str]]:
    """The forms of each name, the fullest first: 易烊千玺 and 千玺."""
    rows = np.flatnonzero(name_chances(candidates) >= _LEAST_CHANCE).tolist()
    reviews = {candidates.terms[row]: int(candidates.reviews[row]) for row in rows}
    reviews |= {
        term: int(count)
        for term, count in zip(candidates.terms, candidates.reviews, strict=True)
        if term in _nicknames()
    }
    names = [name for name in reviews if not _is_stray(name, reviews)]
    groups: dict[str, list[str]] = {}
    for name in sorted(names, key=len, reverse=True):
        fuller = [other for other in groups if _is_part(name, other)]
        groups.setdefault(max(fuller, key=reviews.__getitem__, default=name), []).append(name)
    dotted = re.compile(
        rf"({'|'.join(map(re.escape, groups))})·({'|'.join(map(re.escape, groups))})"
    )
    pairs = dotted.findall(candidates.text.text) if groups and "·" in candidates.text.text else []
    for given, family in dict.fromkeys(pairs):
        if given != family and {given, family} <= groups.keys():
            groups[family] = [f"{given}·{family}", *groups[family], *groups.pop(given)]
    yield from groups.values()


def _is_part(name: str, fuller: str) -> bool:
    return name in fuller and (not name.isascii() or len(name) > 3)


def _is_stray(name: str, reviews: Mapping[str, int]) -> bool:
    """Whether this is a name with another beside it, or with a stray word."""
    if name in word_set("names.txt"):
        return False
    parts = [other for other in reviews if other != name and _is_part(other, name)]
    return any(reviews[name] < _FULL_NAME_SHARE * reviews[part] for part in parts)


def _familiar_names(people: list[_Person]) -> dict[str, int]:
    """Such as 郭导, 腾哥 and 亦菲, where they can mean only one of these people."""
    owners: dict[str, set[int]] = {}
    for at, person in enumerate(people):
        name = person.terms[0]
        if len(name) in (2, 3) and not name.isascii():
            forms = [form.format(name[0]) for form in _BY_SURNAME]
            forms += [form.format(each) for form in _BY_ANY_CHARACTER for each in name]
            for form in [*forms, name[1:]]:
                if len(form) > 1 and parts_of_speech().get(form, "nr") == "nr":
                    owners.setdefault(form, set()).add(at)
    return {form: min(own) for form, own in owners.items() if len(own) == 1}


@cache
def _nicknames() -> dict[str, list[str]]:
    return {term: line for line in word_lines("nicknames.txt") for term in line}
