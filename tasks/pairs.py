"""Turn parses into word pairs, without stop words."""

import json
from pathlib import Path

from storage.shards import MANY_SHARDS, read_shard, shard_paths, to_table, write_table
from tasks.engine.job import Job, Summary
from yingping.pairs import extract_pairs
from yingping.parser.parses import Parses
from yingping.text.normalise import fold


def build(job: Job) -> Summary:
    stop_words = sorted(set(map(fold, job.sources.stop_words)))
    (job.output / "stop_words.json").write_text(json.dumps(stop_words), encoding="utf-8")
    calls = [(path, stop_words, job.output) for path in shard_paths(job.input("parse"))]
    return {"pairs": sum(job.map(pair_shard, calls, is_light=len(calls) < MANY_SHARDS))}


def pair_shard(parses: Path, stop_words: list[str], output: Path) -> int:
    pairs = extract_pairs(read_shard(Parses, parses), frozenset(stop_words))
    write_table(output / parses.name, to_table(pairs))
    return len(pairs.position)
