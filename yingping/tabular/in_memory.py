"""Reads a table that is in memory by the same rules as a file's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from yingping.core.errors import YingpingError
from yingping.core.texts import as_texts
from yingping.tabular.choosing import Options, quoted
from yingping.tabular.layout import choose_layout
from yingping.tabular.questions import advising_only
from yingping.tabular.reviews import UNREADABLE_RATING, ReviewFile
from yingping.tabular.sources import Chunk, Source, unique_names, valid_text


def read_table(reviews: Any) -> pa.Table:
    """The `text`, `film`, `stars`, `label`, `time` and `votes` of the rows that hold a review.

    `reviews` is a DataFrame, an Arrow table, a mapping of columns, records, or a list of texts.
    """
    frame = _as_frame(reviews)
    names = unique_names(map(str, frame.columns))
    rows = pa.table([_as_cells(values) for _, values in frame.items()], names)
    source = Source(Path("The table"), "table", names, True, lambda: iter([Chunk(rows)]))
    # A column that has its role's own name needs no guess.
    named = {f"{role}_column": role for role in ("text", "film", "time", "votes") if role in names}
    ratings = [name for name in ("stars", "label") if name in names]
    first, *others = [_read(source, named | {"rating_column": name}) for name in ratings] or [
        _read(source, named)
    ]
    for other in others:
        labels = pc.if_else(first["stars"].is_null(), other["label"], None)
        first = first.drop_columns("label").append_column("label", labels)
    return first


def _read(source: Source, columns: dict[str, Any]) -> pa.Table:
    with advising_only(()):
        file = ReviewFile(source, choose_layout(source, Options(**columns), True, True))
    (batch,) = file
    if UNREADABLE_RATING in batch.problems:
        name = str(file.layout.rating)
        cell = batch.rows[name][batch.problems.index(UNREADABLE_RATING)]
        raise YingpingError(
            f"{cell} in {quoted(name)} is no rating. Give None where there is none."
        )
    found = {
        "text": pa.array(batch.text, pa.string()),
        "film": file.films(batch.rows),
        "stars": pa.array(batch.stars, pa.float32()),
        "label": pa.array(batch.label, pa.int8()),
        "time": file.times(batch.rows)[0],
        "votes": file.votes(batch.rows),
    }
    return pa.table(found).filter(pa.array([not each for each in batch.problems], pa.bool_()))


def _as_frame(reviews: Any) -> pd.DataFrame:
    if hasattr(reviews, "to_pandas"):
        reviews = reviews.to_pandas()
    if isinstance(reviews, pd.DataFrame | Mapping):
        return pd.DataFrame(reviews)
    items = as_texts(reviews) if isinstance(reviews, str) else list(reviews)
    return pd.DataFrame(items if items and isinstance(items[0], Mapping) else {"text": items})


def _as_cells(values: pd.Series) -> pa.Array:
    return pa.array(list(map(valid_text, values)), pa.string(), mask=values.isna().to_numpy())
