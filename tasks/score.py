"""A verdict and opinions for each stored text, in shards. Texts with a score are skipped."""

import shutil
import sys
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact, digest_of
from storage.atomic import replacing
from storage.models import model_id, model_name
from storage.shards import (
    ROWS_PER_SHARD,
    read_table,
    shard_path,
    shard_rows,
    write_table,
)
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.scores import ScoreTable
from yingping.core.keys import find, text_keys
from yingping.model.analysis import SCHEMA, analyse
from yingping.text.normalise import as_shown

if TYPE_CHECKING:
    from yingping.model.model import Model


@stage("score", sources=("reviews", "scoring_model", "opinion_tables"))
def score(job: Job) -> Summary:
    # A summary reads a text as it is shown, without names or HTML, and an export as it is stored.
    stored = job.sources.reviews.table["text"].to_pylist()
    distinct = list(dict.fromkeys(form for text in stored for form in (text, as_shown(text))))
    texts, keys = pa.array(distinct, pa.string()), text_keys(distinct)
    earlier = job.earlier()
    known = ScoreTable(earlier.folder if earlier else None)
    is_new = find(known.keys, keys) < 0

    shards = range(-(-len(keys) // ROWS_PER_SHARD))

    def finished(rows: slice) -> Path:
        """Where new scores wait, to outlive a kill. It is named by the texts that they are of."""
        return job.scratch / f"{digest_of(keys[rows][is_new[rows]].tolist())}.parquet"

    calls = []
    for index in shards:
        rows = shard_rows(index)
        done = finished(rows)
        if is_new[rows].any() and not done.exists():
            waiting = done.with_name(f"texts-{index:05}.parquet")
            with replacing(waiting) as partial:
                write_table(partial, pa.table({"text": texts[rows].filter(is_new[rows])}))
            calls.append((job.sources.scoring_model, waiting, done))
    if calls:
        model = model_name(job.sources.scoring_model)
        print(f"Scoring new reviews with the model {model}.", file=sys.stderr)
    job.map(score_shard, calls, is_light=is_new.sum() <= ROWS_PER_SHARD)

    for index in shards:
        rows = shard_rows(index)
        if whole := finished(rows) if is_new[rows].all() else known.shard_of(keys[rows]):
            shutil.copyfile(whole, shard_path(job.output, index))
            continue
        tables = [known.of_keys(keys[rows][~is_new[rows]])]
        if is_new[rows].any():
            tables.append(read_table(finished(rows)).cast(SCHEMA))
        table = pa.concat_tables(tables)
        order = pc.index_in(pa.array(keys[rows]), table["text_key"].combine_chunks())
        write_table(shard_path(job.output, index), table.take(order))
    new = int(is_new.sum())
    return {"reviews": len(job.sources.reviews.ids), "scored": new, "reused": len(keys) - new}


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
    """`identity` keeps a lasting worker from using a model that has since been replaced."""
    from yingping.model.model import Model

    return Model.load(folder)
