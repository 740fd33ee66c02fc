"""Summaries of reviews that are in no workspace."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from yingping.core.errors import YingpingError
from yingping.core.texts import as_texts
from yingping.model.analysis import analyse
from yingping.summary.collection import Collection, WordLists
from yingping.summary.film import film_summaries
from yingping.summary.from_words import ErrorProfile
from yingping.summary.records import Record, as_record
from yingping.summary.reviews import FACTS, Reviews

if TYPE_CHECKING:
    from yingping.model.model import Model


def summarise(
    reviews: Any,
    model: "Model",
    language: str = "en",
    nicknames: WordLists | None = None,
    themes: WordLists | None = None,
) -> list[Record]:
    collection = Collection(
        Reviews(scored_table(reviews, model)),
        ErrorProfile.of(model.record),
        nicknames=_word_lists(nicknames or {}),
        own_themes=_word_lists(themes or {}),
    )
    return [as_record(film, language) for film in film_summaries(collection)]


def scored_table(reviews: Any, model: "Model") -> pa.Table:
    """From texts, or from a table or records with `text` and any of `FACTS`."""
    frame = _as_frame(reviews)
    if "text" not in frame:
        raise YingpingError(f"The reviews need a column named text. They have {list(frame)}.")
    texts = as_texts(frame["text"])
    facts = {name: _column(frame[name], name) for name in FACTS if name in frame}
    table = analyse(model, texts).append_column("text", pa.array(texts, pa.string()))
    for name, column in facts.items():
        table = table.append_column(name, column)
    return table


def _as_frame(reviews: Any) -> pd.DataFrame:
    if hasattr(reviews, "to_pandas"):
        reviews = reviews.to_pandas()
    if isinstance(reviews, pd.DataFrame | Mapping):
        return pd.DataFrame(reviews)
    items = as_texts(reviews) if isinstance(reviews, str) else list(reviews)
    return pd.DataFrame(items if items and isinstance(items[0], Mapping) else {"text": items})


def _column(values: pd.Series, name: str) -> pa.Array:
    try:
        if name == "time":
            values = pd.to_datetime(values, format="mixed").dt.tz_localize(None).dt.floor("s")
        column = pa.array(values, from_pandas=True).cast(FACTS[name])
    except (ValueError, TypeError, pa.ArrowException) as error:
        raise YingpingError(f"The column {name} cannot be read: {error}") from None
    if name == "stars" and not pd.Series(column.to_pandas()).dropna().between(0.5, 5).all():
        raise YingpingError("Stars run from 0.5 to 5. Give None for an unrated review.")
    return column


def _word_lists(lists: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    return {name: [own] if isinstance(own, str) else list(own) for name, own in lists.items()}
