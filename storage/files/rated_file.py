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
    """The opened file, and the `film`, `text`, `stars` and `label` of its rated reviews.

    `options` are those of `open_reviews`. Films are read only with `details`. A command passes
    each option that it has a flag for, even when unset: a refusal advises no other flag.
    """
    with advising_only(options):
        file = open_reviews(path, time_column=NO_COLUMN, votes_column=NO_COLUMN, **options)
    if not file.has_ratings:
        how = "with --rating-column" if "rating_column" in options else "stars"
        raise YingpingError(f"{path} has no ratings to score against. Name their column {how}.")
    return file, _batches(file)


def _batches(file: ReviewFile) -> Iterator[pa.Table]:
    for batch in file:
        stars = np.array(batch.stars, float)
        labels = labels_from(stars, np.array(batch.label, float))
        columns = {"film": file.films(batch.rows), "text": pa.array(batch.text, pa.string())}
        is_review = np.array([problem is None for problem in batch.problems], bool)
        is_rated = (labels != NO_LABEL) | ~np.isnan(stars)
        yield pa.table(columns | {"stars": stars, "label": labels}).filter(is_review & is_rated)
