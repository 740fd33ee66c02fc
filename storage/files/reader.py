"""The one reader of review files, for `import`, `predict --input` and `evaluate`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from storage.files.formats import open_source
from storage.files.writers import unguard_formulas
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.tabular.choosing import Options
from yingping.tabular.layout import choose_layout
from yingping.tabular.reviews import ReviewFile
from yingping.tabular.sources import Chunk, Source


def open_reviews(
    path: str | Path,
    *,
    ratings: bool = True,
    details: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    **chosen: Any,
) -> ReviewFile:
    """Work out a file's format, columns and scale, or refuse it and name the flag to add.

    Without `ratings`, no rating column is looked for, so an unclear one is no error.
    With `details`, the film, time and votes columns are looked for too.
    `chosen` are the fields of `Options`.
    """
    options = Options(**chosen)
    if separator is not None and not re.fullmatch(r'[^"\r\n]+', separator):
        raise YingpingError(f"--separator takes what parts a line's fields. It got {separator!r}.")
    separator = "\t" if separator in ("\\t", "tab") else separator
    expected = [str(options.text_column)] if options.text_column else []
    source = open_source(expand_home(path), expected, sheet, encoding, separator)
    layout = choose_layout(source, options, ratings, details)
    if layout.own_export and source.delimited:
        source = _unguarded(source)
    return ReviewFile(source, layout)


def _unguarded(source: Source) -> Source:
    def chunks() -> Iterator[Chunk]:
        return (Chunk(unguard_formulas(rows), problems) for rows, problems in source.chunks())

    return replace(source, chunks=chunks)
