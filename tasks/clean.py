"""Normalise each review, label it, and drop what is empty or said twice."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.shards import list_of, read_table, write_table
from tasks.engine.stage import Job, Summary, stage
from yingping.core.keys import text_keys
from yingping.core.platforms import INVENTED
from yingping.corpus.cleaning import choose_rows
from yingping.corpus.labels import NO_LABEL, corrected, labels_from
from yingping.text.normalise import normalise

TEXTS = pa.schema(
    {
        "text": pa.string(),
        "normalised": pa.string(),
        "key": pa.uint64(),
        # Null where each character of `normalised` stands where it stood in `text`.
        "starts": list_of(pa.int32()),
        "ends": list_of(pa.int32()),
        "has_words": pa.bool_(),
    }
)


@stage("clean", sources=("reviews", "doubtful", "verdicts"), keyed_by_row=("verdicts",))
def clean(job: Job) -> Summary:
    columns = ["id", "film", "text", "stars", "label", "source"]
    stored = pa.concat_tables(job.sources.reviews.tables())
    reviews = stored.filter(pc.not_equal(stored["platform"], INVENTED)).select(columns)
    texts = _normalised(job, reviews["text"])
    grades = np.array([job.sources.verdicts.get(each, "") for each in reviews["id"].to_pylist()])
    stars, given = corrected(reviews["stars"].to_numpy(), reviews["label"].to_numpy(), grades)
    labels, is_corrected = labels_from(stars, given), grades != ""
    is_doubtful = pc.is_in(reviews["source"], pa.array(job.sources.doubtful, pa.string()))
    merits = is_corrected, (labels != NO_LABEL) | (stars == 3), ~is_doubtful.to_numpy()
    kept, dropped = choose_rows(texts["key"].to_numpy(), texts["has_words"].to_numpy(), *merits)

    added = {name: reviews[name] for name in ("id", "film", "source")}
    added |= {"stars": pa.array(stars, from_pandas=True), "label": [labels]}
    for name, column in (added | {"is_corrected": [is_corrected]}).items():
        texts = texts.append_column(name, column)
    write_table(job.output / "reviews.parquet", texts.take(kept))
    classes = {"negative": 0, "positive": 1, "unlabelled": NO_LABEL}
    return {
        "read": len(reviews),
        "kept": len(kept),
        "dropped": dropped,
        "labels": {name: int(np.sum(labels[kept] == label)) for name, label in classes.items()},
    }


def _normalised(job: Job, texts: pa.ChunkedArray) -> pa.Table:
    """A row for each text. Only those that the last cleaning did not keep are worked on."""
    earlier = job.earlier()
    known = [read_table(earlier.folder / "reviews.parquet", TEXTS.names)] if earlier else []
    new = texts.unique()
    if known:
        new = new.filter(pc.invert(pc.is_in(new, known[0]["text"].combine_chunks())))
    for start in range(0, len(new), 20_000):
        known.append(_normalise(new[start : start + 20_000].to_pylist()))
        job.progress("texts", start + len(known[-1]), len(new))
    table = pa.concat_tables(known)
    return table.take(pc.index_in(texts, table["text"].combine_chunks()))


def _normalise(texts: list[str]) -> pa.Table:
    results = list(map(normalise, texts))

    def unless_unmoved(offsets: Any) -> Any:
        return None if isinstance(offsets, range) else offsets

    columns = [
        texts,
        [each.text for each in results],
        text_keys(each.text for each in results),
        [unless_unmoved(each.starts) for each in results],
        [unless_unmoved(each.ends) for each in results],
        [each.has_words() for each in results],
    ]
    return pa.table(columns, schema=TEXTS)
