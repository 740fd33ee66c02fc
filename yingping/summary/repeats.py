"""Groups of reviews that are copies, or near copies, of one text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Integers, bounds_of
from yingping.core.keys import Keys, combine

# In letters. People write 值得一看 unprompted, and a few may even write 非常好看的一部电影.
_SHORTEST, _LONG = 8, 15
_FEWEST_COPIES = 3
_FEWEST_SHORT_COPIES, _LEAST_SHORT_SHARE = 10, 0.01
_FEWEST_DISTINCT_PAIRS = 6
# Dice's coefficient, on pairs of adjacent letters.
_ALIKE = 0.7
_BANDS = 12
_MULTIPLIERS = combine(np.arange(2 * _BANDS), np.ones(1, int)) | np.uint32(1)


@dataclass(frozen=True)
class Repeat:
    text: str
    """The commonest wording."""
    rows: Integers
    """The earliest first. Only that one is counted."""
    first: np.datetime64
    last: np.datetime64
    """NaT, as `first` is, if no copy has a date."""

    @property
    def copies(self) -> int:
        return len(self.rows)


def find_repeats(
    texts: NDArray[np.object_], times: NDArray[np.datetime64], rows: Integers
) -> list[Repeat]:
    """Among `rows`, the largest group first."""
    repeats = []
    for group in _groups(texts[rows].tolist()) if len(rows) >= _FEWEST_COPIES else []:
        own = rows[np.sort(group)]
        own = own[np.argsort(times[own], kind="stable")]
        text = Counter(texts[own].tolist()).most_common(1)[0][0]
        repeats.append(Repeat(text, own, times[own[0]], np.fmax.reduce(times[own])))
    return sorted(repeats, key=lambda repeat: -repeat.copies)


def _groups(texts: Sequence[str]) -> list[list[int]]:
    """MinHash finds texts that may be alike. Each is then compared with a group's first."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    is_letter = _letters().take(points, mode="clip")
    lengths = np.diff(bounds_of(is_letter)[bounds_of(list(map(len, texts)))])
    long_enough = np.flatnonzero(lengths >= _SHORTEST)
    if len(long_enough) < _FEWEST_COPIES:
        return []
    points = points[is_letter][np.repeat(lengths >= _SHORTEST, lengths)]
    bounds = bounds_of(lengths[long_enough])
    pairs = combine(points, np.roll(points, -1))
    pairs[bounds[1:] - 1] = pairs[bounds[1:] - 2]
    least = np.column_stack([np.minimum.reduceat(pairs * m, bounds[:-1]) for m in _MULTIPLIERS])
    bands = combine(least[:, ::2], least[:, 1::2])

    wordings: dict[frozenset[int], list[int]] = {}
    for at in np.flatnonzero(_has_a_like(least, bands)).tolist():
        wordings.setdefault(frozenset(pairs[bounds[at] : bounds[at + 1]].tolist()), []).append(at)
    groups: dict[frozenset[int], list[int]] = {}
    leaders: dict[int, frozenset[int]] = {}
    for own, members in sorted(wordings.items(), key=lambda each: (-len(each[1]), len(each[0]))):
        keys = bands[members[0]].tolist()
        near = (leaders[key] for key in keys if key in leaders)
        leader = next((other for other in near if _are_alike(own, other)), own)
        groups.setdefault(leader, []).extend(members)
        leaders.update({key: leader for key in keys if key not in leaders})
    fewest_short = max(_FEWEST_SHORT_COPIES, _LEAST_SHORT_SHARE * len(texts))
    return [
        long_enough[members].tolist()
        for own, members in groups.items()
        if len(own) >= _FEWEST_DISTINCT_PAIRS
        and len(members) >= (_FEWEST_COPIES if len(own) >= _LONG - 1 else fewest_short)
    ]


def _has_a_like(least: Keys, bands: Keys) -> Flags:
    """Whether a text shares a band, and a third of all its hashes, with another."""
    order = np.argsort(bands.T.ravel(), kind="stable")
    is_same = np.diff(bands.T.ravel()[order]) == 0
    first, second = order[:-1][is_same] % len(bands), order[1:][is_same] % len(bands)
    is_like = (least[first] == least[second]).mean(axis=1) >= 1 / 3
    flags = np.zeros(len(bands), bool)
    flags[first[is_like]] = flags[second[is_like]] = True
    return flags


def _are_alike(first: frozenset[int], second: frozenset[int]) -> bool:
    return 2 * len(first & second) >= _ALIKE * (len(first) + len(second))


@cache
def _letters() -> Flags:
    return np.array([chr(point).isalnum() for point in range(1 << 16)])
