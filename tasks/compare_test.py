"""The reviews that a comparison is judged on: the test side, or a file's."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from storage.files.rated_file import read_rated
from storage.shards import read_table, write_table
from tasks.engine.job import Job, Summary
from tasks.sides import Sides
from yingping.errors import YingpingError
from yingping.keys import text_keys
from yingping.text.normalise import normalise


def build(job: Job) -> Summary:
    sides = Sides.read(job.input("split"))
    if file := job.stage.variant["file"]:
        reviews = pa.concat_tables(read_rated(Path(file), details=True)[1])
        keys = text_keys(normalise(text).text for text in reviews["text"].to_pylist())
        reviews = reviews.filter(~np.isin(keys, sides.keys[sides.train | sides.validation]))
        if len(reviews["label"].unique()) < 2:
            raise YingpingError(
                f"{file} needs positive and negative reviews that training has not seen. "
                "Give another file, or leave out --test."
            )
    else:
        reviews = read_table(job.input("clean") / "reviews.parquet", ["film", "text", "label"])
        reviews = reviews.filter(sides.test)
    write_table(job.output / "reviews.parquet", reviews)
    return {"reviews": len(reviews)}
