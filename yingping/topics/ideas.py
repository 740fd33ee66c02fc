"""The ideas in a text: the things that it speaks of, and what it says of them."""

import tomllib
from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.text.lexicon import Synonyms, judgements, synonyms
from yingping.text.tokenizer import parts_of_speech
from yingping.topics.background import FOLDER, word_set
from yingping.topics.subjects import Subject, as_term
from yingping.topics.text import FilmText, Hits, Terms

# jieba's tags for conjunctions, exclamations, prepositions, pronouns and particles.
_GRAMMAR_TAGS = tuple("cepruy")
_DEGREES = [ord(each) for each in "真很太好挺蛮超巨最极更较略稍够不"]
_LONGEST_SUBJECT = 5
_REACH_OF_A_NEGATION = 3


class Kind(IntEnum):
    """lexicon.toml and claims.toml explain the kinds. A detail is any other meaningful word."""

    JUDGEMENT, QUALITY, PERSON, PART, SUBJECT, ASIDE, DETAIL = range(7)


class Idea(NamedTuple):
    kind: Kind
    name: str


def find_ideas(
    text: FilmText, own: Mapping[str, Idea | None]
) -> tuple[Hits, list[tuple[str, Idea]], Integers]:
    """Return the hits, each term with its idea, and each hit's lean (1 praise, -1 blame, 0).

    `own` has the film's own terms. Those that map to None, such as its title, are ignored.
    """
    ideas, leans = _listed()
    listed = find_listed(text, _listed_terms())
    named = text.search(Terms(list(own)), is_strict=False).renumbered(len(ideas))
    hits, words = Hits.join([named, listed]).outermost(), text.words.word
    is_free = ~np.logical_or.reduceat(np.append(text.covered_by(hits), False), text.edges)[:-1]
    details = Hits(words.codes, text.edges[:-1], text.edges[1:])[is_free]
    meanings = [*ideas.values(), *own.values(), *map(_as_detail, words.distinct)]
    hits = Hits.join([hits, details.renumbered(len(ideas) + len(own))])
    hits = hits[np.fromiter(map(bool, meanings), bool)[hits.term]]
    lean = leans.take(hits.term, mode="clip") * (hits.term < len(ideas))
    lean = np.where(_is_negated(text, hits.start), -lean, lean)
    used, numbers = np.unique(hits.term, return_inverse=True)
    spellings = [*ideas, *own, *words.distinct]
    terms = [(spellings[at], idea) for at in used.tolist() if (idea := meanings[at])]
    return Hits(numbers, hits.start, hits.end), terms, lean


def find_listed(text: FilmText, terms: Terms) -> Hits:
    """Find terms of the lexicon, but not in titles, nor single characters inside other words."""
    hits = text.search(terms)
    # 美 is a judgement in 真美, but not in 美国 or 北美.
    word = text.word_at[hits.start]
    is_alone = (text.edges[word] == hits.start) | np.isin(text.at(hits.start - 1), _DEGREES)
    is_piece = (hits.end - hits.start == 1) & ~(is_alone & (text.edges[word + 1] == hits.end))
    return hits[~is_piece & ~text.is_in_title(hits.start)]


def own_terms(
    titles: list[str], themes: list[Subject], people: list[Subject]
) -> dict[str, Idea | None]:
    """Map the terms of this film's own themes and people to ideas, and its titles to None."""
    terms: dict[str, Idea | None] = dict.fromkeys(titles)
    for each in themes:
        kind = Kind.ASIDE if each.name.startswith("《") else Kind.SUBJECT
        # A longer theme is a whole line that many wrote, and would hide the ideas in it.
        is_a_thing = len(each.name) <= _LONGEST_SUBJECT and not _is_bare_verdict(each.name)
        if not each.english and (kind == Kind.ASIDE or is_a_thing):
            terms |= dict.fromkeys(map(as_term, each.terms), Idea(kind, each.name))
    return terms | {as_term(t): Idea(Kind.PERSON, each.name) for each in people for t in each.terms}


