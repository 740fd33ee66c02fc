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
from yingping.tabular.sources import Chunk, Source, cell_text, unique_names


def read_table(reviews: Any) -> pa.Table:
    """Each review's `text`, `film`, `title`, `stars`, `label`, `time`, `votes` and `platform`.

    `reviews` is a DataFrame, an Arrow table, a mapping of columns, records, or a list of texts.
    """
    frame = _as_frame(reviews)
    names = unique_names(map(str, frame.columns))
    rows = pa.table([_as_cells(values) for _, values in frame.items()], names)
    source = Source(Path("The table"), "table", names, True, lambda: iter([Chunk(rows)]))
    # A column named exactly after its role needs no guess.
    named = {f"{role}_column": role for role in ("text", "film", "time", "votes") if role in names}
    ratings = [name for name in ("stars", "label") if name in names]
    table = _read(source, named | {"rating_column": next(iter(ratings), None)})
    if len(ratings) > 1:
        labels = _read(source, named | {"rating_column": "label"})["label"]
        labels = pc.if_else(table["stars"].is_null(), labels, None)
        table = table.drop_columns("label").append_column("label", labels)
    return table


def _read(source: Source, columns: dict[str, Any]) -> pa.Table:
    with advising_only(()):
        file = ReviewFile(source, choose_layout(source, Options(**columns), True, True))
    (batch,) = file
    for place, reason in batch.problems.items():
        if reason == UNREADABLE_RATING and (name := file.layout.rating):
            raise YingpingError(
                f"{batch.chunk.rows[name][place]} in {quoted(name)} is no rating. "
                "Give None where there is none."
            )
    return batch.reviews.drop_columns("user")


def _as_frame(reviews: Any) -> pd.DataFrame:
    if hasattr(reviews, "to_pandas"):
        reviews = reviews.to_pandas()
    if isinstance(reviews, pd.DataFrame | Mapping):
        return pd.DataFrame(reviews)
    items = as_texts(reviews) if isinstance(reviews, str) else list(reviews)
    return pd.DataFrame(items if items and isinstance(items[0], Mapping) else {"text": items})


def _as_cells(values: pd.Series) -> pa.Array:
    return pa.array(list(map(cell_text, values)), pa.string(), mask=values.isna().to_numpy())
