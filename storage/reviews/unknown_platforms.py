"""Platforms for reviews that were stored before any was kept."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.reviews.parts import CONTENT_ID_PREFIX, joined
from yingping.core.platforms import DOUBAN, FILES_LIKE

COLUMNS = ("id", "film", "stars", "time", "votes", "source")


def fill_platforms(reviews: pa.Table, stated: pa.Array, is_unknown: np.ndarray) -> pa.Array:
    """Each unknown review joins the first later file that looks as its own file does.

    Their columns were not kept, so two files of a film look alike if they agree in having times,
    votes and half stars. A file from a site other than Douban is never joined: the user named it
    because it differs from what she had.
    """
    files = _codes(joined([reviews["source"].combine_chunks(), stated]))
    halves = np.asarray(reviews["stars"].fill_null(0)) % 1 > 0
    traits = (
        np.asarray(reviews["time"].is_valid()),
        np.asarray(reviews["votes"].is_valid()),
        halves,
    )
    looks = sum((np.bincount(files, has) > 0)[files] * 2**bit for bit, has in enumerate(traits))
    groups = _codes(reviews["film"].combine_chunks()) * 2 ** len(traits) + looks
    from_file = np.asarray(pc.starts_with(reviews["id"], CONTENT_ID_PREFIX))
    joinable = pc.or_(pc.equal(stated, DOUBAN), pc.starts_with(stated, FILES_LIKE)).fill_null(False)

    later = stated.take(_first_of(groups, from_file & ~is_unknown & np.asarray(joinable)))
    first_file = reviews["source"].take(_first_of(np.asarray(looks), is_unknown))
    own = pc.binary_join_element_wise(FILES_LIKE, first_file.combine_chunks().fill_null("?"), "")
    return pc.if_else(is_unknown, pc.coalesce(later, stated, own), stated)


def _codes(values: pa.Array) -> np.ndarray:
    return np.asarray(values.dictionary_encode(null_encoding="encode").indices, np.int64)


def _first_of(groups: np.ndarray, chosen: np.ndarray) -> pa.Array:
    """For each row, the first chosen row of its group, or null."""
    rows = np.flatnonzero(chosen)
    return pa.array(rows).take(pc.index_in(groups, pa.array(groups[rows])))
