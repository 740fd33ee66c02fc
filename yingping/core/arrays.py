"""Many texts' words or pairs as flat columns, so that work on them is array arithmetic."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Strings:
    """A column of strings. Each distinct one is held, and looked up, once."""

    codes: Integers
    distinct: list[str]

    @classmethod
    def of(cls, values: Sequence[str]) -> "Strings":
        index = {value: code for code, value in enumerate(dict.fromkeys(values))}
        return cls(np.fromiter(map(index.__getitem__, values), np.int32, len(values)), list(index))

    @classmethod
    def of_arrow(cls, values: Any) -> "Strings":
        encoded = values.dictionary_encode()
        return cls(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())

    def map(self, function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        return np.fromiter(map(function, self.distinct), dtype, len(self.distinct))[self.codes]

    def tolist(self) -> list[str]:
        return list(map(self.distinct.__getitem__, self.codes.tolist()))

    def __getitem__(self, rows: Integers | Flags | slice) -> "Strings":
        return Strings(self.codes[rows], self.distinct)


@dataclass(frozen=True)
class Columns:
    """A table as one array for each column."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Integers | Flags | slice) -> Self:
        return type(self)(*[column[rows] for column in vars(self).values()])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Ragged:
    """Every other field has a row for each item. Text `i` owns `bounds[i]` to `bounds[i + 1]`."""

    bounds: Integers

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.bounds)

    def per_item(self, per_text: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_text, self.lengths, axis=0)

    def columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def text(self, index: int) -> Self:
        start, end = self.bounds[index : index + 2]
        return self._rows(np.array([0, end - start]), slice(start, end))

    def take(self, texts: Integers | Flags) -> Self:
        lengths = self.lengths[texts]
        return self._rows(bounds_of(lengths), ranges(self.bounds[:-1][texts], lengths))

    def where(self, kept: Flags) -> Self:
        """The same texts with only some of their items."""
        return self._rows(bounds_of(kept)[self.bounds], kept)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """Concatenate the parts' texts. Every column must be an array."""
        parts = list(parts)
        columns = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in parts[0].columns()
        }
        return cls(bounds_of(np.concatenate([part.lengths for part in parts])), **columns)

    def _rows(self, bounds: Integers, rows: Integers | Flags | slice) -> Self:
        columns = {name: column[rows] for name, column in self.columns().items()}
        return replace(self, bounds=bounds, **columns)


def bounds_of(lengths: Sequence[int] | Integers | Flags) -> Integers:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """The numbers of several ranges, one range after another."""
    bounds = bounds_of(lengths)
    return np.asarray(np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths))


def sigmoid(odds: Floats) -> Floats:
    result: Floats = 0.5 + 0.5 * np.tanh(odds / 2)
    return result


def time_major(bounds: Integers) -> tuple[Integers, list[slice]]:
    """An order of items in which a recurrence can step through all sequences at once.

    Slice `t` holds every sequence's item `t`, longest sequence first. So the sequences that go
    on to the next step are the first rows of this one.
    """
    lengths = np.diff(bounds)
    starts = bounds[:-1][np.argsort(-lengths, kind="stable")]
    alive = (len(lengths) - np.cumsum(np.bincount(lengths)))[:-1].tolist()
    order = [starts[:count] + step for step, count in enumerate(alive)]
    edges = bounds_of(alive).tolist()
    return np.concatenate([starts[:0], *order]), list(map(slice, edges, edges[1:]))


def consecutive_batches(sizes: Iterable[int], budget: int) -> Iterator[slice]:
    """Runs of rows whose sizes sum to about `budget`. A larger row goes alone."""
    start = total = end = 0
    for end, size in enumerate(sizes, start=1):
        total += size
        if total >= budget:
            yield slice(start, end)
            start, total = end, 0
    if start < end:
        yield slice(start, end)


def padded_batches(
    order: Integers, lengths: Integers, steps: int, texts: float = inf, padding: float = inf
) -> Iterator[Integers]:
    """Cut `order`, which is shortest first, into batches of about `steps` steps, padding included.

    A batch has at most `texts` rows, and at most `padding` steps of padding.
    """
    start = real = 0
    for end, length in enumerate(lengths[order].tolist()):
        padded, real = (end - start + 1) * length, real + length
        if end > start and (end - start == texts or padded > steps or padded - real > padding):
            yield order[start:end]
            start, real = end, length
    if len(order):
        yield order[start:]


def rows_by(keys: Iterable[Any]) -> dict[Any, Integers]:
    """The places of each key, in the order in which the keys are first met."""
    groups: dict[Any, list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    return {key: np.array(members) for key, members in groups.items()}
