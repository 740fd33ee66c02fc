"""A verdict and opinions for each stored text, in shards. Texts with a score are skipped."""

import shutil
import sys
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from storage.artifacts import Artifact, digest_of
from storage.atomic import replacing
from storage.models import model_id, model_name
from storage.shards import (
    ROWS_PER_SHARD,
    read_table,
    shard_path,
    shard_paths,
    shard_rows,
    write_table,
)
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.scores import ScoreTable
from yingping.core.keys import find, text_keys
from yingping.model.analysis import analyse
from yingping.text.normalise import as_shown

if TYPE_CHECKING:
    from yingping.model.model import Model


@stage("score", sources=("reviews", "scoring_model", "bundled_tables"))
def score(job: Job) -> Summary:
    # Score both forms of a text: summaries read it without names or HTML, and exports as stored.
    stored = job.sources.reviews.table["text"].to_pylist()
    distinct = list(dict.fromkeys(form for text in stored for form in (text, as_shown(text))))
    texts, keys = pa.array(distinct, pa.string()), text_keys(distinct)
    earlier = shard_paths(last.folder) if (last := job.earlier()) else []
    is_new = find(ScoreTable(earlier).keys, keys) < 0
    shards = [shard_rows(index) for index in range(-(-len(keys) // ROWS_PER_SHARD))]

    new = (texts[rows].filter(is_new[rows]) for rows in shards if is_new[rows].any())
    known = ScoreTable([*earlier, *_score_batches(job, list(new))])
    for index, rows in enumerate(shards):
        if whole := known.shard_of(keys[rows]):
            shutil.copyfile(whole, shard_path(job.output, index))
        else:
            write_table(shard_path(job.output, index), known.of_keys(keys[rows]))
    scored = int(is_new.sum())
    return {"reviews": len(stored), "scored": scored, "reused": len(keys) - scored}


def _score_batches(job: Job, batches: list[pa.Array]) -> list[Path]:
    """Score each batch into a scratch file named by its texts, so a killed run can resume."""
    files = [job.scratch / f"{digest_of(texts.to_pylist())}.parquet" for texts in batches]
    model, calls = job.sources.scoring_model, []
    for texts, done in zip(batches, files, strict=True):
        if not done.exists():
            with replacing(waiting := done.with_suffix(".texts")) as partial:
                write_table(partial, pa.table({"text": texts}))
            calls.append((model, waiting, done))
    if calls:
        print(f"Scoring new reviews with the model {model_name(model)}.", file=sys.stderr)
    job.map(score_shard, calls, is_light=sum(map(len, batches)) <= ROWS_PER_SHARD)
    return files


def result(scores: Artifact, model: Path, state: str) -> Summary:
    """What the scoring flow returns."""
    counts = dict(scores.summary)
    if state == "cached":
        counts |= {"scored": 0, "reused": counts["scored"] + counts["reused"]}
    return {"state": state, "model": model_name(model), "folder": str(scores.folder)} | counts


def score_shard(model_folder: Path, waiting: Path, done: Path) -> None:
    table = analyse(
        _model(model_folder, model_id(model_folder)), read_table(waiting)[0].to_pylist()
    )
    with replacing(done) as partial:
        write_table(partial, table)


@lru_cache(maxsize=1)
def _model(folder: Path, identity: str) -> "Model":
    """Load a model. `identity` keeps a long-lived worker from reusing a replaced one."""
    from yingping.model.model import Model

    return Model.load(folder)
