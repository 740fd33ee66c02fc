"""Which reviews a report has room for."""

from collections.abc import Sequence

import numpy as np

from yingping.core.arrays import Integers
from yingping.summary.tables import Reviews

MOST_REVIEWS = 150_000
MOST_CHARACTERS = 8_000_000


def rows_held(films: Sequence[Reviews]) -> list[Integers]:
    """Choose each film's rows, the most upvoted first. Only the largest films lose any."""
    if not films:
        return []
    ranked = [_most_upvoted_first(film) for film in films]
    texts = (film.text[rows] for film, rows in zip(films, ranked, strict=True))
    lengths = [len(text) for own in texts for text in own]
    ranks = np.concatenate([np.arange(len(rows)) for rows in ranked])
    # Every film gets the same cap: the highest at which both totals stay within their limits.
    fits = (np.bincount(ranks).cumsum() <= MOST_REVIEWS) & (
        np.bincount(ranks, lengths).cumsum() <= MOST_CHARACTERS
    )
    return [rows[: max(int(fits.sum()), 1)] for rows in ranked]


def _most_upvoted_first(film: Reviews) -> Integers:
    """Sort by votes and shuffle ties, so that truncation drops no whole day or listing."""
    rows = np.random.default_rng(0).permutation(len(film))
    return rows[np.argsort(-film.votes[rows], kind="stable")]
