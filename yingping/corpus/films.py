"""One film may have several keys, such as its id in one file and its title in another."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from yingping.core.arrays import Floats
from yingping.core.keys import combine

_MIN_REVIEWS, _MOST_REVIEWS = 30, 150
_RARE_SHARE_OF_FILMS = 0.01
_MIN_SIMILARITY = 0.08
# A name or two in common is a mention, and not the same cast.
_MIN_SHARED = 20
# Among few films, any two have much in common, so a twin must also stand out.
_MIN_TIMES_THE_MEDIAN = 4


def film_groups(
    films: Sequence[str | None], sources: Sequence[str | None], texts: Sequence[str]
) -> list[str | None]:
    """Each review's film, under the first of the keys that seem to name it.

    Keys match if they are spelled alike, or come from different sources and their reviews share
    rare phrases, such as names. That joins some sequels too, which a split should keep together.
    """
    reviews = pd.DataFrame({"film": films, "source": sources, "text": texts}, dtype="str")
    by_film = reviews.dropna(subset="film").groupby("film")
    sizes = by_film.size()
    names = list(sizes.index)
    spellings = [_plain(name) for name in names]
    first_row = {spelling: row for row, spelling in reversed(list(enumerate(spellings)))}
    links = [(row, first_row[spelling]) for row, spelling in enumerate(spellings)]
    large = np.flatnonzero(sizes >= _MIN_REVIEWS)
    source = by_film.source.first().to_numpy()[large]
    if len(set(source)) > 1:
        samples = by_film.head(_MOST_REVIEWS).groupby("film").text.agg(" ".join)
        similarity = _similarity(samples.iloc[large].tolist())
        floor = np.maximum(_MIN_SIMILARITY, _MIN_TIMES_THE_MEDIAN * np.median(similarity, axis=1))
        similarity[source[:, None] == source] = 0
        twins = np.flatnonzero(similarity.max(axis=1) >= floor)
        links += zip(large[twins], large[similarity.argmax(axis=1)[twins]], strict=True)
    if not links:
        return list(films)
    graph = sparse.coo_array((np.ones(len(links)), tuple(np.array(links).T)), (len(names),) * 2)
    group = connected_components(graph, directed=False)[1]
    firsts = np.unique(group, return_index=True)[1]
    joined = {name: names[firsts[each]] for name, each in zip(names, group, strict=True)}
    return [film and joined[film] for film in films]


def _similarity(documents: list[str]) -> Floats:
    """[film, film]: the cosine over character trigrams that few films have."""
    found = []
    for document in documents:
        points = np.frombuffer(document.encode("utf-32-le"), "<u4")
        trigrams = combine(combine(points[:-2], points[1:-1]), points[2:])
        found.append(np.unique(trigrams, return_counts=True))
    rows = np.repeat(np.arange(len(found)), [len(keys) for keys, _ in found])
    keys, counts = map(np.concatenate, zip(*found, strict=True))
    _, columns, films = np.unique(keys, return_inverse=True, return_counts=True)
    is_rare = (films >= 2) & (films <= max(2, _RARE_SHARE_OF_FILMS * len(found)))
    values = (1 + np.log(counts)) * (is_rare * (1 + np.log(len(found) / films)))[columns]
    values /= np.sqrt(np.bincount(rows, values**2, len(found)) + 1e-9)[rows]
    matrix = sparse.csr_array((values, (rows, columns)), (len(found), len(films)))
    matrix.eliminate_zeros()
    similarity: Floats = (matrix @ matrix.T).toarray()
    has = matrix.sign()
    similarity[(has @ has.T).toarray() < _MIN_SHARED] = 0
    np.fill_diagonal(similarity, 0)
    return similarity


def _plain(key: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", key).casefold()) or key
