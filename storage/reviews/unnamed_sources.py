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
    """Returns hashes of the file's set of columns, of its hints at a site, and of each column."""
    names = sorted(name.strip().casefold() for name in names)
    # Pandas' index and a sheet's name do not count.
    own = [name for name in names if not re.fullmatch(r"#\d+|unnamed: \d+|sheet", name)]
    texts = ["\n".join(own or names), str((scale, _halves(stars).any(), _other_site(file))), *own]
    return " ".join(hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts)


class UnnamedSources:
    """Treats files with nearly the same columns as one source, named after the first file."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._given = dict.fromkeys(each for part in parts for each in part.notes.platforms.items())
        # Format 1 imports have no column signatures, so a new file may share their source.
        self._knows_all = all(part.format > 1 or part.name.kind == "crawl" for part in parts)

    def name(self, signature: str, file: str, notes: Notes) -> str:
        """Names a file's source. A watched file inherits a site if only one had its columns."""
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
    """Checks whether two signatures have the same site hints, and one has a few more columns."""
    fewer, more = sorted((set(each.split()[2:]) for each in (one, other)), key=len)
    is_alike = one.split()[1:2] == other.split()[1:2]
    return is_alike and fewer < more and len(more) <= 1.5 * len(fewer)


def fill_platforms(reviews: pa.Table, stated: pa.Array, is_unknown: np.ndarray) -> pa.Array:
    """Gives each review of unknown platform that of the first later file that resembles its own.

    Its column names are unknown, so a film's files are compared by which values they hold.
    A site other than Douban is never inherited, because a user names a site to set its file
    apart from earlier ones.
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
    """Returns the site in a file's name, or None for Douban, which is the likely default."""
    return None if (site := site_in(file)) == DOUBAN else site


def _codes(values: pa.Array) -> np.ndarray:
    return np.asarray(values.dictionary_encode(null_encoding="encode").indices, np.int64)


def _first_of(groups: np.ndarray, chosen: np.ndarray) -> pa.Array:
    """Returns for each row the first chosen row of its group, or null."""
    rows = np.flatnonzero(chosen)
    return pa.array(rows).take(pc.index_in(groups, pa.array(groups[rows])))
