"""Cut and parse each review, in shards. A review that was parsed before is not parsed again."""

import shutil
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from storage.shards import (
    ROWS_PER_SHARD,
    read_table,
    shard_path,
    shard_paths,
    shard_rows,
    to_table,
    write_table,
)
from tasks.engine.job import Job, Summary
from yingping.parser.parses import parse_words
from yingping.reader import Reader
from yingping.text.normalise import Normalised


def build(job: Job) -> Summary:
    # Workers load the reader from here, and `train` passes it on to the model.
    Reader(job.sources.parser, job.sources.dictionary, stop_words=()).save(job.output)
    reviews = job.input("clean") / "reviews.parquet"
    keys = _keys(reviews)
    earlier = job.earlier()
    parsed = {path: _keys(path) for path in shard_paths(earlier.folder)} if earlier else {}
    same = {shard.tobytes(): path for path, shard in parsed.items()}

    calls = []
    for index in range(-(-len(keys) // ROWS_PER_SHARD)):
        wanted = keys[shard_rows(index)]
        if path := same.get(wanted.tobytes()):
            shutil.copyfile(path, shard_path(job.output, index))
        else:
            lenders = [path for path, shard in parsed.items() if np.isin(shard, wanted).any()]
            calls.append((reviews, index, lenders, job.output))
    new = int(np.isin(keys, np.concatenate([keys[:0], *parsed.values()]), invert=True).sum())
    job.map(parse_shard, calls, is_light=new <= ROWS_PER_SHARD)
    return {"parsed": new, "reused": len(keys) - new}


def parse_shard(reviews: Path, index: int, lenders: list[Path], output: Path) -> None:
    with pq.ParquetFile(reviews) as file:
        texts = file.read_row_group(index, ["text_key", "normalised", "starts", "ends"])
    tables = list(map(read_table, lenders))
    new = texts
    for lender in tables:
        new = new.filter(pc.invert(pc.is_in(new["text_key"], lender["text_key"].combine_chunks())))
    if len(new):
        reader = _reader(output)
        columns = (new[name].to_pylist() for name in ("normalised", "starts", "ends"))
        normalised = [
            Normalised(text, starts or range(len(text)), ends or range(1, len(text) + 1))
            for text, starts, ends in zip(*columns, strict=True)
        ]
        parses = parse_words(reader.parser, reader.segmenter.cut(normalised))
        tables.append(to_table(parses, {"text_key": new["text_key"]}))
    table = pa.concat_tables(each.cast(tables[0].schema) for each in tables)
    rows = pc.index_in(texts["text_key"], table["text_key"].combine_chunks())
    write_table(shard_path(output, index), table.take(rows))


@lru_cache(maxsize=1)
def _reader(folder: Path) -> Reader:
    return Reader.load(folder)


def _keys(path: Path) -> np.ndarray:
    return np.asarray(read_table(path, ["text_key"])["text_key"])
