"""The `score` stage's artifact, joined to the reviews that it describes."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.shards import read_table, shard_paths
from yingping.core.keys import find, text_keys
from yingping.model.analysis import SCHEMA
from yingping.model.verdicts import expected_stars
from yingping.opinions.aspects import Aspects
from yingping.opinions.records import restore

_CORRECTED = {"good": (1.0, "positive"), "middling": (0.5, "uncertain"), "bad": (0.0, "negative")}


class ScoreTable:
    """Rows of `SCHEMA`, looked up by text."""

    def __init__(self, shards: Path | list[Path]) -> None:
        """`shards` are files of scores, or the artifact's folder that holds them."""
        self._paths = shards if isinstance(shards, list) else shard_paths(shards)
        self._shard_keys = [read_table(path, ["text_key"])[0].to_numpy() for path in self._paths]
        self.keys = np.sort(np.concatenate([np.zeros(0, np.uint64), *self._shard_keys]))

    def shard_of(self, keys: np.ndarray) -> Path | None:
        """The shard that holds just these keys, in this order."""
        pairs = zip(self._paths, self._shard_keys, strict=True)
        return next((path for path, own in pairs if np.array_equal(own, keys)), None)

    def of_keys(self, keys: np.ndarray) -> pa.Table:
        """Return a row for each key, null if it is unscored, reading only the shards needed."""
        wanted, parts = np.sort(keys), [SCHEMA.empty_table()]
        for path, own in zip(self._paths, self._shard_keys, strict=True):
            if (is_wanted := find(wanted, own) >= 0).any():
                parts.append(read_table(path).filter(is_wanted).cast(SCHEMA))
        table = pa.concat_tables(parts)
        return table.take(pc.index_in(pa.array(keys), table["text_key"].combine_chunks()))

    def beside(self, reviews: pa.Table) -> pa.Table:
        """The reviews, with the columns of their scores after their own."""
        scores = self.of_keys(text_keys(reviews["text"].to_pylist()))
        names = [*reviews.column_names, *scores.column_names]
        return pa.table([*reviews.columns, *scores.columns], names)

    def for_export(
        self, reviews: pa.Table, aspects: Aspects, verdicts: Mapping[str, str]
    ) -> pa.Table:
        """Add each review's verdict, with any user's correction, and its opinions as JSON."""
        own = self.beside(reviews)
        opinions = [
            found and [vars(restore(text, each, aspects)) for each in found]
            for text, found in zip(
                own["text"].to_pylist(), own["opinions"].to_pylist(), strict=True
            )
        ]
        by_model = zip(own["p_positive"].to_pylist(), own["sentiment"].to_pylist(), strict=True)
        rows = [
            _CORRECTED[verdicts[review]] if review in verdicts else verdict
            for review, verdict in zip(own["id"].to_pylist(), by_model, strict=True)
        ]
        chances = np.array([each or [np.nan] * 5 for each in own["p_stars"].to_pylist()])
        added = {
            "p_positive": pa.array([row[0] for row in rows], pa.float64()),
            "sentiment": pa.array([row[1] for row in rows], pa.string()),
            "trained_on": own["trained_on"],
            "opinions": pa.array(
                map(partial(json.dumps, ensure_ascii=False), opinions), pa.string()
            ),
            "stars_by_words": pa.array(expected_stars(chances.reshape(-1, 5)), from_pandas=True),
        }
        return pa.table([*reviews.columns, *added.values()], [*reviews.column_names, *added])
