"""What each clause of a film's reviews says: its ideas, and the side that it takes on them."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers, Ragged, Strings, sigmoid
from yingping.core.sides import BLAME, NO_SIDE, PRAISE, SIDES
from yingping.model.verdicts import JudgedClauses
from yingping.topics.background import FOLDER, background
from yingping.topics.ideas import Idea, Kind, find_ideas
from yingping.topics.text import FilmText

WEIGHTS_FILE = FOLDER / "points.json"
_LEAST_LEANING = 0.25
SIGNS = {PRAISE: 1, BLAME: -1}


@dataclass(frozen=True)
class Opinions(Ragged):
    aspect: Strings
    """Under the built-in grouping."""
    target_term: Strings
    is_praise: Flags
    confidence: Floats
    spans: Integers
    """[opinion, (the target's start and end, the opinion's start and end)]"""


class Statements:
    """A statement is one use of an idea. Clauses are numbered on through all the reviews."""

    def __init__(
        self,
        text: FilmText,
        clauses: JudgedClauses,
        opinions: Opinions,
        own_terms: Mapping[str, Idea | None],
    ) -> None:
        self.text, self.clauses, self.own_terms = text, clauses, own_terms
        self.review = clauses.per_item(np.arange(len(clauses)))
        """For each clause."""
        self.hits, self.idea, self._lean = find_ideas(text, own_terms)
        self.clause = self._holding(text.words, text.words.start)[text.word_at[self.hits.start]]
        self.ideas: dict[int, set[Idea]] = defaultdict(set)
        """For each clause."""
        for clause, idea in zip(self.clause.tolist(), self.idea, strict=True):
            self.ideas[clause].add(idea)
        lean, spans = opinions.confidence * (2 * opinions.is_praise - 1), opinions.spans
        self._judged = self._on_words(opinions, lean)[text.word_at[self.hits.start]]
        target, opinion = (self._holding(opinions, spans[:, column]) for column in (0, 2))
        is_whole = (target == opinion) & (spans[:, 1] > spans[:, 0])
        self.whole_opinion = np.zeros(len(self.review))
        """For each clause, the lean of an opinion that it holds together with its target."""
        self.whole_opinion[target[is_whole]] = lean[is_whole]

    def written(self, clause: int) -> str:
        start, end = self.clauses.start[clause], self.clauses.end[clause]
        return self.text.typed[int(self.review[clause])][start:end]

    @cached_property
    def lifts(self) -> dict[Idea, float]:
        """How many times as often as in reviews at large each idea is used."""
        firsts = np.unique(self.hits.term, return_index=True)[1]
        hashes = self.text.hashes(self.hits.start[firsts], self.hits.end[firsts])
        usual = background().expected_uses(hashes, len(self.text.text))
        expected: dict[Idea, float] = defaultdict(float)
        for at, uses in zip(firsts.tolist(), usual.tolist(), strict=True):
            expected[self.idea[at]] += uses
        return {idea: uses / (expected[idea] + 1) for idea, uses in Counter(self.idea).items()}

    @cached_property
    def chances(self) -> dict[int, Floats]:
        """For each side and statement, the chance that the reviewer takes that side on the idea."""
        return {side: self._chances(side) for side in SIGNS}

    def chances_at(self, starts: Integers, sides: Integers) -> Floats:
        """Of the statements at these places in the text. It is 1 where there is none."""
        by_place = np.ones((len(SIDES), len(self.text.text)), np.float32)
        for side, chances in self.chances.items():
            by_place[side, self.hits.start] = chances
        return by_place[sides, starts]

    def _chances(self, side: int) -> Floats:
        chances = sigmoid(self.features(side) @ weights()["sides"])
        # 虽然老套但很感人 is a clause of praise, but it does not call the film fresh.
        is_possible = self._lean != -SIGNS[side]
        # The regression was fitted only where the clause, or an opinion in it, leans this way.
        leaning = np.maximum(self.clauses.p_sides[self.clause, side], SIGNS[side] * self._judged)
        return np.where(is_possible & (leaning > _LEAST_LEANING), chances, 0)

    def features(self, side: int) -> Floats:
        kinds, judged = np.array([each.kind for each in self.idea]), SIGNS[side] * self._judged
        chances = self.clauses.p_sides[self.clause][:, [side, PRAISE + BLAME - side, NO_SIDE]]
        lengths = (self.clauses.end - self.clauses.start)[self.clause]
        of_the_term = [self._lean != 0, kinds <= Kind.QUALITY, kinds >= Kind.SUBJECT]
        of_opinions = [judged.clip(min=0), judged.clip(max=0)]
        of_the_clause = [np.log(chances + 0.02), np.log(lengths)]
        return np.column_stack([np.ones(len(kinds)), *of_the_term, *of_opinions, *of_the_clause])

    def _holding(self, items: Ragged, starts: Integers) -> Integers:
        first: Integers = items.per_item(self.clauses.bounds[:-1])
        return first + self.clauses.holding(items, starts)

    def _on_words(self, opinions: Opinions, lean: Floats) -> Floats:
        """For each word, the lean of the opinions whose targets or words hold it."""
        words, reviews = self.text.words, np.arange(len(opinions)) << 32
        spans = opinions.spans + opinions.per_item(reviews)[:, None]
        edges = np.searchsorted(words.per_item(reviews) + words.start, spans)
        steps = np.bincount(edges.ravel(), np.outer(lean, [1, -1, 1, -1]).ravel(), len(words.start))
        return steps.cumsum().clip(-1, 1)


@cache
def weights() -> dict[str, Any]:
    """Those of the two regressions that tools/fit_points.py fits."""
    found: dict[str, Any] = json.loads(WEIGHTS_FILE.read_bytes())
    return found
