"""Ids for reviews that have no Douban id, where their content alone is not enough."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.reviews.parts import CONTENT_ID_PREFIX, IDENTITY, SCHEMA, content_ids, joined


class Reviewers:
    """Numbers the people who wrote the same review, for one import. Their names are not kept.

    The first keeps the content's id and the others get `-2`, `-3` after it, so a file gives the
    same ids whenever it is imported.
    """

    def __init__(self) -> None:
        self._first: dict[int, int] = {}
        self._later: dict[int, dict[int, int]] = {}

    def identify(self, table: pa.Table, users: pa.Array) -> pa.Table:
        # The same words in the same second are one review, whose writer has changed name.
        timed = pc.not_equal(pc.second(table["time"]), 0).fill_null(False)
        places = np.flatnonzero(pc.and_(pc.invert(timed), pc.not_equal(users, "")))
        rows = table.take(places)
        contents = map(hash, joined(rows[name] for name in IDENTITY).to_pylist())
        numbers = {}
        for place, content, user in zip(
            places.tolist(), contents, map(hash, users.take(places).to_pylist()), strict=True
        ):
            if self._first.setdefault(content, user) != user:
                later = self._later.setdefault(content, {})
                numbers[place] = later.setdefault(user, len(later) + 2)
        if not numbers:
            return table
        ids = table["id"].to_pylist()
        shared = content_ids(table.take(list(numbers))).to_pylist()
        for (place, number), content_id in zip(numbers.items(), shared, strict=True):
            ids[place] = f"{content_id}-{number}"
        return table.set_column(0, "id", pa.array(ids, pa.string()))


class EarlierReading:
    """The reviews that a file gave before, perhaps with no film, rating or time.

    Read again with more found in it, the file updates those reviews and does not double them.
    """

    def __init__(self, stored: pa.Table, titles: Mapping[str, str]) -> None:
        lines = _first_lines(stored["text"])
        order = np.argsort(lines, kind="stable")
        self._lines = lines[order]
        self._stored = stored.select(["id", "film", "stars", "label", "time", "source"]).take(order)
        self._stored = self._stored.combine_chunks()
        self._ids = set(stored["id"].to_pylist())
        self._unclaimed = set(self._ids)
        self._renamed: dict[str, dict[str, Any]] = {}
        self._titles = titles

    def identify(self, table: pa.Table) -> pa.Table:
        lines = _first_lines(table["text"])
        starts, stops = (np.searchsorted(self._lines, lines, side) for side in ("left", "right"))
        # Another file under the same name shares only a few stock phrases.
        if len(np.unique(starts[starts < stops])) * 2 <= min(len(set(lines)), len(self._lines)):
            return table
        ids = pc.coalesce(table["id"], content_ids(table)).to_pylist()
        self._unclaimed.difference_update(ids)
        if self._ids.issuperset(ids) and not self._renamed:
            return table
        rows = table.set_column(0, "id", pa.array(ids, pa.string())).to_pylist()
        spans = list(zip(starts.tolist(), stops.tolist(), strict=True))
        places = [place for span in set(spans) for place in range(*span)]
        stored = dict(zip(places, self._stored.take(places).to_pylist(), strict=True))
        for row, span in zip(rows, spans, strict=True):
            if row["id"] not in self._ids and row["id"] not in self._renamed:
                alike = (stored[place] for place in range(*span))
                if earlier := next((old for old in alike if self._completes(row, old)), None):
                    self._unclaimed.remove(earlier["id"])
                    kept = {name: earlier[name] for name in ("film", "time") if row[name] is None}
                    self._renamed[row["id"]] = kept | {"id": earlier["id"]}
                    # The ids are swapped, in case the earlier review itself comes further down.
                    self._renamed[earlier["id"]] = {"id": row["id"]}
            row.update(self._renamed.get(row["id"], {}))
        return pa.Table.from_pylist(rows, SCHEMA)

    def _completes(self, new: dict[str, Any], old: dict[str, Any]) -> bool:
        if old["id"] not in self._unclaimed or not new["id"].startswith(CONTENT_ID_PREFIX):
            return False
        return all(
            (old["source"] == new["source"] and None in (old[name], new[name]))
            or old[name] in (new[name], self._titles.get(new[name], new[name]))
            for name in ("film", "stars", "label", "time")
        )


def _first_lines(texts: pa.ChunkedArray) -> np.ndarray:
    """Hashed. An earlier reading may have cut a text at a line break."""
    return np.array([hash(text.partition("\n")[0].strip()) for text in texts.to_pylist()], np.int64)
