"""Verdicts, opinions and pairs as DataFrames that keep the caller's index."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

import yingping
from yingping.core.arrays import Integers, Ragged, Strings, consecutive_batches
from yingping.core.errors import YingpingError
from yingping.core.texts import as_texts
from yingping.model.model import Model, bundled_model
from yingping.opinions.records import Opinion
from yingping.parser.pairs import Pairs
from yingping.parser.relations import relation_names

_CHARACTERS_PER_BATCH = 300_000


def verdicts(texts: Iterable[Any], model: Model | None = None) -> pd.DataFrame:
    """A row for each text. A missing text has a missing verdict."""
    column = text_column(texts)
    present = np.flatnonzero(column.notna())
    judged = (model or bundled_model()).judge(column.iloc[present])
    found = pd.DataFrame(
        {"p_positive": judged.p_positive, "sentiment": judged.sentiment, "stars": judged.stars}
        | {f"p_stars_{stars}": judged.p_stars[:, stars - 1] for stars in range(1, 6)}
    )
    return _by_text(found, present, column)


def opinions(
    texts: Iterable[Any],
    model: Model | None = None,
    aspects: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """A row for each opinion. A text with none has one row of missing values."""
    column = text_column(texts)
    per_text = yingping.opinions.extract(column.fillna("").tolist(), model, aspects)
    found = pd.DataFrame(
        [vars(opinion) for each in per_text for opinion in each],
        columns=[field.name for field in fields(Opinion)],
    )
    owners = np.repeat(np.arange(len(column)), [len(each) for each in per_text])
    return _by_text(found, owners, column)


def pairs(texts: Iterable[Any], model: Model | None = None) -> pd.DataFrame:
    """A row for each pair of two words. A text with none has one row of missing values."""
    column, reader = text_column(texts), (model or bundled_model()).reader
    written = column.fillna("").tolist()
    parts = []
    for rows in list(consecutive_batches(map(len, written), _CHARACTERS_PER_BATCH)) or [slice(0)]:
        found = reader.pairs(reader.parse(written[rows]))
        parts.append(_named_pairs(found.where(found.head_start >= 0), rows.start or 0))
    joined = pd.concat(parts)
    return _by_text(joined, joined.index.to_numpy(), column)


def text_column(given: Iterable[Any]) -> pd.Series:
    """Checked texts with their index. None, NaN and NA stay missing."""
    if isinstance(given, pd.DataFrame | np.ndarray) and given.ndim == 2 and given.shape[1] == 1:
        given = pd.DataFrame(given).iloc[:, 0]
    if isinstance(given, str | bytes | Mapping) or len(getattr(given, "shape", ())) > 1:
        as_texts(given)  # refuses each of these in its own words
    index = given.index if isinstance(given, pd.Series) else None
    values = list(given.to_pylist() if hasattr(given, "to_pylist") else given)
    column = pd.Series(values, index, dtype=object, name="text")
    missing = column.isna()
    if not (missing.all() or any(isinstance(value, str) for value in values)):
        raise YingpingError("None of these values is a text. Give the column of the reviews.")
    # A spreadsheet hands over a review such as 666 as a number.
    texts = as_texts(
        "" if is_missing else str(value) if isinstance(value, Real) else value
        for value, is_missing in zip(values, missing, strict=True)
    )
    return pd.Series(texts, column.index, dtype=object, name="text").mask(missing.to_numpy())


def item_frame(items: Ragged) -> pd.DataFrame:
    """A row for each word or pair, indexed by the position of its text."""
    columns = {
        name: column.tolist() if isinstance(column, Strings) else column
        for name, column in items.columns().items()
    }
    return pd.DataFrame(columns, index=items.per_item(np.arange(len(items))))


def _named_pairs(found: Pairs, first_text: int) -> pd.DataFrame:
    frame = item_frame(found).drop(columns="position")
    frame.index += first_text
    for place, name in enumerate(("relation_zh", "relation_en")):
        names = [relation_names(tag)[place] for tag in found.relation.distinct]
        frame[name] = Strings(found.relation.codes, names).tolist()
    return frame


def _by_text(found: pd.DataFrame, owners: Integers, column: pd.Series) -> pd.DataFrame:
    """Joined by position, since the caller's index may repeat itself."""
    # Whole numbers would otherwise turn into floats beside a missing row.
    found = found.astype(dict.fromkeys(found.select_dtypes("integer").columns, "Int64"))
    joined = column.reset_index(drop=True).to_frame().join(found.set_axis(owners))
    return joined.set_axis(column.index.take(joined.index))
