"""Which reviews a report has room for."""

from collections.abc import Sequence

import numpy as np

from yingping.core.arrays import Integers
from yingping.summary.film import FilmSummary

MOST_REVIEWS = 150_000
MOST_CHARACTERS = 8_000_000


def rows_held(films: Sequence[FilmSummary]) -> list[Integers]:
    """Each film's rows, the most upvoted first. Only the largest films lose any."""
    if not films:
        return []
    ranked = [_most_upvoted_first(film) for film in films]
    lengths = [
        len(text)
        for film, rows in zip(films, ranked, strict=True)
        for text in film.collection.reviews.text[rows]
    ]
    ranks = np.concatenate([np.arange(len(rows)) for rows in ranked])
    # What holding one more review of every film adds, in reviews and in characters.
    fits = (np.bincount(ranks).cumsum() <= MOST_REVIEWS) & (
        np.bincount(ranks, lengths).cumsum() <= MOST_CHARACTERS
    )
    return [rows[: max(int(fits.sum()), 1)] for rows in ranked]


def _most_upvoted_first(film: FilmSummary) -> Integers:
    """Equal votes are shuffled, so that a cut takes no one day or listing out."""
    rows = np.random.default_rng(0).permutation(film.rows)
    return rows[np.argsort(-film.collection.reviews.votes[rows], kind="stable")]
