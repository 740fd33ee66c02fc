"""A film's themes, ranked by how many reviews have them, and how many more than is usual."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from yingping.columns import Floats, Integers
from yingping.themes.background import background, common_terms, synonyms
from yingping.themes.candidates import Candidates
from yingping.themes.particular import particular_themes
from yingping.themes.subjects import Subject, as_term, used_terms
from yingping.themes.text import FilmText, Hits, Terms, hashes_of

MOST_THEMES = 20
_GREATEST_LIFT = 8
_LEAST_LIFT = 1.3
_PARTICULAR_WEIGHT = 0.7


def find_themes(
    candidates: Candidates,
    people: Sequence[Subject],
    title: str,
    own_themes: Mapping[str, Sequence[str]],
    fewest_reviews: int,
) -> list[Subject]:
    """The user's own come first, and take their terms from the others."""
    text = candidates.text
    owns = [subject_of(text, name, [name, *terms]) for name, terms in own_themes.items()]
    owns = [each for each in owns if each.terms]
    is_covered = np.zeros(len(text.points), bool)
    for subject in (*people, *owns):
        is_covered[subject.hits.start] = is_covered[subject.hits.end - 1] = True
    found = candidates.hits
    is_taken = candidates.mean(is_covered[found.start] | is_covered[found.end - 1]) > 0.5
    groups = particular_themes(candidates, is_taken, as_term(title))
    terms = [candidates.terms[row] for group in groups for row in group]

    common, particular = text.search(_common()), text.search(Terms(terms))
    particular = Hits(particular.term + len(common_terms()), particular.start, particular.end)
    hits = Hits.join([common, particular]).outermost()
    hits = hits[~is_covered[hits.start]]
    size = len(synonyms()) + len(groups)
    theme_of_term = np.append(
        list(common_terms().values()),
        np.repeat(np.arange(len(synonyms()), size), list(map(len, groups))),
    ).astype(int)
    theme = theme_of_term[hits.term]
    reviews = text.count_reviews(theme, hits.start, size)
    scores = _scores(reviews, _lifts(text, terms, theme_of_term, theme))
    scores[reviews < fewest_reviews] = 0
    best = np.argsort(-scores, kind="stable")[:MOST_THEMES]
    return owns + [_named(text, at, hits[theme == at]) for at in best[scores[best] > 0].tolist()]


def subject_of(text: FilmText, name: str, terms: Sequence[str]) -> Subject:
    spelled = list(dict.fromkeys(filter(None, map(as_term, terms))))
    hits = text.search(Terms(spelled), is_strict=False).outermost()
    return Subject(name, list(used_terms(text, hits)), hits)


def common_hits(text: FilmText) -> tuple[Hits, Integers]:
    """Where the bundled synonyms stand, and each one's place in `synonyms()`."""
    hits = text.search(_common()).outermost()
    return hits, np.array(list(common_terms().values()))[hits.term]


def _lifts(text: FilmText, terms: list[str], theme_of_term: Integers, theme: Integers) -> Floats:
    hashes = np.append(_common().hashes[np.argsort(_common().order)], hashes_of(terms))
    expected = np.bincount(theme_of_term, background().expected_uses(hashes, len(text.text)))
    return np.bincount(theme, minlength=len(expected)) / (expected + 0.5)


def _scores(reviews: Integers, lifts: Floats) -> Floats:
    scores: Floats = reviews * np.log1p(np.minimum(lifts, _GREATEST_LIFT))
    scores[len(synonyms()) :] *= _PARTICULAR_WEIGHT
    is_craft = np.zeros(len(reviews), bool)
    is_craft[: len(synonyms())] = [each.is_craft for each in synonyms()]
    return np.where(is_craft | (lifts >= _LEAST_LIFT), scores, 0)


def _named(text: FilmText, theme: int, hits: Hits) -> Subject:
    terms = list(used_terms(text, hits))
    if theme >= len(synonyms()):
        return Subject(terms[0], terms, hits)
    known = synonyms()[theme]
    name = next((term for term in terms if term in known.names), known.names[0])
    return Subject(name.upper(), terms, hits, known.english)


@cache
def _common() -> Terms:
    return Terms(list(common_terms()))
