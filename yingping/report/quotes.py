"""Reviews as the report quotes them, and the store of those that open from an aspect or a pair."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from yingping.columns import Integers
from yingping.report.reviews import Collection

LONGEST_QUOTE = 240
_LEAD_IN = 60
_LIST_LENGTHS = (500, 200, 100, 50, 30, 20, 12, 8, 5, 3, 2, 1)

# A stretch of text, and its CSS class if it is highlighted.
Piece = tuple[str, str]


@dataclass(frozen=True)
class Quote:
    pieces: list[Piece]
    stars: float | None = None
    label: int | None = None
    date: str | None = None
    votes: int = 0
    p_positive: float | None = None
    trained_on: bool = False


def excerpt(text: str, start: int = 0, marks: tuple[tuple[int, int, str], ...] = ()) -> list[Piece]:
    """The text from `start`, cut to length, with the marked stretches set apart."""
    end = min(len(text), start + LONGEST_QUOTE)
    pieces = [("…", "")] * (start > 0)
    for first, last, kind in sorted(marks):
        if start <= first and last <= end:
            pieces += [(text[start:first], ""), (text[first:last], kind)]
            start = last
    pieces.append((text[start:end] + "…" * (end < len(text)), ""))
    return [piece for piece in pieces if piece[0]]


class Quotes:
    def __init__(self, collection: Collection) -> None:
        self._reviews, self._mentions = collection.reviews, collection.mentions
        self._lists: list[Integers] = []

    def quote(self, row: int) -> Quote:
        """A review with all its opinions marked."""
        reviews, mentions = self._reviews, self._mentions
        marks: list[tuple[int, int, str]] = []
        for mention in range(*np.searchsorted(mentions.review, [row, row + 1])):
            target_start, target_end, start, end = mentions.spans[mention].tolist()
            side = "praise" if mentions.is_praise[mention] else "blame"
            marks += [(target_start, target_end, "target"), (start, end, side)]
        stars, date, votes, trained_on = self._facts(row)
        pieces = excerpt(reviews.text[row], marks=tuple(marks))
        label, chance = int(reviews.label[row]), float(reviews.p_positive[row])
        return Quote(pieces, stars, label, date, votes, chance, bool(trained_on))

    def keep(self, mentions: Integers) -> int:
        """Set aside the reviews behind these mentions, and return the number that opens them."""
        votes = self._reviews.votes[self._mentions.review[mentions]]
        self._lists.append(mentions[np.lexsort((-self._mentions.confidence[mentions], -votes))])
        return len(self._lists) - 1

    def as_json(self, most_bytes: int) -> Markup:
        """Every kept list, cut to the greatest length at which they all fit."""
        for length in _LIST_LENGTHS:
            shown = np.concatenate([np.zeros(0, int), *(each[:length] for each in self._lists)])
            texts = self._reviews.text[np.unique(self._mentions.review[shown])]
            # Saves building what cannot fit: no character takes less than a byte.
            if sum(min(len(text), LONGEST_QUOTE) for text in texts) > most_bytes:
                continue
            if len((content := self._dump(length)).encode()) <= most_bytes:
                return content
        return self._dump(0)

    def _dump(self, length: int) -> Markup:
        places: dict[tuple[int, int], int] = {}
        lists = []
        for kept in self._lists:
            entries = []
            for mention in kept[:length].tolist():
                row, spans = int(self._mentions.review[mention]), self._mentions.spans[mention]
                start = 0 if spans.max() <= LONGEST_QUOTE else max(int(spans.min()) - _LEAD_IN, 0)
                place = places.setdefault((row, start), len(places))
                entries.append([place, *(spans - start + (start > 0)).tolist()])
            lists.append(entries)
        quotes = [
            [
                "".join(text for text, _ in excerpt(self._reviews.text[row], start)),
                *self._facts(row),
            ]
            for row, start in places
        ]
        content = {"quotes": quotes, "lists": lists}
        return htmlsafe_json_dumps(content, ensure_ascii=False, separators=(",", ":"))

    def _facts(self, row: int) -> tuple[Any, ...]:
        reviews = self._reviews
        stars, time = float(reviews.stars[row]), reviews.time[row]
        return (
            None if np.isnan(stars) else round(stars, 1),
            None if np.isnat(time) else str(time.astype("datetime64[D]")),
            int(reviews.votes[row]),
            int(reviews.trained_on[row]),
        )
