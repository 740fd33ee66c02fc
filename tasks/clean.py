"""Normalise each review, label it, and drop duplicates and texts with no words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.shards import ROWS_PER_SHARD, read_table, write_table
from tasks.engine.stage import Job, Summary, stage
from yingping.core.arrays import Flags
from yingping.core.keys import text_keys
from yingping.core.platforms import INVENTED
from yingping.corpus.cleaning import choose_rows
from yingping.corpus.labels import NO_LABEL, corrected, labels_from
from yingping.text.normalise import normalise


@stage("clean", sources=("reviews", "doubtful", "verdicts"), keyed_by_row=("verdicts",))
def clean(job: Job) -> Summary:
    stored = job.sources.reviews.table
    reviews = stored.filter(pc.not_equal(stored["platform"], INVENTED))
    normalised, has_words = _normalised(job, reviews["text"].to_pylist())
    grades = np.array([job.sources.verdicts.get(each, "") for each in reviews["id"].to_pylist()])
    stars, given = corrected(reviews["stars"].to_numpy(), reviews["label"].to_numpy(), grades)
    keys, labels, is_corrected = text_keys(normalised), labels_from(stars, given), grades != ""
    is_doubtful = pc.is_in(reviews["source"], pa.array(job.sources.doubtful, pa.string()))
    merits = is_corrected, (labels != NO_LABEL) | (stars == 3), ~is_doubtful.to_numpy()
    kept, dropped = choose_rows(keys, has_words, *merits)

    columns = {name: reviews[name] for name in ("id", "film", "text", "source")}
    columns |= {"normalised": pa.array(normalised, pa.string()), "key": keys, "label": labels}
    columns |= {"stars": pa.array(stars, from_pandas=True), "is_corrected": is_corrected}
    write_table(job.output / "reviews.parquet", pa.table(columns).take(kept))
    classes = {"negative": 0, "positive": 1, "unlabelled": NO_LABEL}
    return {
        "read": len(reviews),
        "kept": len(kept),
        "dropped": dropped,
        "labels": {name: int(np.sum(labels[kept] == label)) for name, label in classes.items()},
    }


def _normalised(job: Job, texts: list[str]) -> tuple[list[str], Flags]:
    """Normalise the texts that the last cleaning did not keep, and say which texts have words."""
    known: dict[str, str] = {}
    if earlier := job.earlier():
        kept = read_table(earlier / "reviews.parquet", ["text", "normalised"]).to_pydict()
        known = dict(zip(kept["text"], kept["normalised"], strict=True))
    has_words = np.ones(len(texts), bool)
    normalised = [known.get(text, "") for text in texts]
    for row, text in enumerate(texts):
        if text not in known:
            new = normalise(text)
            normalised[row], has_words[row] = new.text, new.has_words()
        if row % ROWS_PER_SHARD == 0:
            job.progress("texts", row, len(texts))
    return normalised, has_words
