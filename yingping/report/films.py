"""The figures for each film."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yingping.columns import Floats, Integers
from yingping.corpus.labels import NO_LABEL
from yingping.report import topics
from yingping.report.reviews import Collection, rows_by
from yingping.report.shares import ErrorRates, Share, listing_weights, share_of
from yingping.report.trend import FEWEST_IN_A_PERIOD, Periods, choose_periods

SENTIMENTS = ("positive", "uncertain", "negative")
FEW_REVIEWS = 30
_QUOTED = 4
# Words disagree with their stars when the model gives the stars' side less than this.
_DISAGREES_BELOW = 0.2


@dataclass(frozen=True)
class Mood:
    """Of some reviews: the share that is positive, by their words and by their ratings."""

    n: int
    words: Share | None
    ratings: Share | None


class Film:
    def __init__(self, shelf: "Shelf", key: str | None, rows: Integers) -> None:
        self.key, self.rows, self.n = key, rows, len(rows)
        self._shelf, self._collection = shelf, shelf.collection
        self._reviews = reviews = shelf.collection.reviews
        self.title = self._collection.titles.get(key, key) if key else None
        stated = self._collection.listing_shares.get(key or "")
        shelf.weights[rows], self.sampling = listing_weights(
            reviews.listing[rows], reviews.stars[rows], stated
        )
        self.trained_on = int(reviews.trained_on[rows].sum())

    @cached_property
    def mood(self) -> Mood:
        return self.mood_of(self.rows)

    def mood_of(self, rows: Integers) -> Mood:
        called = self._called(rows)
        labelled = rows[self._reviews.label[rows] != NO_LABEL]
        return Mood(
            len(rows),
            called and self._error_rates(rows).correct(called),
            share_of(self._reviews.label[labelled] == 1, self._shelf.weights[labelled]),
        )

    @property
    def called(self) -> Share | None:
        """The share that the model calls positive, before its errors are allowed for."""
        return self._called(self.rows)

    @cached_property
    def rated(self) -> Integers:
        return self.rows[~np.isnan(self._reviews.stars[self.rows])]

    @cached_property
    def mean_stars(self) -> float | None:
        weights = self._shelf.weights[self.rated]
        stars = self._reviews.stars[self.rated]
        return float(weights @ stars / weights.sum()) if weights.sum() else None

    @cached_property
    def verdicts(self) -> dict[str, int]:
        return self._count(self.rows)

    @cached_property
    def verdicts_by_rating(self) -> dict[str, dict[str, int]]:
        """Under 1 to 5, `liked` and `disliked` (a label but no stars), and `unrated`."""
        stars, label = self._reviews.stars[self.rows], self._reviews.label[self.rows]
        # A half star goes with the side that its label is on.
        whole = np.where(stars < 3, np.floor(stars), np.ceil(stars)).clip(1, 5)
        groups = {str(count): whole == count for count in range(5, 0, -1) if len(self.rated)}
        others = {"liked": 1, "disliked": 0, "unrated": NO_LABEL}
        for name, value in others.items():
            if (flags := np.isnan(stars) & (label == value)).any():
                groups[name] = flags
        return {name: self._count(self.rows[flags]) for name, flags in groups.items()}

    @cached_property
    def dates(self) -> tuple[int, str, str] | None:
        """How many reviews have a date, the first, and the last."""
        days = self._reviews.time[self.rows].astype("datetime64[D]")
        days = days[~np.isnat(days)]
        return (len(days), str(days.min()), str(days.max())) if len(days) else None

    @cached_property
    def periods(self) -> Periods | None:
        return choose_periods(self._reviews.time[self.rows])

    @cached_property
    def trend(self) -> list[Mood]:
        """One for each of `periods`."""
        members = self.periods.members if self.periods else []
        moods = [self.mood_of(self.rows[each]) for each in members]
        return [Mood(each.n, _if_enough(each.words), _if_enough(each.ratings)) for each in moods]

    @cached_property
    def aspects(self) -> list[topics.Topic]:
        mentions, names = self._collection.mentions, self._collection.aspects
        return topics.aspect_topics(mentions, self._mentions, names, self._shelf.weights)

    @cached_property
    def others(self) -> list[topics.Topic]:
        return topics.other_topics(self._collection.mentions, self._mentions, self._shelf.weights)

    @cached_property
    def pairs(self) -> tuple[list[topics.PairCount], bool]:
        everywhere = Counter() if self.key is None else self._shelf.pairs
        return topics.particular_pairs(self._collection.mentions, self._mentions, everywhere)

    @property
    def has_votes(self) -> bool:
        return bool((self._reviews.votes[self.rows] > 0).any())

    def most_upvoted(self, sentiment: str) -> Integers:
        """Among equal votes, the surest verdict comes first. Its stars must not contradict it."""
        reviews = self._reviews
        rows = self.rows[reviews.sentiment[self.rows] == sentiment]
        rows = rows[reviews.label[rows] != int(sentiment == "negative")]
        order = np.lexsort((-np.abs(reviews.p_positive[rows] - 0.5), -reviews.votes[rows]))
        result: Integers = rows[order[:_QUOTED]]
        return result

    @cached_property
    def disagreeing(self) -> Integers:
        """All of them, starkest first."""
        rows = self.rows[self._reviews.label[self.rows] != NO_LABEL]
        agreement = np.abs(1 - self._reviews.label[rows] - self._reviews.p_positive[rows])
        order = np.argsort(agreement, kind="stable")
        result: Integers = rows[order[agreement[order] < _DISAGREES_BELOW]]
        return result

    @property
    def _mentions(self) -> Integers:
        return self._shelf.mentions.get(self.key, self.rows[:0])

    def _called(self, rows: Integers) -> Share | None:
        # Exactly even odds mean that the model knew none of the words.
        rows = rows[self._reviews.p_positive[rows] != 0.5]
        return share_of(self._reviews.p_positive[rows] > 0.5, self._shelf.weights[rows])

    def _error_rates(self, rows: Integers) -> ErrorRates:
        """A model errs less on what it trained on, so validation's rates would overcorrect."""
        rates, weights = self._collection.error_rates, self._shelf.weights[rows]
        part = float(weights @ self._reviews.trained_on[rows] / weights.sum())
        return rates.mixed(self._shelf.trained_rates, part) if part and rates.can_correct else rates

    def _count(self, rows: Integers) -> dict[str, int]:
        counts = Counter(self._reviews.sentiment[rows].tolist())
        return {sentiment: counts[sentiment] for sentiment in SENTIMENTS}


def _if_enough(share: Share | None) -> Share | None:
    """A period with many reviews may still have only a handful that are rated."""
    return share if share and share.n >= FEWEST_IN_A_PERIOD / 2 else None


class Shelf:
    """Every film of a collection, the most reviewed first. Reviews of none have the key None."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        films, mentions = collection.reviews.film, collection.mentions
        self.weights: Floats = np.ones(len(films))
        self.mentions = rows_by(films[mentions.review], np.arange(len(mentions.review)))
        # A review that names no film may be of any, so it is no yardstick for one.
        of_a_film = np.flatnonzero([film is not None for film in films[mentions.review]])
        self.pairs = topics.count_pairs(mentions, of_a_film)
        groups = rows_by(films, np.arange(len(films)))
        self.films = sorted((Film(self, *each) for each in groups.items()), key=lambda f: -f.n)

    @cached_property
    def trained_rates(self) -> ErrorRates:
        """On the rated reviews, of any film, that the model trained on."""
        reviews = self.collection.reviews
        rows = reviews.trained_on & (reviews.label != NO_LABEL)
        return self.collection.error_rates.remeasured(
            reviews.label[rows] == 1, reviews.p_positive[rows] > 0.5
        )
