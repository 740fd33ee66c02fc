"""jieba's cuts, for many texts at once.

jieba finds the likeliest route through its dictionary's words, then gives each run of single
characters to its model of unknown words. Its own search for that route is a loop in Python. Here
the search steps through all texts together, with the same sums in the same order.
"""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from math import log
from typing import Any

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers, bounds_of, consecutive_batches

_CHARACTERS_PER_SEARCH = 40_000
_POINTS = 1 << 16


def cut(texts: Sequence[str]) -> list[list[str]]:
    """What `jieba.lcut` gives for each normalised text."""
    words: list[list[str]] = []
    for rows in consecutive_batches(map(len, texts), _CHARACTERS_PER_SEARCH):
        # A line break is a word of its own, so it keeps the texts apart.
        joined = "\n".join(texts[rows]) + "\n"
        starts = np.flatnonzero(_word_starts(joined))
        found = [joined[start:end] for start, end in pairwise(starts.tolist())]
        edges = np.searchsorted(starts, bounds_of([len(text) + 1 for text in texts[rows]]))
        words += [found[first : last - 1] for first, last in pairwise(edges.tolist())]
    return words


@cache
def parts_of_speech() -> dict[str, str]:
    """The dictionary's one tag for each word, such as `a` for adjectives and `nr` for names."""
    cells = _dictionary_text().split()
    return dict(zip(cells[::3], map(sys.intern, cells[2::3]), strict=True))


@dataclass(frozen=True)
class _Dictionary:
    """A trie with one level for each length. A key is a row of the level above, and a character."""

    keys: list[Integers]
    log_chances: list[Floats]
    """Minus infinity for what only begins a word."""
    log_total: float
    is_searched: Flags
    """By code point. Any other character is a word of its own."""

    def words_at(self, points: Integers) -> Floats:
        """[character, length - 1]: the log chance of the word that starts there."""
        starts = np.flatnonzero(points)
        rows = np.zeros_like(starts)
        columns = []
        for offset, (keys, log_chances) in enumerate(zip(self.keys, self.log_chances, strict=True)):
            wanted = rows * _POINTS + points[starts + offset]
            rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            is_listed = keys[rows] == wanted
            starts, rows = starts[is_listed], rows[is_listed]
            columns.append(np.full(len(points), -np.inf))
            columns[-1][starts] = log_chances[rows]
            if not len(starts):
                break
        return np.stack(columns, axis=1)


def _word_starts(text: str) -> Flags:
    """The text must end with a character that is not searched."""
    dictionary = _dictionary()
    points = _code_points(text).clip(max=_POINTS - 1)
    is_searched = dictionary.is_searched[points]
    log_chances = dictionary.words_at(points * is_searched)
    lengths = _best_lengths(log_chances, is_searched, dictionary.log_total)

    is_start: Flags = ~is_searched
    going = np.flatnonzero(is_searched & ~np.roll(is_searched, 1))
    while len(going):
        is_start[going] = True
        going = going + lengths[going]
        going = going[is_searched[going]]

    is_single = is_start & is_searched & (lengths == 1)
    first, end = np.flatnonzero(is_single != np.roll(is_single, 1)).reshape(-1, 2).T
    size, longest = end - first, log_chances.shape[1]
    is_word = (size <= longest) & (log_chances[first, size.clip(max=longest) - 1] > -np.inf)
    is_unknown = (size > 1) & ~is_word
    runs = zip(first[is_unknown].tolist(), end[is_unknown].tolist(), strict=True)
    is_start[[start + at for start, stop in runs for at in _inside_words(text[start:stop])]] = False
    return is_start


def _best_lengths(log_chances: Floats, is_searched: Flags, log_total: float) -> Integers:
    """The length of the first word on the best route from each character. A tie goes to longer."""
    size, longest = log_chances.shape
    places = np.arange(size)
    remaining = np.minimum.accumulate(np.where(is_searched, size, places)[::-1])[::-1] - places
    order = np.argsort(remaining.astype(np.min_scalar_type(remaining.max())), kind="stable")
    # [character, longest - length]
    choices = log_chances[order, ::-1]
    choices[choices.max(axis=1) == -np.inf, -1] = -log_total
    steps = np.arange(longest, 0, -1)
    best, lengths = np.zeros(size + longest), np.ones(size, np.int64)
    for first, end in pairwise(np.cumsum(np.bincount(remaining)).tolist()):
        starts = order[first:end]
        scores = choices[first:end] + best[starts[:, None] + steps]
        chosen = scores.argmax(axis=1)
        best[starts], lengths[starts] = scores[places[: end - first], chosen], steps[chosen]
    return lengths


@lru_cache(maxsize=100_000)
def _inside_words(run: str) -> tuple[int, ...]:
    """The places in a run where jieba's model of unknown words starts no word."""
    is_inside = [at > 0 for word in _jieba().finalseg.cut(run) for at in range(len(word))]
    return tuple(at for at, inside in enumerate(is_inside) if inside)


@cache
def _dictionary() -> _Dictionary:
    """jieba's own loader logs, and trusts a cache in the shared temporary folder."""
    # Each line is a word, its frequency and its tag. Splitting would make a million strings.
    points = np.frombuffer(_dictionary_text().encode("utf-32-le"), "<u4")
    word_ends, count_ends, line_ends = np.flatnonzero(points <= ord(" ")).reshape(-1, 3).T
    counts = _numbers_at(points, word_ends + 1, count_ends)
    log_total = log(counts.sum())
    # NumPy's logarithm can differ from Python's in the last digit, which could break a tie.
    distinct, rows = np.unique(counts, return_inverse=True)
    chances = np.array([log(count) - log_total for count in distinct.tolist()])[rows]
    starts = np.append(0, line_ends[:-1] + 1)
    lengths, parents = word_ends - starts, np.zeros_like(starts)
    keys: list[Integers] = []
    log_chances = []
    for offset in range(lengths.max()):
        level, parents = np.unique(parents * _POINTS + points[starts + offset], return_inverse=True)
        ends = lengths == offset + 1
        keys.append(level)
        log_chances.append(np.full(len(level), -np.inf))
        log_chances[-1][parents[ends]] = chances[ends]
        starts, parents, lengths, chances = (a[~ends] for a in (starts, parents, lengths, chances))
    is_searched = np.zeros(_POINTS, bool)
    searched = _jieba().re_han_default.findall("".join(map(chr, range(_POINTS))))
    is_searched[_code_points("".join(searched))] = True
    return _Dictionary(keys, log_chances, log_total, is_searched)


def _code_points(text: str) -> Integers:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def _numbers_at(points: Integers, starts: Integers, ends: Integers) -> Integers:
    """The numbers that the digits in these spans spell."""
    numbers, rows = np.zeros(len(starts), np.int64), np.arange(len(starts))
    for offset in range((ends - starts).max()):
        rows = rows[starts[rows] + offset < ends[rows]]
        numbers[rows] = 10 * numbers[rows] + points[starts[rows] + offset] - ord("0")
    return numbers


def _dictionary_text() -> str:
    with _jieba().Tokenizer().get_dict_file() as file:
        return str(file.read().decode())


@cache
def _jieba() -> Any:
    """Imported at first use. From Python 3.12, compiling its patterns warns of their escapes."""
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        import jieba
    return jieba
