"""The words and vectors that `parse` and `vectors` store."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from safetensors.numpy import load_file

from storage.artifacts import Artifact
from storage.shards import read_table, shard_paths, shard_rows
from yingping.core.arrays import Flags, Floats


@dataclass(frozen=True)
class TrainingWords:
    """Each wanted review's words, read from disk again on each pass."""

    parses: Artifact
    wanted: Flags

    def __iter__(self) -> Iterator[list[str]]:
        for index, path in enumerate(shard_paths(self.parses.folder)):
            words = read_table(path, ["word"])["word"]
            yield from words.filter(self.wanted[shard_rows(index)]).to_pylist()


def stored_vectors(vectors: Artifact) -> tuple[list[str], Floats]:
    words = json.loads((vectors / "words.json").read_bytes())
    return words, load_file(vectors / "vectors.safetensors")["vectors"]
