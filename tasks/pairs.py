"""Turn parses into word pairs, without stop words."""

from pathlib import Path

from storage.artifacts import Artifact
from storage.shards import MANY_SHARDS, read_shard, shard_paths, to_table, write_table
from tasks.engine.stage import Job, Summary, stage
from yingping.parser import pairs
from yingping.parser.parses import Parses
from yingping.text.normalise import fold


@stage("pairs", sources=("stop_words",))
def extract_pairs(job: Job, parses: Artifact) -> Summary:
    stop_words = sorted(set(map(fold, job.sources.stop_words)))
    calls = [(path, stop_words, job.output) for path in shard_paths(parses.folder)]
    return {"pairs": sum(job.map(pair_shard, calls, is_light=len(calls) < MANY_SHARDS))}


def pair_shard(parses: Path, stop_words: list[str], output: Path) -> int:
    found = pairs.extract_pairs(read_shard(Parses, parses), frozenset(stop_words))
    write_table(output / parses.name, to_table(found))
    return len(found.position)
