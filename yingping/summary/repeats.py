"""Groups of reviews that are copies, or near copies, of one text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from yingping.core.arrays import Flags, Integers, bounds_of, rows_by
from yingping.core.keys import Keys, combine
from yingping.summary.tables import FEW_REVIEWS, Repeat, Texts, Times
from yingping.text.normalise import letters_of, without_markup

# These lengths are in letters. Short texts, such as 值得一看, often coincide by chance.
_SHORTEST, _LONG = 8, 15
_FEWEST_COPIES = 3
_FEWEST_SHORT_COPIES, _LEAST_SHORT_SHARE = 10, 0.01
_FEWEST_DISTINCT_PAIRS = 6
# On real films no stock phrase, not even 想看, is over a twentieth of the reviews.
_FEWEST_IN_A_BURST, _LEAST_SHARE_OF_A_DAY, _BURST_FACTOR = 20, 0.15, 5
# Each rule for a flood is (least distinct letters, least copies, least share of the reviews).
_FLOODS = ((5, 50, 0.1), (0, 300, 0.4))
# Two texts are alike at this Dice coefficient of their pairs of adjacent letters.
_ALIKE = 0.7
_BANDS = 12
_MULTIPLIERS = combine(np.arange(2 * _BANDS), np.ones(1, int)) | np.uint32(1)


def find_repeats(texts: Texts, times: Times) -> tuple[list[Repeat], Integers, Flags]:
    """Return the pasted texts, the most copied first, each review's index among them or -1, and
    whether each review counts. Of a group of copies, only the earliest does.
    """
    # Copies differ in their stickers and hashtags, and unlike texts may share them.
    plain = [without_markup(text).text for text in texts]
    groups = [np.sort(group) for group in _groups(plain)]
    is_free = np.ones(len(texts), bool)
    for rows in groups:
        is_free[rows] = False
    groups += _floods(texts, times.astype("datetime64[D]"), np.flatnonzero(is_free))
    repeats, places, is_counted = [], np.full(len(texts), -1), np.ones(len(texts), bool)
    for place, rows in enumerate(sorted(groups, key=len, reverse=True)):
        rows = rows[np.argsort(times[rows], kind="stable")]
        places[rows], is_counted[rows[1:]] = place, False
        text = Counter(texts[rows].tolist()).most_common(1)[0][0]
        first, last = times[rows[0]].item(), np.fmax.reduce(times[rows]).item()
        repeats.append(Repeat(text=text, copies=len(rows), first=first, last=last))
    return repeats, places, is_counted


def _floods(texts: Texts, days: Times, rows: Integers) -> Iterator[Integers]:
    """Yield the copies of each short text that floods a day or the whole film."""
    rows = rows[[len(text) < 4 * _LONG for text in texts[rows]]] if len(rows) else rows
    if len(rows) < _FEWEST_IN_A_BURST:
        return
    # A text of signs alone, such as 。。。, is compared as it is written.
    for text, own in rows_by(letters_of(text) or text for text in texts[rows]).items():
        if len(own := rows[own]) < _FEWEST_IN_A_BURST:
            continue
        bursts = [day for day in np.unique(days[own]) if _is_burst(days == day, own)]
        if bursts:
            yield own[np.isin(days[own], bursts)]
        elif any(
            len(set(text)) >= size and len(own) >= max(n, share * len(texts))
            for size, n, share in _FLOODS
        ):
            yield own


def _is_burst(is_of_day: Flags, copies: Integers) -> bool:
    """Whether a text is a large part of one day, and far rarer on the film's other days."""
    count, total = int(is_of_day[copies].sum()), int(is_of_day.sum())
    others = len(is_of_day) - total
    usual = (len(copies) - count) / max(others, 1)
    least_share = max(_LEAST_SHARE_OF_A_DAY, _BURST_FACTOR * usual)
    return others >= FEW_REVIEWS and count >= max(_FEWEST_IN_A_BURST, least_share * total)


def _groups(texts: Sequence[str]) -> list[list[int]]:
    """Group near duplicates: MinHash finds candidates, and each is compared with a leader."""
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
    for at in np.flatnonzero(_may_be_duplicate(least, bands)).tolist():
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


def _may_be_duplicate(least: Keys, bands: Keys) -> Flags:
    """Flag the texts that share a MinHash band, and a third of their hashes, with another."""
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
