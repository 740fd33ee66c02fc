"""Give each review a side: train, validation or test."""

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file

from storage.shards import read_table, write_table
from tasks.engine.job import Job, Summary
from yingping.folders import TRAINED_KEYS
from yingping.labels import NO_LABEL
from yingping.split import SIDES, film_weights, split_reviews


def build(job: Job) -> Summary:
    reviews = read_table(job.input("clean") / "reviews.parquet", ["film", "key", "label", "stars"])
    films = reviews["film"].to_pylist()
    keys, labels = reviews["key"].to_numpy(), reviews["label"].to_numpy()
    trained_on = np.zeros(len(keys), bool)
    for model in job.sources.trained_models():
        trained_on |= np.isin(keys, load_file(model / TRAINED_KEYS)["keys"])

    split = split_reviews(films, keys, labels, trained_on, job.settings.split)

    reviews = reviews.append_column("side", pa.array(split.side, pa.string()))
    write_table(
        job.output / "sides.parquet", reviews.append_column("weight", [film_weights(films)])
    )
    return {"by": split.by} | {
        side: {
            "reviews": int(np.sum(split.side == side)),
            "labelled": int(np.sum(labels[split.side == side] != NO_LABEL)),
            "films": len({films[row] for row in np.flatnonzero(split.side == side)} - {None}),
        }
        for side in SIDES
    }
