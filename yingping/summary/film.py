"""One film's summary. Each part is computed when it is first asked for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers
from yingping.corpus.labels import NO_LABEL
from yingping.summary.aspects import FilmOpinions, Headlines, headlines
from yingping.summary.collection import Collection
from yingping.summary.passages import Passages
from yingping.summary.quotations import Quotation, quotations
from yingping.summary.repeats import Repeat, find_repeats
from yingping.summary.shares import (
    UNRATED,
    Share,
    Shares,
    grades_of,
    listing_weights,
    share_of,
    shares_of_grades,
)
from yingping.summary.talk import Talk
from yingping.summary.topics import NEITHER, PRAISE, Topic

FEW_REVIEWS = 30
_THEMES = 15
# Words disagree with their stars when the model gives the stars' side less than this.
_DISAGREES_BELOW = 0.2


def film_summaries(collection: Collection, films: Sequence[str | None] = ()) -> list["FilmSummary"]:
    """Of these films, or else of all, the most reviewed first."""
    return [FilmSummary(collection, film) for film in films or collection.films]


class FilmSummary:
    """Rows are those of `collection.reviews`. Counts are never weighted, and shares always are."""

    def __init__(self, collection: Collection, key: str | None) -> None:
        self.collection, self.key = collection, key
        self._reviews = reviews = collection.reviews
        self.title = collection.titles.get(key, key) if key else None
        self.rows: Integers = collection.films.get(key, np.zeros(0, np.int64))
        self.repeats: list[Repeat] = find_repeats(reviews.text, reviews.time, self.rows)
        copies = np.concatenate([self.rows[:0], *(each.rows[1:] for each in self.repeats)])
        self._pasted = [each.rows[0] for each in self.repeats]
        self.is_counted: Flags = ~np.isin(self.rows, copies)
        """For each of `rows`. Of a pasted text, only the earliest copy counts."""
        self.counted: Integers = self.rows[self.is_counted]
        self.weights, self.sampling = listing_weights(
            reviews.listing[self.counted],
            reviews.stars[self.counted],
            collection.listing_shares.get(key or ""),
        )
        self.trained_on = int(reviews.trained_on[self.counted].sum())

    def __repr__(self) -> str:
        return f"FilmSummary({self.title!r}, {len(self.rows):,} reviews)"

    def weights_of(self, rows: Integers) -> Floats:
        """Zero for a row that is not counted."""
        if not len(self.counted):
            return np.zeros(len(rows))
        places = np.searchsorted(self.counted, rows).clip(max=len(self.counted) - 1)
        return np.where(self.counted[places] == rows, self.weights[places], 0)

    def grades_by_stars(self, rows: Integers) -> Integers:
        """Places in `GRADES`, or `UNRATED`. In a film with no stars, likes and dislikes serve."""
        if self._has_stars:
            return grades_of(self._reviews.stars[rows])
        labels = self._reviews.label[rows]
        return np.where(labels == NO_LABEL, UNRATED, 2 - 2 * labels)

    def grades_by_words(self, rows: Integers) -> Integers:
        """The likeliest for each review. `shares_by_words` is no count of these."""
        grades: Integers = self._reviews.p_grades[rows].argmax(axis=1)
        return grades

    def shares_by_stars(self, rows: Integers) -> Shares | None:
        rows, weights = self._counted_among(rows)
        return shares_of_grades(self.grades_by_stars(rows), weights)

    def shares_by_words(self, rows: Integers) -> Shares | None:
        """None also if the model is too poor to tell."""
        # Exactly even odds mean that the model knew none of the words.
        rows, weights = self._counted_among(rows[self._reviews.p_positive[rows] != 0.5])
        errors = self.collection.errors
        # A model errs less on what it trained on, so its usual errors would overcorrect.
        if errors.is_informative and (trained := weights @ self._reviews.trained_on[rows]):
            errors = errors.mixed(self.collection.trained_means, float(trained / weights.sum()))
        # Correcting for errors stretches each review's effect, so a pasted text is added after.
        is_own = ~np.isin(rows, self._pasted)
        is_own |= not is_own.any()
        shares = errors.shares(errors.verdicts(self._reviews, rows[is_own]), weights[is_own])
        if shares is None or is_own.all():
            return shares
        added = weights[~is_own] @ self._reviews.p_grades[rows[~is_own]] / weights.sum()
        return shares.with_added(added.tolist(), len(rows))

    def mean_stars_of(self, rows: Integers) -> float | None:
        rows, weights = self._counted_among(rows[~np.isnan(self._reviews.stars[rows])])
        return float(weights @ self._reviews.stars[rows] / weights.sum()) if len(rows) else None

    @cached_property
    def by_stars(self) -> Shares | None:
        return self.shares_by_stars(self.counted)

    @cached_property
    def by_words(self) -> Shares | None:
        return self.shares_by_words(self.counted)

    @property
    def shares(self) -> Shares | None:
        """For a headline: stars lead where there are any."""
        return self.by_stars or self.by_words

    @cached_property
    def mean_stars(self) -> float | None:
        return self.mean_stars_of(self.counted)

    @cached_property
    def aspects(self) -> list[Topic]:
        """Those with any opinion, in the order of `collection.aspects.names`."""
        return self._opinions.aspects()

    @cached_property
    def headlines(self) -> Headlines:
        return headlines(self.aspects, self.counted, self.weights)

    @cached_property
    def pairs(self) -> list[Topic]:
        return self._opinions.pairs()

    @cached_property
    def themes(self) -> list[Topic]:
        """The user's own, and then the most notable first."""
        return self._talk.themes(_THEMES)

    @cached_property
    def all_themes(self) -> list[Topic]:
        """With those that few reviews have."""
        return self._talk.themes(None)

    @property
    def people(self) -> list[Topic]:
        """The most mentioned first."""
        return self._talk.people

    def reasons(self, person: Topic) -> list[Topic]:
        """What a person is praised or blamed for: the person's mentions, by what stands beside."""
        return self._talk.reasons(person)

    def quotations(self, topic: Topic, side: int, count: int = 2) -> list[Quotation]:
        return quotations(self._reviews, topic.mentions, side, count)

    def praised_share(self, topic: Topic) -> Share | None:
        """Praise as a share of praise and blame."""
        sided = topic.mentions[topic.mentions.side != NEITHER]
        return share_of(sided.side == PRAISE, self.weights_of(sided.review))

    def stars_gap(self, topic: Topic) -> float | None:
        """The mean stars of the reviews that mention it, less the film's."""
        own = self.mean_stars_of(topic.rows)
        return None if own is None or self.mean_stars is None else own - self.mean_stars

    @cached_property
    def dates(self) -> tuple[int, str, str] | None:
        """How many reviews have a date, the first, and the last."""
        days = self._reviews.time[self.rows].astype("datetime64[D]")
        days = days[~np.isnat(days)]
        return (len(days), str(days.min()), str(days.max())) if len(days) else None

    @cached_property
    def disagreeing(self) -> Integers:
        """Reviews whose words disagree with their stars, the starkest first."""
        rows = self.counted[self._reviews.label[self.counted] != NO_LABEL]
        agreement = np.abs(1 - self._reviews.label[rows] - self._reviews.p_positive[rows])
        order = np.argsort(agreement, kind="stable")
        return np.asarray(rows[order[agreement[order] < _DISAGREES_BELOW]])

    def _counted_among(self, rows: Integers) -> tuple[Integers, Floats]:
        weights = self.weights_of(rows)
        return rows[weights > 0], weights[weights > 0]

    @cached_property
    def _has_stars(self) -> bool:
        return not np.isnan(self._reviews.stars[self.counted]).all()

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self._reviews, self.counted)

    @cached_property
    def _opinions(self) -> FilmOpinions:
        return FilmOpinions(self._reviews, self.counted, self._passages, self.collection.aspects)

    @cached_property
    def _talk(self) -> Talk:
        return Talk(self.collection, self.key, self.counted, self._passages)
