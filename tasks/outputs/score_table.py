"""The `score` stage's artifact."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.shards import read_table, shard_paths
from yingping.core.keys import find, text_keys
from yingping.model.analysis import SCHEMA


class ScoreTable:
    """Rows of `SCHEMA`, looked up by text."""

    def __init__(self, folder: Path | None) -> None:
        shards = [read_table(path).cast(SCHEMA) for path in shard_paths(folder)] if folder else []
        table = pa.concat_tables([SCHEMA.empty_table(), *shards]).combine_chunks()
        self._table = table.take(pc.sort_indices(table["text_key"]))
        self.keys = np.asarray(self._table["text_key"], np.uint64)

    def of_keys(self, keys: np.ndarray) -> pa.Table:
        """Nulls for a text that came after the scoring."""
        rows = find(self.keys, keys)
        return self._table.take(pa.array(rows, mask=rows < 0))

    def of_texts(self, texts: pa.ChunkedArray) -> pa.Table:
        return self.of_keys(text_keys(texts.to_pylist()))
