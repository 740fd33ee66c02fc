"""A film's themes, ranked by how many reviews have them, and how many more than is usual."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from yingping.core.arrays import Floats, Integers
from yingping.text.lexicon import synonyms
from yingping.topics.background import background, common_terms
from yingping.topics.candidates import Candidates
from yingping.topics.ideas import find_listed
from yingping.topics.particular import particular_themes
from yingping.topics.subjects import Subject, as_term, used_terms
from yingping.topics.text import FilmText, Hits, Terms, hashes_of

_GREATEST_LIFT = 8
_LARGEST, _PLACE_OF_THE_LARGEST = 4, 10
# For each section of lexicon.toml: its weight, and the lift that it needs.
_SECTIONS = {"craft": (1, 0), "subjects": (1, 1.3), "faint": (0.6, 0)}
_PARTICULAR = (0.75, 1.3)
_FEWEST_IF_PARTICULAR = (3, 6)
# A narrow theme is merged with its broader one, and names the pair if it has this share of uses.
_NAMING_SHARE = 0.25


def find_themes(
    candidates: Candidates, taken: Sequence[Subject], titles: list[str], fewest_reviews: int
) -> Iterator[Subject]:
    """Yield the themes, the most notable first, skipping the `titles` and the terms of `taken`."""
    text, found, known = candidates.text, candidates.hits, len(synonyms())
    taken = [*taken, subject_of(text, "", titles)]
    is_covered = text.covered_by(Hits.join([each.hits for each in taken]))
    is_taken = candidates.mean(is_covered[found.start] | is_covered[found.end - 1]) > 0.5
    groups = particular_themes(candidates, is_taken, titles)
    terms = [candidates.terms[row] for group in groups for row in group]

    common, particular = find_listed(text, _common()), text.search(Terms(terms))
    hits = Hits.join([common, particular.renumbered(len(common_terms()))]).outermost()
    hits = hits[~is_covered[hits.start]]
    size = known + len(groups)
    grouped = np.repeat(np.arange(known, size), list(map(len, groups)))
    theme_of_term: Integers = np.append(list(common_terms().values()), grouped)
    theme_of_term = _joined(np.bincount(theme_of_term[hits.term], minlength=size))[theme_of_term]
    theme = theme_of_term[hits.term]

    reviews = text.count_reviews(theme, hits.start, size)
    hashes = np.append(_common().given_hashes, hashes_of(terms))
    expected = np.bincount(theme_of_term, background().expected_uses(hashes, len(text.text)), size)
    # The usual counts have no single characters, so these would always seem to stand out.
    uses = np.bincount(theme, hits.end - hits.start > 1, size)
    scores = _scores(reviews, uses / (expected + 0.5))
    # Of thousands of rare words, some will be in a few reviews by chance.
    scores[known:] *= reviews[known:] >= np.clip(len(text.words) // 25, *_FEWEST_IF_PARTICULAR)
    scores[reviews < fewest_reviews] = 0
    # The most mentioned must be among those that are shown, however usual they are.
    largest = np.argsort(-reviews * (scores > 0), kind="stable")[:_LARGEST]
    largest = largest[scores[largest] > 0]
    scores[largest] = scores[largest].clip(min=np.sort(scores)[-_PLACE_OF_THE_LARGEST])
    for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
        yield _named(text, at, hits[theme == at], candidates.titles)


def subject_of(text: FilmText, name: str, terms: Sequence[str]) -> Subject:
    spelled = list(dict.fromkeys(filter(None, map(as_term, terms))))
    hits = text.search(Terms(spelled), is_strict=False).outermost()
    return Subject(name, list(used_terms(text, hits)), hits)


def _joined(uses: Integers) -> Integers:
    """Map each theme to the one that it is shown under: 科幻 may go under 中国科幻."""
    shown = np.arange(len(uses))
    for at, each in enumerate(synonyms()):
        if each.broader is not None:
            names_both = uses[at] > _NAMING_SHARE * (uses[at] + uses[each.broader])
            if names_both and shown[each.broader] == each.broader:
                shown[each.broader] = at
            elif not names_both:
                shown[at] = each.broader
    return shown[shown]


def _scores(reviews: Integers, lifts: Floats) -> Floats:
    rules = [_SECTIONS[each.section] for each in synonyms()]
    weights, least = np.array(rules + [_PARTICULAR] * (len(reviews) - len(rules))).T
    return np.where(lifts >= least, weights * reviews * np.log1p(lifts.clip(0, _GREATEST_LIFT)), 0)


def _named(text: FilmText, theme: int, hits: Hits, titles: list[str]) -> Subject:
    terms = list(used_terms(text, hits))
    if theme >= len(synonyms()):
        return Subject(f"《{terms[0]}》" if terms[0] in titles else terms[0], terms, hits)
    known = synonyms()[theme]
    name = next((term for term in terms if as_term(term) in known.names), known.names[0])
    return Subject(name, terms, hits, known.english)


@cache
def _common() -> Terms:
    return Terms(list(common_terms()))
