"""A theme or a person, as found in a film's text."""

from dataclasses import dataclass

import numpy as np

from yingping.text.normalise import normalise
from yingping.topics.text import FilmText, Hits


@dataclass(frozen=True)
class Subject:
    name: str
    terms: list[str]
    """Those that the reviews use, the most used first."""
    hits: Hits
    english: str | None = None


def used_terms(text: FilmText, hits: Hits) -> dict[str, int]:
    """Each term's number of uses, the greatest first."""
    _, firsts, uses = np.unique(hits.term, return_index=True, return_counts=True)
    order = np.argsort(-uses, kind="stable")
    rows = zip(firsts[order].tolist(), uses[order].tolist(), strict=True)
    return {text.shown(hits[first : first + 1]): count for first, count in rows}


def as_term(written: str) -> str:
    """Spelled as in a `FilmText`, which has no spaces."""
    return "".join(normalise(written).text.split())
