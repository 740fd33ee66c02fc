"""What each clause of a film's reviews says: its ideas, and the side that it takes on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from yingping.core.arrays import Flags, Floats, Integers, Ragged, Strings
from yingping.core.sides import ASPECTS, BLAME, NO_SIDE, PRAISE, SIDES
from yingping.model.verdicts import JudgedClauses
from yingping.opinions.comparisons import is_conceded, is_spared
from yingping.text.clauses import Clauses
from yingping.text.normalise import normalise
from yingping.text.tokenizer import parts_of_speech
from yingping.text.words import Segmenter
from yingping.topics.background import background
from yingping.topics.events import are_events, rare_pieces
from yingping.topics.gists import Bags
from yingping.topics.ideas import Idea, Kind, find_ideas, implied_by, poles
from yingping.topics.networks import predict
from yingping.topics.text import FilmText, Hits, hashes_of
from yingping.topics.vectors import unit, word_vectors

_LEAST_LEANING = 0.25
_SAMPLE = 6000
_GREATEST_LIFT = 10
SIGNS = {PRAISE: 1, BLAME: -1}


@dataclass(frozen=True)
class Opinions(Ragged):
    aspect: Strings
    """Each opinion's aspect, under the built-in grouping."""
    target_term: Strings
    is_praise: Flags
    confidence: Floats
    spans: Integers
    """[opinion, (the target's start and end, the opinion's start and end)]"""