def implied_by(idea: Idea) -> list[str]:
    """Name the ideas that this one implies: 特效很好 may mean 震撼, and 太拖了 means 节奏."""
    name = {Kind.PERSON: "a person", Kind.SUBJECT: "a subject"}.get(idea.kind, idea.name)
    return list(_claims()["implied"].get(name, ()))


def is_charge(idea: Idea) -> bool:
    return idea.name in _claims()["charges"]


def poles(ideas: list[Idea]) -> Integers:
    """[idea, pair under `opposites` in claims.toml]: 1 for its first, -1 for its second, or 0."""
    names = np.array([idea.name for idea in ideas], object)[:, None]
    first, second = np.array([*_claims()["opposites"].items()], object).T
    return np.asarray(1 * (names == first) - (names == second))


@cache
def reasons() -> dict[str, Synonyms]:
    """Give the themes that a person may be praised or blamed for, keyed by idea name."""
    names, own = _claims()["counted_as"], _claims()["reasons"]
    return {names.get(t.english, t.english): t for t in synonyms() if t.english in own}


def is_listed(term: str) -> bool:
    return term in _listed()[0]


def _is_negated(text: FilmText, starts: Integers) -> Flags:
    """Whether a negation stands in the same word, or a few words before in the same clause."""
    negates = text.words.word.map(_claims()["negations"].split().__contains__, bool)
    is_open = text.is_letter[text.edges[:-1]] & (np.diff(text.review_of_word, append=-1) == 0)
    word = text.word_at[starts]
    is_negated: Flags = (text.edges[word] < starts) & np.isin(
        text.at(starts - 1), [*map(ord, "不没无")]
    )
    in_reach = np.ones(len(word), bool)
    for back in range(1, _REACH_OF_A_NEGATION + 1):
        in_reach &= is_open.take(word - back, mode="wrap")
        is_negated |= in_reach & negates.take(word - back, mode="wrap")
    return is_negated


@cache
def _as_detail(word: str) -> Idea | None:
    # A known name is a person, even if it is too rare to be among the film's people.
    if word in word_set("names.txt"):
        return Idea(Kind.PERSON, word)
    is_grammar = parts_of_speech().get(word, "n").startswith(_GRAMMAR_TAGS)
    is_word = word.isalpha() and not is_grammar and not _is_bare_verdict(word)
    return Idea(Kind.DETAIL, word) if is_word else None


def _is_bare_verdict(term: str) -> bool:
    """Say whether a term ends in a degree word and a bare verdict, as 片子真差 does."""
    return len(term) > 1 and ord(term[-2]) in _DEGREES and _listed()[0].get(term[-1], True) is None


@cache
def _claims() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "claims.toml").read_text(encoding="utf-8"))


@cache
def _listed() -> tuple[dict[str, Idea | None], Integers]:
    """Load each listed term's idea and lean. A later list overrides an earlier one."""
    claims = _claims()
    kinds = {t.english: Kind.SUBJECT if t.section == "subjects" else Kind.PART for t in synonyms()}
    kinds |= dict.fromkeys(claims["part"], Kind.PART) | dict.fromkeys(claims["aside"], Kind.ASIDE)
    kinds |= {name: Kind[each.section.upper()] for name, each in judgements().items()}
    ideas: dict[str, Idea | None] = {}
    for theme in synonyms():
        name = claims["counted_as"].get(theme.english, theme.english)
        ideas |= dict.fromkeys(theme.terms, Idea(kinds[name], name))
    ideas |= {term: Idea(Kind.ASIDE, term) for term in claims["genres"].split()}
    ideas |= dict.fromkeys(claims["plain"].split())
    leans: dict[str, int] = {}
    for name, judgement in judgements().items():
        ideas |= dict.fromkeys(judgement.leans, Idea(kinds[name], name))
        leans |= judgement.leans
    return ideas, np.array([leans.get(term, 0) for term in ideas])


@cache
def _listed_terms() -> Terms:
    return Terms(list(_listed()[0]))
