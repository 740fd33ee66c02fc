"""Which reviews a report has room for."""

from collections.abc import Sequence

import numpy as np

from yingping.core.arrays import Integers
from yingping.summary.tables import Reviews

MOST_REVIEWS = 150_000
MOST_CHARACTERS = 8_000_000


def rows_held(films: Sequence[Reviews]) -> list[Integers]:
    """Each film's rows, the most upvoted first. Only the largest films lose any."""
    if not films:
        return []
    ranked = [_most_upvoted_first(film) for film in films]
    texts = (film.text[rows] for film, rows in zip(films, ranked, strict=True))
    lengths = [len(text) for own in texts for text in own]
    ranks = np.concatenate([np.arange(len(rows)) for rows in ranked])
    # What holding one more review of every film adds, in reviews and in characters.
    fits = (np.bincount(ranks).cumsum() <= MOST_REVIEWS) & (
        np.bincount(ranks, lengths).cumsum() <= MOST_CHARACTERS
    )
    return [rows[: max(int(fits.sum()), 1)] for rows in ranked]


def _most_upvoted_first(film: Reviews) -> Integers:
    """Equal votes are shuffled, so that a cut takes no one day or listing out."""
    rows = np.random.default_rng(0).permutation(len(film))
    return rows[np.argsort(-film.votes[rows], kind="stable")]
