"""Scored reviews of any number of films, and what else is known of those films."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers
from yingping.opinions.aspects import Aspects
from yingping.summary.from_words import ErrorProfile
from yingping.summary.reviews import Reviews, rows_by

WordLists = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Collection:
    """Narrowing one keeps its `reviews`, so a row's number means the same review throughout."""

    reviews: Reviews
    errors: ErrorProfile
    aspects: Aspects = field(default_factory=Aspects)
    titles: Mapping[str, str] = field(default_factory=dict)
    listing_shares: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For a film, the sizes of its h, m and l listings as Douban states them."""
    credits: WordLists = field(default_factory=dict)
    """For a film, the names on its page."""
    nicknames: WordLists = field(default_factory=dict)
    own_themes: WordLists = field(default_factory=dict)
    is_included: Flags | None = None
    """None means all."""

    @cached_property
    def films(self) -> dict[str | None, Integers]:
        """Each film's rows, the most reviewed first. Reviews of no film have the key None."""
        rows = np.arange(len(self.reviews))
        rows = rows if self.is_included is None else rows[self.is_included]
        groups = rows_by(self.reviews.film[rows].tolist(), rows)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def where(self, flags: Flags) -> "Collection":
        """`flags` has one for each of `reviews`."""
        flags = flags if self.is_included is None else flags & self.is_included
        return replace(self, is_included=flags)

    def until(self, day: np.datetime64 | str) -> "Collection":
        """Without the reviews that were written after this day. Undated ones stay."""
        end = np.array(day, "datetime64[D]") + np.timedelta64(1, "D")
        return self.where(~(self.reviews.time >= end))

    @cached_property
    def trained_means(self) -> Floats:
        return self.errors.on_trained(self.reviews, np.arange(len(self.reviews)))
