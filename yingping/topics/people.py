"""The cast, makers and characters that a film's reviews name, each under all its names."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from yingping.opinions.comparisons import is_compared
from yingping.text.tokenizer import parts_of_speech
from yingping.topics.aliases import SAME, closeness, familiar_piece, is_latin
from yingping.topics.candidates import Candidates
from yingping.topics.name_classifier import is_chinese
from yingping.topics.names import found_names, is_plain, known_nicknames
from yingping.topics.subjects import Subject, as_term, used_terms
from yingping.topics.text import Terms

_MOST_PEOPLE = 20
_DOTS = "[·•・.]"
# A person needs five reviews, or 3% of a small film's. A large film's need one review in 150.
_ENOUGH, _SMALL_SHARE, _LEAST_SHARE = 5, 0.03, 1 / 150
# Someone compared in this share of mentions is from another film, unless widely named.
_COMPARED, _WIDE_SHARE = 0.25, 0.1


@dataclass
class _Person:
    terms: list[str]
    """The first is the fullest name."""
    given_name: str | None = None
    """The name as the user or the film's page writes it."""


def find_people(
    candidates: Candidates,
    credits: Sequence[str],
    nicknames: Mapping[str, Sequence[str]],
    fewest_reviews: int,
) -> list[Subject]:
    """Find the film's people, the most mentioned first. `credits` are the names on its page."""
    text = candidates.text
    people = [_Person(list(map(as_term, [name, *own])), name) for name, own in nicknames.items()]
    for name in credits:
        terms = _credited(name, text.text)
        if known := [each for each in people if not set(terms).isdisjoint(each.terms)]:
            known[0].terms += terms
        else:
            people.append(_Person(terms, name))
    _add_found(people, candidates)
    owners = {term: at for at, each in reversed(list(enumerate(people))) for term in each.terms}
    size = len(text.words)
    fewest = max(fewest_reviews, min(_ENOUGH, int(_SMALL_SHARE * size)), _LEAST_SHARE * size)
    # 大圣归来 is a film, with or without its title marks.
    titles = [title for title in candidates.titles if title not in owners]
    hits = text.search(Terms([*owners, *titles]), is_strict=False).outermost()
    hits = hits[(hits.term < len(owners)) & ~text.is_in_title(hits.start)]
    owner = np.array(list(owners.values()), int)[hits.term]
    reviews = text.count_reviews(owner, hits.start, len(people))
    subjects: list[Subject] = []
    for at in np.argsort(-reviews, kind="stable")[: np.count_nonzero(reviews)].tolist():
        person, own = people[at], hits[owner == at]
        # A lone nickname or Latin name may be a listed person's alias, so it needs more reviews.
        is_alias = all(is_latin(term) or familiar_piece(term) for term in person.terms)
        is_notable = len(subjects) < _MOST_PEOPLE and reviews[at] >= fewest * (1 + is_alias)
        if is_notable and subjects and reviews[at] < _WIDE_SHARE * size:
            spans = zip(own.start.tolist(), own.end.tolist(), strict=True)
            compared = sum(is_compared(text.text, *span) for span in spans)
            is_notable = compared < _COMPARED * len(own.start)
        if is_notable or person.given_name:
            uses = used_terms(text, own)
            subjects.append(Subject(_name(person, uses), list(uses), own))
    return subjects


def _name(person: _Person, uses: dict[str, int]) -> str:
    full = person.terms[0]
    is_used = uses.get(full, 0) >= 0.1 * sum(uses.values())
    name = full if is_used else next(iter(uses))
    return person.given_name or (name.title() if name.isascii() and name.islower() else name)


def _credited(name: str, text: str) -> list[str]:
    """List a credited name's forms: whole, without dots, its most used part, and nicknames."""
    whole = as_term(name)
    parts = [part for part in re.split(_DOTS, whole) if len(part) > 1]
    terms = [whole, re.sub(_DOTS, "", whole), max(reversed(parts), key=text.count, default=whole)]
    return [*terms, *(form for term in terms for form in known_nicknames().get(term, ()))]


def _add_found(people: list[_Person], candidates: Candidates) -> None:
    """Add each found name to the person whom it matches best, or else as a new person."""
    names, text = found_names(candidates), candidates.text.text
    words = dict(zip(candidates.terms, candidates.words, strict=True))

    def reviews(person: _Person) -> int:
        return max(names.get(term, 0) for term in person.terms)

    def standing(person: _Person, name: str) -> tuple[int, int]:
        """Break ties in favour of the most named person, or of a director for a name like 张导."""
        full = re.escape(person.terms[0])
        directs = f"导演{full}|{full}.{{0,3}}(?:导演|执导|作品|的电影|的片)"
        return len(re.findall(directs, text)) if name.endswith("导") else 0, reviews(person)

    for name in sorted(sorted(names, key=names.__getitem__, reverse=True), key=_fullest_first):
        forms, matches = known_nicknames().get(name, [name]), []
        parts = name.split("·") if "·" in name else words.get(name, [])
        for person in people:
            ratio = names[name] / max(reviews(person), 1)
            surest = max(closeness(name, parts, term, ratio, names) for term in person.terms)
            if surest := SAME if forms[0] in person.terms else surest:
                matches.append(((surest, standing(person, name)), person))
        if matches:
            max(matches, key=itemgetter(0))[1].terms += forms
        else:
            people.append(_Person(list(forms)))
    taken = {term for person in people for term in person.terms}
    chinese = [person for person in people if is_chinese(person.terms[0])]
    for person in sorted(chinese, key=lambda each: standing(each, "导"), reverse=True):
        person.terms += [form for form in _short_forms(person.terms, words) if form not in taken]
        taken.update(person.terms)


def _short_forms(terms: list[str], common: Container[str]) -> list[str]:
    """Derive forms like 郭导 and 亦菲. A dictionary word, like 教主, must be in `common`."""
    full, *others = terms
    named = [each for each in others if is_chinese(each) and not familiar_piece(each)]
    given = [each[1:] for each in (full, *named) if each[1:] in common]
    given += [full[1:]] * (full[1:] not in parts_of_speech())
    sure = (each for each in dict.fromkeys(given) if len(each) > 1 and not is_plain(each))
    return [f"{full[0]}导", *sure]


def _fullest_first(name: str) -> tuple[bool, bool, bool, int]:
    """Sort full names before the nicknames and short forms that must be matched to them."""
    return name not in known_nicknames(), bool(familiar_piece(name)), is_latin(name), -len(name)
