"""Cut and parse each review, in shards. A review that was parsed before is not parsed again."""

import shutil
from functools import lru_cache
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
from yingping.text.normalise import Normalised

_INPUT = ["normalised", "starts", "ends"]


def _load_libraries() -> None:
    import yingping.parser.student  # noqa: F401

    # The first cut reads jieba's dictionary.
    Reader().cut(["好"])


@stage("parse", sources=("parser", "dictionary"), load=_load_libraries)
def parse(job: Job, cleaned: Artifact) -> Summary:
    # Workers load the reader from here, and `train` passes it on to the model.
    Reader(job.sources.parser, job.sources.dictionary, stop_words=()).save(job.output)
    reviews = cleaned / "reviews.parquet"
    keys = _input_keys(read_table(reviews, _INPUT))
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
    texts = read_table(reviews, _INPUT, index)
    texts = texts.append_column("input_key", [_input_keys(texts)])
    tables = list(map(read_table, reusable))
    new = texts
    for known in tables:
        new = new.filter(pc.invert(pc.is_in(new["input_key"], known["input_key"].combine_chunks())))
    if len(new):
        reader = _reader(output)
        normalised = [
            Normalised(text, starts or range(len(text)), ends or range(1, len(text) + 1))
            for text, starts, ends in zip(*(new[name].to_pylist() for name in _INPUT), strict=True)
        ]
        parses = reader.parse_words(reader.segmenter.cut(normalised))
        tables.append(to_table(parses, {"input_key": new["input_key"]}))
    table = pa.concat_tables(each.cast(tables[0].schema) for each in tables)
    rows = pc.index_in(texts["input_key"], table["input_key"].combine_chunks())
    write_table(shard_path(output, index), table.take(rows))


def _input_keys(texts: pa.Table) -> np.ndarray:
    """A row is reused only if the parser would be given the same text, with the same offsets."""
    offsets = (pc.binary_join(texts[name].cast(pa.list_(pa.string())), " ") for name in _INPUT[1:])
    joined = pc.binary_join_element_wise(texts[_INPUT[0]], *offsets, "\0", null_handling="replace")
    return text_keys(joined.to_pylist())


@lru_cache(maxsize=1)
def _reader(folder: Path) -> Reader:
    return Reader.load(folder)


def _stored_keys(shard: Path) -> np.ndarray:
    return np.asarray(read_table(shard, ["input_key"])["input_key"])
