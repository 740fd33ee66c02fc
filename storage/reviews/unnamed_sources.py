"""Tells apart the sources of reviews whose files name no site."""

import hashlib
import re
from collections.abc import Sequence
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.reviews.parts import CONTENT_ID_PREFIX, Notes, Part, joined
from yingping.core.platforms import DOUBAN, FILES_LIKE, site_in

COLUMNS = ["id", "film", "stars", "label", "time", "votes", "source"]


def signature_of(file: str, names: Sequence[str], scale: str | None, stars: pa.Array) -> str:
    """A hash of all a file's columns, then what hints at its site, then a hash of each column."""
    names = sorted(name.strip().casefold() for name in names)
    # Pandas' index and a sheet's name do not count.
    own = [name for name in names if not re.fullmatch(r"#\d+|unnamed: \d+|sheet", name)]
    texts = ["\n".join(own or names), str((scale, _halves(stars).any(), _other_site(file))), *own]
    return " ".join(hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts)


class UnnamedSources:
    """Files with the same columns, or a few more, are one source, named after the first."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._given = dict.fromkeys(each for part in parts for each in part.notes.platforms.items())
        # Format 1 kept no columns, so a file may well belong with those reviews.
        self._knows_all = all(part.format > 1 or part.name.kind == "crawl" for part in parts)

    def name(self, signature: str, file: str, notes: Notes) -> str:
        """A watched file can be given no flag, so it takes the one site that had its columns."""
        same = [name for other, name in self._given if other[:16] == signature[:16]]
        names = same or [name for other, name in self._given if _extends(signature, other)]
        if not (notes.watched and self._knows_all and len(set(names)) == 1):
            names = [name for name in names if name.startswith(FILES_LIKE)]
        taken = {name for _, name in self._given}
        own = (FILES_LIKE + file + f" ({number})" * (number > 1) for number in count(1))
        name = names[0] if names else next(each for each in own if each not in taken)
        notes.platforms[signature] = name
        self._given[signature, name] = None
        return name


def _extends(one: str, other: str) -> bool:
    """Whether one signature is the other with a few more columns, and no hint of another site."""
    fewer, more = sorted((set(each.split()[2:]) for each in (one, other)), key=len)
    is_alike = one.split()[1:2] == other.split()[1:2]
    return is_alike and fewer < more and len(more) <= 1.5 * len(fewer)


def fill_platforms(reviews: pa.Table, stated: pa.Array, is_unknown: np.ndarray) -> pa.Array:
    """A review that was stored with no platform joins the first later file like its own.

    Their columns were not kept, so two files of a film look alike if they agree in all that was.
    A file from a site other than Douban is never joined: the user named it because it differs
    from what she had.
    """
    sources = reviews["source"].combine_chunks().fill_null("?")
    files, names = _codes(joined([sources, stated])), sources.dictionary_encode()
    has_clock = pc.not_equal(reviews["time"], pc.floor_temporal(reviews["time"], unit="day"))
    traits = [reviews[name].is_valid() for name in ("time", "votes", "label")]
    traits += [has_clock.fill_null(False), _halves(reviews["stars"])]
    sites = pa.array(map(_other_site, names.dictionary.to_pylist()), "string").take(names.indices)
    of_files = (pa.array(np.bincount(files, np.asarray(has))[files] > 0) for has in traits)
    looks = _codes(joined([sites, *of_files]))
    groups = _codes(joined([reviews["film"].combine_chunks(), pa.array(looks)]))
    from_file = np.asarray(pc.starts_with(reviews["id"], CONTENT_ID_PREFIX))
    joinable = pc.or_(pc.equal(stated, DOUBAN), pc.starts_with(stated, FILES_LIKE)).fill_null(False)

    later = stated.take(_first_of(groups, from_file & ~is_unknown & np.asarray(joinable)))
    own = pc.binary_join_element_wise(FILES_LIKE, sources.take(_first_of(looks, is_unknown)), "")
    return pc.if_else(is_unknown, pc.coalesce(later, stated, own), stated)


def _halves(stars: pa.Array) -> np.ndarray:
    return np.asarray(np.asarray(stars.fill_null(0)) % 1, bool)


def _other_site(file: str) -> str | None:
    """A file that names no site is likeliest Douban's, so that name sets none apart."""
    return None if (site := site_in(file)) == DOUBAN else site


def _codes(values: pa.Array) -> np.ndarray:
    return np.asarray(values.dictionary_encode(null_encoding="encode").indices, np.int64)


def _first_of(groups: np.ndarray, chosen: np.ndarray) -> pa.Array:
    """For each row, the first chosen row of its group, or null."""
    rows = np.flatnonzero(chosen)
    return pa.array(rows).take(pc.index_in(groups, pa.array(groups[rows])))
