"""The reviews that a comparison is judged on: the test side, or a file's."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.shards import read_table, write_table
from tasks.engine.stage import Job, Stage, Summary
from tasks.outputs.cleaned import read_partition
from yingping.core.errors import YingpingError
from yingping.core.folders import file_digest
from yingping.core.keys import text_keys
from yingping.corpus.labels import NO_LABEL
from yingping.text.normalise import normalise


def held_out(file: Path | None) -> Stage[Artifact, Artifact]:
    options = {"file": file and str(file), "content": file and file_digest(file)}
    return Stage("compare-test", _choose_reviews, options=options)


def _choose_reviews(job: Job, cleaned: Artifact, split: Artifact) -> Summary:
    partition = read_partition(split)
    if file := job.options["file"]:
        from storage.files.rated_file import read_rated

        reviews = pa.concat_tables(read_rated(Path(file), details=True)[1])
        reviews = reviews.filter(reviews["label"].to_numpy() != NO_LABEL)
        keys = text_keys(normalise(text).text for text in reviews["text"].to_pylist())
        reviews = reviews.filter(
            ~np.isin(keys, partition.keys[partition.train | partition.validation])
        )
        if len(reviews["label"].unique()) < 2:
            raise YingpingError(
                f"{file} needs positive and negative reviews that training has not seen. "
                "Give another file, or leave out --test."
            )
    else:
        reviews = read_table(cleaned / "reviews.parquet", ["film", "text", "label"])
        reviews = reviews.filter(partition.test)
    write_table(job.output / "reviews.parquet", reviews)
    return {"reviews": len(reviews)}
