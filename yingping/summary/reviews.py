"""Scored reviews, as the arrays that a summary is computed from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers, Ragged, Strings, bounds_of
from yingping.core.sides import SIDES
from yingping.corpus.labels import labels_from
from yingping.model.verdicts import JudgedClauses
from yingping.text.words import Words

Texts = NDArray[np.object_]
# What a table may lack.
FACTS = {
    "film": pa.string(),
    "stars": pa.float32(),
    "label": pa.int8(),
    "time": pa.timestamp("ms"),
    "votes": pa.int64(),
    "listing": pa.string(),
}


@dataclass(frozen=True)
class Opinions(Ragged):
    aspect: Strings
    """Under the built-in grouping."""
    target_term: Strings
    opinion_term: Strings
    is_praise: Flags
    confidence: Floats
    spans: Integers
    """[opinion, (the target's start and end, the opinion's start and end)]"""


class Reviews:
    """Each array has a row for each row of `table`, which has `analysis.SCHEMA` and `text`."""

    def __init__(self, table: pa.Table) -> None:
        for name, kind in FACTS.items():
            if name not in table.column_names:
                table = table.append_column(name, pa.nulls(len(table), kind))
        self.table = table
        self._lists: dict[str, pa.Array] = {}
        self.film: Texts = table["film"].to_numpy()
        """None where it is not known, as `listing` is."""
        self.listing: Texts = table["listing"].to_numpy()
        self.text: Texts = table["text"].to_numpy()
        self.lengths: Integers = pc.utf8_length(table["text"]).to_numpy()
        self.stars: Floats = table["stars"].to_numpy().astype(float)
        """NaN if unrated."""
        self.label: Integers = labels_from(self.stars, table["label"].to_numpy())
        self.time: NDArray[np.datetime64] = table["time"].to_numpy()
        self.votes: Integers = table["votes"].fill_null(0).to_numpy()
        self.p_positive: Floats = table["p_positive"].to_numpy()
        self.p_stars: Floats = pc.list_flatten(table["p_stars"]).to_numpy().reshape(-1, 5)
        self.trained_on: Flags = table["trained_on"].to_numpy()

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def sentiment(self) -> Texts:
        sentiments: Texts = self.table["sentiment"].to_numpy()
        return sentiments

    @cached_property
    def p_grades(self) -> Floats:
        """[review, (good, middling, bad)], by its words."""
        chances = self.p_stars
        return np.column_stack([chances[:, 3:].sum(1), chances[:, 2], chances[:, :2].sum(1)])

    def words(self, rows: Integers) -> Words:
        bounds, items = self._items("words", rows)
        starts, ends = (items.field(name).to_numpy() for name in ("start", "end"))
        return Words(bounds, _strings(items.field("word")), starts, ends, np.zeros_like(starts))

    def clauses(self, rows: Integers) -> JudgedClauses:
        bounds, items = self._items("clauses", rows)
        starts, ends = (items.field(name).to_numpy() for name in ("start", "end"))
        chances = items.field("p_sides").flatten().to_numpy().reshape(-1, len(SIDES))
        return JudgedClauses(bounds, starts, ends, chances)

    def opinions(self, rows: Integers) -> Opinions:
        bounds, items = self._items("opinions", rows)
        edges = ("target_start", "target_end", "opinion_start", "opinion_end")
        return Opinions(
            bounds,
            _strings(items.field("aspect")),
            _strings(items.field("target_term")),
            _strings(items.field("opinion_term")),
            pc.equal(items.field("sentiment"), "positive").to_numpy(zero_copy_only=False),
            items.field("confidence").to_numpy(),
            np.column_stack([items.field(name).to_numpy() for name in edges]),
        )

    def _items(self, column: str, rows: Integers) -> tuple[Integers, pa.StructArray]:
        # Taking rows from several chunks would join them anew for each film.
        if column not in self._lists:
            self._lists[column] = self.table[column].combine_chunks()
        lists = self._lists[column].take(rows)
        return bounds_of(lists.value_lengths().to_numpy()), lists.flatten()


def rows_by(keys: Any, rows: Integers) -> dict[Any, Integers]:
    """`rows` grouped by their `keys`, in the order that each key is first met."""
    groups: dict[Any, list[int]] = {}
    for key, row in zip(keys, rows.tolist(), strict=True):
        groups.setdefault(key, []).append(row)
    return {key: np.array(members) for key, members in groups.items()}


def _strings(column: pa.Array) -> Strings:
    encoded = column.dictionary_encode()
    return Strings(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())
