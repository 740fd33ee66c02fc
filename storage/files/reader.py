"""The one reader of review files, for `import`, `predict --input` and `evaluate`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from storage.files.formats import open_source
from storage.files.writers import unguard_formulas
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.tabular.cells import DateOrder
from yingping.tabular.choosing import Options
from yingping.tabular.layout import choose_layout
from yingping.tabular.reviews import ReviewFile
from yingping.tabular.scales import SCALES
from yingping.tabular.sources import Chunk, Source


def open_reviews(
    path: str | Path,
    text_column: str | int | None = None,
    rating_column: str | int | None = None,
    *,
    ratings: bool = True,
    details: bool = False,
    scale: str | None = None,
    film_column: str | None = None,
    time_column: str | None = None,
    votes_column: str | None = None,
    date_order: str | None = None,
    film_is_known: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> ReviewFile:
    """Work out a file's format, columns and scale, or refuse it and name the flag to add.

    Without `ratings`, no rating column is looked for, so an unclear one is no error.
    With `details`, the film, time and votes columns are looked for too.
    """
    if scale not in (None, *SCALES):
        raise YingpingError(f"--scale takes 5, 10, 50 or label. It got {scale!r}.")
    if date_order not in (None, *get_args(DateOrder)):
        raise YingpingError(f"--date-order takes dmy, mdy or ymd. It got {date_order!r}.")
    if separator is not None and not re.fullmatch(r'[^"\r\n]+', separator):
        raise YingpingError(f"--separator takes what parts a line's fields. It got {separator!r}.")
    separator = "\t" if separator in ("\\t", "tab") else separator
    columns = (text_column, rating_column, film_column, time_column, votes_column)
    text, rating, film, time, votes = (None if c is None else str(c) for c in columns)
    order = cast(DateOrder | None, date_order)
    options = Options(text, rating, film, time, votes, scale, order, film_is_known)
    source = open_source(expand_home(path), [text] if text else [], sheet, encoding, separator)
    layout = choose_layout(source, options, ratings, details)
    if layout.own_export and source.delimited:
        source = _unguarded(source)
    return ReviewFile(source, layout)


def _unguarded(source: Source) -> Source:
    def chunks() -> Iterator[Chunk]:
        return (Chunk(unguard_formulas(rows), problems) for rows, problems in source.chunks())

    return replace(source, chunks=chunks)
