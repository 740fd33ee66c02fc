"""What a report is made from: scored reviews, and their opinions, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yingping.columns import Flags, Floats, Integers
from yingping.report.shares import ErrorRates

Texts = NDArray[np.object_]


@dataclass(frozen=True)
class ScoredReviews:
    """A row for each review."""

    film: Texts
    """None where it is not known, as `listing` is."""
    text: Texts
    stars: Floats
    """NaN if unrated."""
    label: Integers
    """1, 0 or `NO_LABEL`."""
    time: NDArray[np.datetime64]
    votes: Integers
    listing: Texts
    p_positive: Floats
    sentiment: Texts
    trained_on: Flags


@dataclass(frozen=True)
class Mentions:
    """A row for each opinion, in the order of their reviews."""

    review: Integers
    aspect: Texts
    target: Texts
    opinion: Texts
    is_praise: Flags
    confidence: Floats
    spans: Integers
    """[mention, (the target's start and end, the opinion's start and end)]"""


@dataclass(frozen=True)
class Collection:
    reviews: ScoredReviews
    mentions: Mentions
    aspects: list[str]
    model: str
    error_rates: ErrorRates
    titles: Mapping[str, str] = field(default_factory=dict)
    listing_shares: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For a film, the sizes of its h, m and l listings as Douban states them."""


def rows_by(keys: Any, rows: Integers) -> dict[Any, Integers]:
    """`rows` grouped by their `keys`, in the order that each key is first met."""
    groups: dict[Any, list[int]] = {}
    for key, row in zip(keys, rows.tolist(), strict=True):
        groups.setdefault(key, []).append(row)
    return {key: np.array(members) for key, members in groups.items()}
