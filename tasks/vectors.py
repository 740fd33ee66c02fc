"""Train word2vec on the training side, rated or not."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import save

from storage.shards import read_table, shard_paths, shard_rows
from tasks.engine.job import Job, Summary
from tasks.sides import Sides
from yingping.columns import Flags
from yingping.vectors import train_vectors


@dataclass(frozen=True)
class _Texts:
    """Read from disk again on each pass."""

    parse: Path
    wanted: Flags

    def __iter__(self) -> Iterator[list[str]]:
        for index, path in enumerate(shard_paths(self.parse)):
            words = read_table(path, ["word"])["word"]
            yield from words.filter(self.wanted[shard_rows(index)]).to_pylist()


def build(job: Job) -> Summary:
    texts = _Texts(job.input("parse"), Sides.read(job.input("split")).train)
    words, vectors = train_vectors(texts, job.settings.vectors, job.progress)
    (job.output / "words.json").write_text(json.dumps(words), encoding="utf-8")
    (job.output / "vectors.safetensors").write_bytes(save({"vectors": vectors}))
    return {"words": len(words)}
