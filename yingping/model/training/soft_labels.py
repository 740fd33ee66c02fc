"""Labels that come from a network or from marks, and not from a reviewer's stars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers, Ragged, bounds_of, sigmoid
from yingping.core.sides import BLAME, MIDDLING, NO_SIDE, PRAISE
from yingping.corpus.marks import aspects_of, sides_of
from yingping.model.heads import STARS, Outputs
from yingping.opinions.links import Links
from yingping.text.clauses import clause_spans

_MIDDLING_STARS = np.array([0.02, 0.16, 0.62, 0.18, 0.02], np.float32)
# A sentence can praise in a review of any rating, so none is taught as certain.
_LEAST_CHANCE = 0.02
# The other one-star reviews that only praise spare one thing, or were rated by mistake.
_SHARE_OF_JIBES = 0.6


@dataclass(frozen=True)
class ClauseLabels(Ragged):
    """A text has a row for all its clauses or for none."""

    sides: Floats
    """[clause, SIDES]: the weight on each."""
    aspects: Floats
    """[clause, ASPECTS]: chances."""

    @classmethod
    def of_marks(cls, marks: Sequence[Sequence[str]]) -> "ClauseLabels":
        every = [mark for own in marks for mark in own]
        return cls(bounds_of(list(map(len, marks))), sides_of(every), aspects_of(every))


@dataclass(frozen=True)
class SoftLabels:
    """A row for each text, of weights that are zero where nothing is known."""

    verdicts: Floats
    """[text, (blame, praise)]"""
    ratings: Floats
    """[text, STARS]"""
    clauses: ClauseLabels
    links: Links
    has_links: Flags
    """Whether the text's links are known. If so, a word that has none is no target."""

    @classmethod
    def none(cls, count: int) -> "SoftLabels":
        weights = np.zeros((count, 2), np.float32), np.zeros((count, STARS), np.float32)
        clauses = ClauseLabels.of_marks([()] * count)
        return cls(*weights, clauses, Links.none(count), np.zeros(count, bool))

    @classmethod
    def of_outputs(cls, outputs: Outputs, clause_bounds: Integers, has_links: bool) -> "SoftLabels":
        scores, praise = outputs.scores, sigmoid(outputs.log_odds)
        ratings = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        verdicts = np.column_stack([1 - praise, praise]).astype("f")
        clauses = ClauseLabels(clause_bounds, np.nan_to_num(outputs.sides), outputs.aspects)
        is_linked = np.full(len(scores), has_links)
        return cls(verdicts, ratings.astype("f"), clauses, outputs.links, is_linked)

    @classmethod
    def of_sides(cls, sides: Floats, clauses: ClauseLabels) -> "SoftLabels":
        """Label short texts by their [text, SIDES] chances."""
        even = (sides[:, MIDDLING] + sides[:, NO_SIDE]) / 2
        verdicts = sides[:, [BLAME, PRAISE]] + even[:, None]
        return replace(
            cls.none(len(sides)),
            verdicts=verdicts.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE),
            ratings=sides[:, [MIDDLING]] * _MIDDLING_STARS,
            clauses=clauses,
        )

    @classmethod
    def of_sentences(cls, sentences: Mapping[str, str]) -> "SoftLabels":
        """Label written sentences by their marks."""
        wholes, parts = [], []
        for text, marks in sentences.items():
            (whole, *own), count = marks.split(), len(clause_spans(text))
            wholes.append(whole)
            # If a sentence of several clauses takes a side, its mark does not say which one does.
            parts.append(own or [whole] * count * (count == 1 or whole == "."))
        return cls.of_sides(sides_of(wholes), ClauseLabels.of_marks(parts))

    @classmethod
    def join(cls, parts: Sequence["SoftLabels"]) -> "SoftLabels":
        return cls(
            np.concatenate([part.verdicts for part in parts]),
            np.concatenate([part.ratings for part in parts]),
            ClauseLabels.join(part.clauses for part in parts),
            Links.join(part.links for part in parts),
            np.concatenate([part.has_links for part in parts]),
        )

    @property
    def is_known(self) -> Flags:
        return np.asarray(self.verdicts.any(axis=1))

    def take(self, rows: Integers | Flags) -> "SoftLabels":
        ragged = self.clauses.take(rows), self.links.take(rows)
        return SoftLabels(self.verdicts[rows], self.ratings[rows], *ragged, self.has_links[rows])

    def placed(self, rows: Flags) -> "SoftLabels":
        """Return a row for each flag. These labels stand at those that are set."""
        return SoftLabels.join([SoftLabels.none(1), self]).take(rows.cumsum() * rows)

    def corrected(self, given: "SoftLabels") -> "SoftLabels":
        """Take the clauses and links of `given` for the texts that have them."""
        both, rows = SoftLabels.join([self, given]), np.arange(len(self.verdicts))
        return replace(
            self,
            clauses=both.clauses.take(rows + len(rows) * (given.clauses.lengths > 0)),
            links=both.links.take(rows + len(rows) * given.has_links),
        )

    def with_jibes(self, has_one_star: Flags) -> "SoftLabels":
        """Take the praise in a one-star review as sarcasm, as far as no clause of it blames."""
        owners = self.clauses.per_item(np.arange(len(has_one_star)))
        unblamed = np.log1p(-self.clauses.sides[:, BLAME].clip(max=0.999))
        shares = np.exp(np.bincount(owners, unblamed, len(has_one_star)))
        shares *= has_one_star * _SHARE_OF_JIBES
        sides, chances = self.clauses.sides.copy(), self.links.chances.copy()
        for table, praise, ragged in ((sides, PRAISE, self.clauses), (chances, 1, self.links)):
            moved = table[:, praise] * ragged.per_item(shares)
            table[:, BLAME] = np.minimum(table[:, BLAME] + moved, 1)
            table[:, praise] -= moved
        links = replace(self.links, chances=chances)
        return replace(self, clauses=replace(self.clauses, sides=sides), links=links)
