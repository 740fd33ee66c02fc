"""One film's scored reviews, as the arrays in which its topics are found."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yingping.core.arrays import Floats, Integers, Strings, bounds_of
from yingping.core.sides import SIDES
from yingping.corpus.labels import labels_from
from yingping.model.verdicts import JudgedClauses
from yingping.summary.tables import Texts
from yingping.text.words import Words
from yingping.topics.statements import Opinions


class Scored:
    """`table` has the columns of `analysis.SCHEMA`, and `text`, `stars` and `label`."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.text: Texts = table["text"].to_numpy()
        self.stars: Floats = table["stars"].to_numpy().astype(float)
        """NaN if unrated."""
        self.label: Integers = labels_from(self.stars, table["label"].to_numpy())
        self.p_positive: Floats = table["p_positive"].to_numpy()
        self.p_stars: Floats = pc.list_flatten(table["p_stars"]).to_numpy().reshape(-1, 5)

    def __len__(self) -> int:
        return len(self.text)

    def ratings(self, rows: Integers) -> Floats:
        """[review, (by stars, by words)], from -1 to 1. Words stand in for missing stars."""
        stars, by_words = self.stars[rows], self.p_stars[rows] @ np.linspace(-1, 1, 5)
        return np.column_stack([np.where(np.isnan(stars), by_words, (stars - 3) / 2), by_words])

    def words(self, rows: Integers) -> Words:
        bounds, items = self._items("words", rows)
        starts, ends = (items.field(name).to_numpy() for name in ("start", "end"))
        return Words(
            bounds, Strings.of_arrow(items.field("word")), starts, ends, np.zeros_like(starts)
        )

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
            Strings.of_arrow(items.field("aspect")),
            Strings.of_arrow(items.field("target_term")),
            pc.equal(items.field("sentiment"), "positive").to_numpy(zero_copy_only=False),
            items.field("confidence").to_numpy(),
            np.column_stack([items.field(name).to_numpy() for name in edges]),
        )

    def _items(self, column: str, rows: Integers) -> tuple[Integers, pa.StructArray]:
        lists = self.table[column].take(rows).combine_chunks()
        return bounds_of(lists.value_lengths().to_numpy()), lists.flatten()
