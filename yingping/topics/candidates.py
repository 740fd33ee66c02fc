"""The complete phrases that one film's reviews use far more often than other reviews do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers
from yingping.topics.background import background
from yingping.topics.phrases import Phrases
from yingping.topics.text import FilmText, Hits

_LEAST_LIFT = 3
_LEAST_SURPRISE = 4
_MOST_CANDIDATES = 300
_IN_TITLE_MARKS = 0.15
# A phrase that has the same neighbour this often is a fragment of a longer one, as 烊千玺 is.
_FRAGMENT_SHARE = 0.8
_PARTICLES = "的了是也都很就啊这还但被吧吗呢呀嘛啦着个在"
_PARTICLE_POINTS = [ord(each) for each in _PARTICLES]


@dataclass(frozen=True)
class Candidates:
    """Phrases that may be themes or names, sorted by their number of reviews, descending."""

    text: FilmText
    terms: list[str]
    words: list[list[str]]
    reviews: Integers
    uses: Integers
    lift: Floats
    """Each phrase's uses, divided by its expected uses in ordinary reviews."""
    hits: Hits

    @cached_property
    def is_title(self) -> Flags:
        """Flag the phrases that reviewers often put between 《 and 》."""
        before, after = self.text.at(self.hits.start - 1), self.text.at(self.hits.end)
        return self.mean((before == ord("《")) & (after == ord("》"))) >= _IN_TITLE_MARKS

    @cached_property
    def titles(self) -> list[str]:
        return [self.terms[row] for row in np.flatnonzero(self.is_title)]

    def mean(self, values: Flags) -> Floats:
        """Average a flag of each hit over each candidate's hits."""
        result: Floats = np.bincount(self.hits.term, values, len(self.terms)) / self.uses
        return result


def find_candidates(text: FilmText, fewest_reviews: int) -> Candidates:
    phrases = Phrases(text, fewest_reviews)
    expected = background().expected_uses(phrases.hashes, len(text.text))
    lift = phrases.uses / expected
    # This is half the Poisson deviance. It counts reviews, so repeats within one add no weight.
    surprise = phrases.reviews * (np.log(lift) - 1 + 1 / lift)
    first = phrases.first_use
    edges = np.stack([text.at(first.start), text.at(first.end - 1)])
    is_alone = text.lengths[text.word_at[np.stack([first.start, first.end - 1])]] == 1
    # jieba joins 的 to unknown words, as in 骨头社的.
    has_particle = (np.isin(edges, _PARTICLE_POINTS) & is_alone | (edges == ord("的"))).any(axis=0)
    rows = np.flatnonzero((lift >= _LEAST_LIFT) & (surprise >= _LEAST_SURPRISE) & ~has_particle)
    rows = rows[_most_common_neighbour(text, phrases.hits_of(rows), len(rows)) < _FRAGMENT_SHARE]
    rows = rows[np.lexsort((phrases.first_use.start[rows], -surprise[rows]))[:_MOST_CANDIDATES]]
    rows = rows[np.argsort(-phrases.reviews[rows], kind="stable")]
    return Candidates(
        text,
        phrases.spellings(rows),
        [phrases.words(row) for row in rows.tolist()],
        phrases.reviews[rows],
        phrases.uses[rows],
        lift[rows],
        phrases.hits_of(rows),
    )


def _most_common_neighbour(text: FilmText, hits: Hits, size: int) -> Floats:
    """For each phrase, give the share of its uses that have its commonest adjacent letter."""
    most = np.zeros(size)
    for places in (hits.start - 1, hits.end):
        points = text.at(places)
        is_bound = text.is_letter.take(places, mode="clip") & ~np.isin(points, _PARTICLE_POINTS)
        pairs, counts = np.unique((hits.term << 16 | points)[is_bound], return_counts=True)
        np.maximum.at(most, pairs >> 16, counts)
    return most / np.bincount(hits.term, minlength=size)
