"""The labelled reviews of a file, to score a model on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from storage.files.reader import ReviewFile, open_reviews
from yingping.corpus.labels import NO_LABEL, labels_from
from yingping.errors import YingpingError


def read_rated(path: Path, **options: Any) -> tuple[ReviewFile, Iterator[pa.Table]]:
    """The opened file, and its `film`, `text` and `label` a batch at a time.

    `options` are those of `open_reviews`. Films are read only with `details`.
    """
    file = open_reviews(path, **options)
    if not file.has_ratings:
        raise YingpingError(
            f"{path} has no ratings to score against. Name their column with --rating-column."
        )
    return file, _batches(file)


def _batches(file: ReviewFile) -> Iterator[pa.Table]:
    for batch in file:
        labels = labels_from(np.array(batch.stars, float), np.array(batch.label, float))
        films = batch.rows[file.layout.film] if file.layout.film else pa.nulls(len(batch))
        columns = {"film": films.cast(pa.string()), "text": pa.array(batch.text, pa.string())}
        is_review = np.array([problem is None for problem in batch.problems], bool)
        yield pa.table(columns | {"label": labels}).filter(is_review & (labels != NO_LABEL))
