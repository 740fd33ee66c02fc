"""What callers may give as texts."""

from collections.abc import Iterable, Mapping
from typing import Any

from yingping.core.errors import YingpingError

MAX_TEXT_CHARACTERS = 200_000


def as_texts(given: Iterable[Any]) -> list[str]:
    """Check and list the texts of a list, a Series, an array, or a table of one column.

    Iterating a table or a mapping would give its labels, and a string its characters.
    """
    if isinstance(given, str | bytes):
        raise YingpingError("Give a list of texts, not one string: write [text].")
    if isinstance(given, Mapping):
        raise YingpingError("Give a list of texts, not a mapping: write list(mapping.values()).")
    shape: tuple[int, ...] = getattr(given, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise YingpingError(
                f'This table has {shape[1]} columns. Give the one with the texts: table["text"].'
            )
        import numpy as np

        given = np.asarray(given, object)[:, 0]
    texts = list(given.to_pylist() if hasattr(given, "to_pylist") else given)
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise YingpingError(
                f"Text {number} is {text!r}, which is not a string. Give '' for a missing text."
            )
        if len(text) > MAX_TEXT_CHARACTERS:
            raise YingpingError(
                f"Text {number} has {len(text):,} characters, and the limit is "
                f"{MAX_TEXT_CHARACTERS:,}. Split it into several."
            )
    return texts
