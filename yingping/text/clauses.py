"""Where a text's clauses begin and end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from yingping.core.arrays import Integers, Ragged, bounds_of
from yingping.text.normalise import without_markup

_STOPS = ",，。！!？?；;…~～\n\r"
# Inside a clause, a space or a dot stands only between Latin letters or digits: 3.5, La La Land.
_CLAUSE = re.compile(
    rf"(?:[^{_STOPS}.\s]|(?<=[0-9A-Za-z])[. ](?=[0-9A-Za-z]))+[{_STOPS}.\s”’」』）)】]*"
)


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Each clause's start and end in `text`, with the punctuation that closes it."""
    plain = without_markup(text)
    spans = [found.span() for found in _CLAUSE.finditer(plain.text)]
    if plain.text == text:
        return spans
    return [(plain.starts[start], plain.ends[end - 1]) for start, end in spans]


@dataclass(frozen=True)
class Clauses(Ragged):
    start: Integers
    end: Integers

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Clauses":
        spans = list(map(clause_spans, texts))
        edges = np.fromiter(chain.from_iterable(chain.from_iterable(spans)), np.int32)
        return Clauses(bounds_of(list(map(len, spans))), edges[::2], edges[1::2])

    def holding(self, items: Ragged, starts: Integers) -> Integers:
        """For items of the same texts, such as words: which of its text's clauses holds each."""
        own, theirs = (each.per_item(np.arange(len(self)) << 32) for each in (self, items))
        rows = np.searchsorted(own + self.start, theirs + starts, "right") - 1
        # Punctuation may come before the first clause.
        numbers: Integers = np.maximum(rows - items.per_item(self.bounds[:-1]), 0)
        return numbers

    def rows_holding(self, items: Ragged, starts: Integers) -> Integers:
        """As `holding`, but with the clauses numbered on through all the texts."""
        rows: Integers = items.per_item(self.bounds[:-1]) + self.holding(items, starts)
        return rows
