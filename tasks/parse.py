"""Cut and parse each review, in shards. A review that was parsed before is not parsed again."""

import shutil
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact
from storage.shards import (
    ROWS_PER_SHARD,
    read_table,
    shard_path,
    shard_paths,
    shard_rows,
    to_table,
    write_table,
)
from tasks.engine.stage import Job, Summary, stage
from yingping.core.keys import text_keys
from yingping.parser.reader import Reader


def _load_libraries() -> None:
    import yingping.parser.student  # noqa: F401

    # The first cut reads jieba's dictionary.
    Reader().cut(["好"])


@stage("parse", sources=("parser", "dictionary"), load=_load_libraries)
def parse(job: Job, cleaned: Artifact) -> Summary:
    # Workers load the reader from here, and `train` passes it on to the model.
    Reader(job.sources.parser, job.sources.dictionary, stop_words=()).save(job.output)
    reviews = cleaned / "reviews.parquet"
    keys = text_keys(read_table(reviews, ["text"])["text"].to_pylist())
    earlier = job.earlier()
    parsed = {path: _stored_keys(path) for path in shard_paths(earlier.folder)} if earlier else {}
    same = {shard.tobytes(): path for path, shard in parsed.items()}

    calls = []
    for index in range(-(-len(keys) // ROWS_PER_SHARD)):
        wanted = keys[shard_rows(index)]
        if path := same.get(wanted.tobytes()):
            shutil.copyfile(path, shard_path(job.output, index))
        else:
            reusable = [path for path, shard in parsed.items() if np.isin(shard, wanted).any()]
            calls.append((reviews, index, reusable, job.output))
    new = int(np.isin(keys, np.concatenate([keys[:0], *parsed.values()]), invert=True).sum())
    job.map(parse_shard, calls, is_light=new <= ROWS_PER_SHARD)
    return {"parsed": new, "reused": len(keys) - new}


def parse_shard(reviews: Path, index: int, reusable: list[Path], output: Path) -> None:
    """Write one shard, taking the rows that it can from the `reusable` earlier shards."""
    texts = read_table(reviews, ["text"], index)["text"].to_pylist()
    keys, tables = text_keys(texts), list(map(read_table, reusable))
    is_new = ~np.isin(keys, np.concatenate([keys[:0], *map(_stored_keys, reusable)]))
    if is_new.any():
        parses = _reader(output).parse(list(compress(texts, is_new)))
        tables.append(to_table(parses, {"text_key": keys[is_new]}))
    table = pa.concat_tables(each.cast(tables[0].schema) for each in tables)
    rows = pc.index_in(keys, table["text_key"].combine_chunks())
    write_table(shard_path(output, index), table.take(rows))


@lru_cache(maxsize=1)
def _reader(folder: Path) -> Reader:
    return Reader.load(folder)


def _stored_keys(shard: Path) -> np.ndarray:
    return np.asarray(read_table(shard, ["text_key"])["text_key"])
