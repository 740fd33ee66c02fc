"""Semantic word pairs: the arcs that remain when stop words and punctuation are taken out."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from yingping.core.arrays import Integers, Ragged, Strings
from yingping.parser.parses import Parses
from yingping.parser.relations import relation_names
from yingping.text.normalise import is_punctuation

NO_HEAD = ""


@dataclass(frozen=True)
class Pairs(Ragged):
    """A word that heads its sentence is kept too, paired with `NO_HEAD` at offset -1.

    Otherwise a review such as 好看 would give the models nothing to read.
    """

    dependent: Strings
    head: Strings
    relation: Strings
    position: Integers
    """The dependent's position among its text's words."""
    dependent_start: Integers
    dependent_end: Integers
    head_start: Integers
    head_end: Integers

    def as_records(self) -> list[dict[str, Any]]:
        """The pairs that have two words."""
        columns = self.where(self.head_start >= 0).columns()
        del columns["position"]
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        for record in records:
            record["relation_zh"], record["relation_en"] = relation_names(record["relation"])
        return records


def extract_pairs(parses: Parses, stop_words: Collection[str]) -> Pairs:
    """A word whose head is left out is paired with its nearest ancestor that stays."""
    left_out = parses.word.map(lambda word: word in stop_words or is_punctuation(word), bool)
    first = parses.per_item(parses.bounds[:-1])
    parents = np.where(parses.head < 0, -1, parses.head + first)
    heads = parents.copy()
    while len(climbing := np.flatnonzero((heads >= 0) & left_out[heads])):
        heads[climbing] = parents[heads[climbing]]
    has_head = heads >= 0
    words = parses.word
    return Pairs(
        parses.bounds,
        dependent=words,
        head=Strings(
            np.where(has_head, words.codes[heads], len(words.distinct)), [*words.distinct, NO_HEAD]
        ),
        relation=parses.relation,
        position=(np.arange(len(heads)) - first).astype(np.int32),
        dependent_start=parses.start,
        dependent_end=parses.end,
        head_start=np.where(has_head, parses.start[heads], -1),
        head_end=np.where(has_head, parses.end[heads], -1),
    ).where(~left_out)
