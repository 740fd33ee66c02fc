"""Summaries of reviews that are in no workspace."""

from functools import partial
from typing import Any

import pyarrow as pa

from yingping.core.arrays import rows_by
from yingping.core.platforms import FILES_LIKE
from yingping.model.analysis import analyse
from yingping.model.model import Model
from yingping.summary.facts import FilmFacts, WordLists
from yingping.summary.film import shown, summarise_film
from yingping.summary.tables import FilmSummary
from yingping.tabular.in_memory import read_table


def summarise_table(
    reviews: Any, model: Model, nicknames: WordLists, themes: WordLists
) -> list[FilmSummary]:
    """Summarise each film of a table, the most reviewed first."""
    table = scored_table(reviews, model)
    nicknames, themes = (
        {name: [own] if isinstance(own, str) else list(own) for name, own in lists.items()}
        for lists in (nicknames, themes)
    )
    films = sorted(rows_by(table["film"].to_pylist()).items(), key=lambda film: -len(film[1]))
    titled = table.select(["film", "title"]).drop_null()
    titles = dict(zip(*titled.to_pydict().values(), strict=True))
    facts = partial(FilmFacts, nicknames=nicknames, themes=themes)
    return [
        summarise_film(table.take(rows), facts(key, titles.get(key) or key), model.record)
        for key, rows in films
    ]


def scored_table(reviews: Any, model: Model) -> pa.Table:
    """Read a table as `import` reads a file, and add its scores and the store's columns."""
    table = shown(read_table(reviews))
    scores = analyse(model, table["text"].to_pylist())
    unknown = pa.nulls(len(table), pa.string())
    columns = dict.fromkeys(["id", "listing", "source"], unknown)
    for own in (table, scores):
        columns |= dict(zip(own.column_names, own.columns, strict=True))
    return pa.table(columns | {"platform": table["platform"].fill_null(FILES_LIKE + "?")})
