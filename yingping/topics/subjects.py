"""A theme or a person, as found in a film's text."""

from dataclasses import dataclass

import numpy as np

from yingping.text.normalise import normalise
from yingping.topics.text import FilmText, Hits


@dataclass(frozen=True)
class Subject:
    name: str
    terms: list[str]
    """The terms that the reviews use for it, the most used first."""
    hits: Hits
    english: str | None = None


def used_terms(text: FilmText, hits: Hits) -> dict[str, int]:
    """Count each term's uses, the most used first."""
    _, firsts, uses = np.unique(hits.term, return_index=True, return_counts=True)
    order = np.argsort(-uses, kind="stable")
    rows = zip(firsts[order].tolist(), uses[order].tolist(), strict=True)
    return {text.shown(hits[first : first + 1]): count for first, count in rows}


def as_term(written: str) -> str:
    """Normalise a term and remove its spaces, to match the spelling of a `FilmText`."""
    return "".join(normalise(written).text.split())
