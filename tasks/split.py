"""Give each review a side: train, validation or test."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact
from storage.shards import read_table, write_table
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.cleaned import trained_keys
from yingping.core.arrays import Flags
from yingping.core.errors import YingpingError
from yingping.corpus.labels import NO_LABEL


@stage("split", sources=("doubtful", "base_model", "trained_models"), settings=("split",))
def split(job: Job, cleaned: Artifact) -> Summary:
    from yingping.corpus.films import film_groups
    from yingping.corpus.split import (
        MIN_PER_CLASS,
        PARTS,
        TRAIN,
        film_weights,
        split_reviews,
    )

    columns = ["film", "key", "label", "stars", "source", "is_corrected"]
    reviews = read_table(cleaned / "reviews.parquet", columns)
    texts = read_table(cleaned / "reviews.parquet", ["normalised"])[0].to_pylist()
    films = film_groups(reviews["film"].to_pylist(), reviews["source"].to_pylist(), texts)
    reviews = reviews.set_column(0, "film", pa.array(films, pa.string()))
    keys, labels = reviews["key"].to_numpy(), reviews["label"].to_numpy()
    trained_on = np.zeros(len(keys), bool)
    for model in job.sources.trained_models:
        trained_on |= np.isin(keys, trained_keys(model))

    is_corrected = reviews["is_corrected"].to_numpy()
    is_doubtful = _from_sources(reviews["source"], job.sources.doubtful) & ~is_corrected
    # Wrong ratings would make the calibration underconfident and the scores too low.
    trusted = np.where(is_doubtful, NO_LABEL, labels)
    if is_doubtful.any() and min(np.sum(trusted == label) for label in (0, 1)) < MIN_PER_CLASS:
        raise YingpingError(
            f"Outside train.doubtful there are fewer than {MIN_PER_CLASS} reviews of a class, too "
            "few to validate and test on. Name fewer sources, or add reviews from others."
        )

    is_middling = (reviews["stars"].to_numpy() == 3) & ~is_doubtful
    made = split_reviews(films, keys, trusted, trained_on, job.settings.split, is_middling)
    # Train on corrected reviews, provided that every side has both classes without them.
    if all({0, 1} <= set(trusted[(made.side == side) & ~is_corrected]) for side in PARTS):
        made.side[is_corrected] = TRAIN
    labels = np.where(made.side == TRAIN, labels, trusted)

    reviews = reviews.drop_columns("source").append_column("is_doubtful", [is_doubtful])
    reviews = reviews.append_column("side", pa.array(made.side, pa.string()))
    reviews = reviews.append_column("weight", [film_weights(films)])
    write_table(job.output / "sides.parquet", reviews)
    return {"by": made.by} | {
        side: {
            "reviews": int(np.sum(made.side == side)),
            "labelled": int(np.sum(labels[made.side == side] != NO_LABEL)),
            "films": len({films[row] for row in np.flatnonzero(made.side == side)} - {None}),
        }
        for side in PARTS
    }


def _from_sources(sources: pa.ChunkedArray, doubtful: list[str]) -> Flags:
    if unknown := set(doubtful) - set(sources.unique().to_pylist()):
        raise YingpingError(
            f"train.doubtful names {unknown.pop()}, but no review has that source once duplicates "
            "are dropped. `yingping export` shows each review's source."
        )
    flags: Flags = pc.is_in(sources, pa.array(doubtful, pa.string())).to_numpy()
    return flags
