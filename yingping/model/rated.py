"""A model's scores on rated reviews."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from yingping.core.errors import YingpingError
from yingping.core.progress import Progress
from yingping.corpus.labels import NO_LABEL
from yingping.evaluation import metrics

if TYPE_CHECKING:
    from yingping.model.model import Model


def evaluate(model: "Model", batches: Iterable[pa.Table], progress: Progress) -> dict[str, Any]:
    """`batches` have `text`, `label` and `stars`. Three stars counts for `stars_error` alone."""
    parts, done = [], 0
    for batch in batches:
        texts = batch["text"].to_pylist()
        judged = model.judge(texts)
        errors = np.abs(judged.stars - batch["stars"].to_numpy())
        parts.append(
            (batch["label"].to_numpy(), judged.p_positive, errors, model.trained_on(texts))
        )
        progress("reviews", done := done + len(texts), 0)
    if not any((part[0] != NO_LABEL).any() for part in parts):
        raise YingpingError(
            "No review in the file has a label: three stars and unrated have none. "
            "Give reviews rated 1, 2, 4 or 5."
        )
    labels, chances, errors, is_seen = map(np.concatenate, zip(*parts, strict=True))

    def scores(rows: Any) -> dict[str, Any] | None:
        labelled, starred = rows & (labels != NO_LABEL), rows & ~np.isnan(errors)
        if not labelled.any():
            return None
        error = float(errors[starred].mean()) if starred.any() else None
        return metrics.score(labels[labelled], chances[labelled]) | {"stars_error": error}

    trained_on = int((is_seen & (labels != NO_LABEL)).sum())
    return (scores(True) or {}) | {"trained_on": trained_on, "unseen": scores(~is_seen)}