class Statements:
    """A statement is one use of an idea. Clauses are numbered across all the reviews."""

    def __init__(
        self,
        text: FilmText,
        clauses: JudgedClauses,
        opinions: Opinions,
        ratings: Floats,
        own_terms: Mapping[str, Idea | None],
        sentences: Sequence[str],
    ) -> None:
        """`ratings` is [review, (by stars, by words)], from -1 to 1.

        `sentences` are claims from elsewhere, such as the user's, that are to be counted.
        """
        self.text, self.clauses, self.ratings = text, clauses, ratings
        self.review = clauses.per_item(np.arange(len(clauses)))
        """The review that each clause belongs to."""
        self.sample = np.flatnonzero(self.review % (len(self.review) // _SAMPLE + 1) == 0)
        """The clauses of evenly spaced reviews. Points are chosen on these, and counted on all."""
        self.sampled_reviews = max(len(np.unique(self.review[self.sample])), 1)
        self.hits, terms, self.lean = find_ideas(text, own_terms)
        self.bags = Bags(text, clauses, _names(self.hits, terms))
        self.sentence_bags = self.bags.of_reviews[:0]
        numbers, said = self.hits.term[:0], list[Idea]()
        if sentences:
            other = FilmText(Segmenter().cut([normalise(each) for each in sentences]))
            hits, more, _ = find_ideas(other, own_terms)
            numbers, said = other.review_at(hits.start), [more[at][1] for at in hits.term.tolist()]
            self.sentence_bags = Bags(other, Clauses.of(sentences), _names(hits, more)).of_reviews
            # A sentence must not change the counts of ideas that the film has.
            used = {idea for _, idea in terms}
            terms += [each for each in more if each[1] not in used]
        self.terms = [term for term, _ in terms]
        known = {idea: at for at, idea in enumerate(dict.fromkeys(idea for _, idea in terms))}
        self.ideas, self.kinds = list(known), np.array([idea.kind for idea in known], int)
        self.poles = poles(self.ideas)
        self.idea_of_term = np.array([known[idea] for _, idea in terms], int)
        self.idea = self.idea_of_term[self.hits.term]
        """The idea that each statement uses."""
        self.clause = clauses.rows_holding(text.words, text.words.start)[
            text.word_at[self.hits.start]
        ]
        cells, self._cell = np.unique((self.clause << 32) + self.idea, return_inverse=True)
        bounds = np.searchsorted(cells >> 32, np.arange(len(self.review) + 1))
        self._layout = cells % (1 << 32), bounds
        self.holds = self.by_clause(np.ones(len(self.idea)))
        self.uses = np.bincount(self.holds.indices, minlength=len(known))
        """For each idea, the number of clauses that have it."""
        self.sentences = np.zeros((len(sentences), len(known)), bool)
        """[sentence, idea], as `holds` is [clause, idea]."""
        self.sentences[numbers, [known[idea] for idea in said]] = True

        self.lean[self._spared()] = SIGNS[PRAISE]

        lean, spans = opinions.confidence * (2 * opinions.is_praise - 1), opinions.spans
        self._judged = self._on_words(opinions, lean)[text.word_at[self.hits.start]]
        target, opinion = (clauses.rows_holding(opinions, spans[:, column]) for column in (0, 2))
        is_whole = (target == opinion) & (spans[:, 1] > spans[:, 0])
        self.whole_opinion = np.zeros(len(self.review))
        """For each clause, the lean of an opinion that it holds together with its target."""
        self.whole_opinion[target[is_whole]] = lean[is_whole]
        self.aspects = np.zeros((len(self.review), len(ASPECTS) + 1), np.float32)
        """[clause, aspect]: the confidence of its opinion. The last column is any other aspect."""
        aspect = opinions.aspect.map((*ASPECTS, "other").index, int)
        self.aspects[opinion, aspect] = opinions.confidence

    def by_clause(self, values: Floats | Flags) -> sparse.csr_array:
        """Sum a value of each statement into [clause, idea], up to 1."""
        sums = np.bincount(self._cell, values).clip(max=1).astype(np.float32)
        return sparse.csr_array((sums, *self._layout), (len(self.review), len(self.ideas)))

    def greatest(self, values: Floats) -> tuple[Floats, Integers]:
        """For each clause, the greatest value of its statements, and that statement's idea."""
        best, ideas = np.zeros(len(self.review)), np.zeros(len(self.review), int)
        rows = np.argsort(-values, kind="stable")
        clauses, first = np.unique(self.clause[rows], return_index=True)
        best[clauses], ideas[clauses] = values[rows[first]], self.idea[rows[first]]
        return best, ideas

    def ideas_in(self, clause: int) -> list[Idea]:
        first, end = self.holds.indptr[clause : clause + 2]
        return [self.ideas[at] for at in self.holds.indices[first:end].tolist()]

    def ideas_within(self, clauses: Integers, starts: Integers, ends: Integers) -> Flags:
        """[each of these clauses, idea], for the words between two offsets in its review."""
        hits = np.flatnonzero(np.isin(self.clause, clauses, kind="table"))
        order = np.argsort(clauses)
        places = order[np.searchsorted(clauses[order], self.clause[hits])]
        first, last = self.text.as_typed(self.hits[hits])
        is_inside = (last > starts[places]) & (first < ends[places])
        ideas = np.zeros((len(clauses), len(self.ideas)), bool)
        ideas[places[is_inside], self.idea[hits[is_inside]]] = True
        return ideas

    def written(self, clause: int) -> str:
        start, end = self.clauses.start[clause], self.clauses.end[clause]
        return self.text.typed[int(self.review[clause])][start:end]

    @cached_property
    def people(self) -> Floats:
        """For each clause, the number of people whom it names."""
        return np.asarray(self.holds @ (self.kinds == Kind.PERSON))

    @cached_property
    def term_uses(self) -> Integers:
        """Count each term's uses. A term that is only in `sentences` counts as used once."""
        return np.bincount(self.hits.term, minlength=len(self.terms)).clip(min=1)

    @cached_property
    def term_vectors(self) -> Floats:
        return word_vectors(self.terms)

    @cached_property
    def vectors(self) -> Floats:
        """For each idea, the mean direction of its terms as this film uses them."""
        cells = self.term_uses.astype(np.float32), (self.idea_of_term, np.arange(len(self.terms)))
        return unit(sparse.csr_array(cells, (len(self.ideas), len(self.terms))) @ self.term_vectors)

    @cached_property
    def parts_of_speech(self) -> Floats:
        """[idea, (noun, verb, adjective or idiom)], for ideas that no list holds."""
        tags = np.array([parts_of_speech().get(idea.name, "n")[0] for idea in self.ideas], str)
        groups = [
            np.isin(tags, [*each]) & (self.kinds == Kind.DETAIL) for each in ("n", "v", "ail")
        ]
        return np.column_stack(groups).astype(np.float32)

    @cached_property
    def implied(self) -> Integers:
        """[pair, (an idea, an idea that it implies)]"""
        listed = np.flatnonzero(self.kinds <= Kind.SUBJECT).tolist()
        numbers = {self.ideas[at].name: at for at in listed}
        pairs = [
            (at, numbers.get(name, -1)) for at in listed for name in implied_by(self.ideas[at])
        ]
        return np.array([pair for pair in pairs if pair[1] >= 0], int).reshape(-1, 2)

    @cached_property
    def usual_uses(self) -> Floats:
        """How often each idea is used in a million characters of ordinary reviews."""
        of_terms = background().expected_uses(hashes_of(self.terms), 10**6)
        return np.bincount(self.idea_of_term, of_terms).astype(float)

    @cached_property
    def events(self) -> dict[int, Flags]:
        """For each side, the ideas of each event that is told on it, as [event, idea]."""
        pieces = rare_pieces(self.ideas, self.usual_uses, self.vectors)
        uses = np.ones(len(self.idea), bool), (self.idea, self.review[self.clause])
        users = pieces @ sparse.csr_array(uses, (len(self.ideas), len(self.ratings)))
        rating = self.ratings.mean(1)
        return {s: pieces[are_events(users, sign * rating)].toarray() for s, sign in SIGNS.items()}

    @cached_property
    def lifts(self) -> Floats:
        """Each idea's uses in this film, divided by its expected uses in ordinary reviews."""
        expected = self.usual_uses * len(self.text.text) / 10**6
        return np.bincount(self.idea_of_term, self.term_uses) / (expected + 1)

    @cached_property
    def weights(self) -> Floats:
        """How much each idea matters to a claim that has it."""
        # A word that no list holds matters as far as it stands out in this film.
        of_details = np.log1p(self.lifts.clip(max=_GREATEST_LIFT)) / np.log1p(_GREATEST_LIFT)
        is_short = np.array([len(idea.name) == 1 for idea in self.ideas], bool)
        weights = np.where(self.kinds == Kind.DETAIL, of_details / (1 + is_short), 1)
        # A noun in the user's sentence gets full weight if no review has it.
        weights[(self.uses == 0) & (self.parts_of_speech[:, 0] > 0)] = 1
        return weights.astype(np.float32)

    @cached_property
    def chances(self) -> dict[int, Floats]:
        """For each side and statement, the chance that the reviewer takes that side on the idea."""
        return {side: self._chances(side) for side in SIGNS}

    def chances_at(self, starts: Integers, sides: Integers) -> Floats:
        """Give the chance of each side at each offset, or 1 where no statement starts."""
        by_place = np.ones((len(SIDES), len(self.text.text)), np.float32)
        for side, chances in self.chances.items():
            by_place[side, self.hits.start] = chances
        return by_place[sides, starts]

    def _chances(self, side: int) -> Floats:
        # 虽然老套但很感人 is a clause of praise, but it does not call the film fresh.
        is_possible = self.lean != -SIGNS[side]
        # The regression was fitted only where the clause, or an opinion in it, leans this way.
        leaning = np.maximum(self.clauses.p_sides[self.clause, side], SIGNS[side] * self._judged)
        chances = predict("sides", self.features(side))
        return np.where(is_possible & (leaning > _LEAST_LEANING), chances, 0)

    def features(self, side: int) -> Floats:
        kinds, judged = self.kinds[self.idea], SIGNS[side] * self._judged
        chances = self.clauses.p_sides[self.clause][:, [side, PRAISE + BLAME - side, NO_SIDE]]
        lengths = (self.clauses.end - self.clauses.start)[self.clause]
        of_the_term = [self.lean != 0, kinds <= Kind.QUALITY, kinds >= Kind.SUBJECT]
        of_opinions = [judged.clip(min=0), judged.clip(max=0)]
        of_the_clause = [np.log(chances + 0.02), np.log(lengths)]
        return np.column_stack([*of_the_term, *of_opinions, *of_the_clause])

    def _spared(self) -> list[int]:
        """Find what a clause of blame does not blame: 浪费了张三, or 除了特效一无是处."""
        kinds, reviews = self.kinds[self.idea], self.review[self.clause]
        is_person = kinds == Kind.PERSON
        may_concede = (is_person | (kinds == Kind.PART)) & (self.ratings[reviews, 0] <= 0)
        rows = np.flatnonzero(is_person | may_concede)
        texts = [self.text.typed[at] for at in reviews[rows].tolist()]
        spans = zip(texts, *(e.tolist() for e in self.text.as_typed(self.hits[rows])), strict=True)
        return [
            row
            for row, span in zip(rows.tolist(), spans, strict=True)
            if (is_person[row] and is_spared(*span)) or (may_concede[row] and is_conceded(*span))
        ]

    def _on_words(self, opinions: Opinions, lean: Floats) -> Floats:
        """For each word, sum the leans of the opinions whose spans cover it."""
        words, reviews = self.text.words, np.arange(len(opinions)) << 32
        spans = opinions.spans + opinions.per_item(reviews)[:, None]
        edges = np.searchsorted(words.per_item(reviews) + words.start, spans)
        steps = np.bincount(edges.ravel(), np.outer(lean, [1, -1, 1, -1]).ravel(), len(words.start))
        return steps.cumsum().clip(-1, 1)


def _names(hits: Hits, terms: list[tuple[str, Idea]]) -> Hits:
    return hits[np.array([idea.kind == Kind.PERSON for _, idea in terms], bool)[hits.term]]
