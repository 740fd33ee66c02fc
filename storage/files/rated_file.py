"""Reads the rated reviews of a file, to score a model on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from storage.files.reader import open_reviews
from yingping.core.errors import YingpingError
from yingping.corpus.labels import NO_LABEL, labels_from
from yingping.tabular.choosing import NO_COLUMN
from yingping.tabular.questions import advising_only
from yingping.tabular.reviews import ReviewFile


def read_rated(path: Path, **options: Any) -> tuple[ReviewFile, Iterator[pa.Table]]:
    """Returns the opened file and its rated reviews' `film`, `text`, `stars` and `label`.

    `options` are those of `open_reviews`. Films are read only with `details`. A command passes
    every option that it has a flag for, even if unset, because errors suggest only those flags.
    """
    with advising_only(options):
        file = open_reviews(path, time_column=NO_COLUMN, votes_column=NO_COLUMN, **options)
    if not file.layout.rating:
        how = "with --rating-column" if "rating_column" in options else "stars"
        raise YingpingError(f"{path} has no ratings to score against. Name their column {how}.")
    return file, (_rated(batch.reviews) for batch in file)


def _rated(reviews: pa.Table) -> pa.Table:
    stars, labels = (reviews[name].cast(pa.float64()).to_numpy() for name in ("stars", "label"))
    labels = labels_from(stars, labels)
    columns = {"film": reviews["film"], "text": reviews["text"], "stars": stars, "label": labels}
    return pa.table(columns).filter((labels != NO_LABEL) | ~np.isnan(stars))
