"""A film's summary as plain tables. Every output reads these, and computes nothing afresh."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import Literal, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Columns, Flags, Floats, Integers
from yingping.core.platforms import INVENTED
from yingping.core.sides import NO_SIDE

Kind = Literal["aspect", "theme", "person", "reason", "point"]
Sampling = Literal["plain", "stated", "estimated", "quota", "mixed"]
Basis = Literal["stars", "words"]
Texts = NDArray[np.object_]
Times = NDArray[np.datetime64]
FEW_REVIEWS = 30
_LEAST_TYPICAL_PART = 0.15


class Shares(TypedDict):
    """Each share is an estimate and the two ends of its 95% interval."""

    good: list[float]
    middling: list[float]
    bad: list[float]
    reviews: int


class Platform(TypedDict):
    platform: str
    reviews: int
    sampling: Sampling
    is_unbalanced: bool
    """Whether no weights can represent the audience: in a quota, or if a band has no review."""
    basis: Basis
    by_stars: Shares | None
    by_words: Shares | None
    mean_stars: float | None


def leading_shares(own: Platform) -> Shares | None:
    return own["by_stars"] if own["basis"] == "stars" else own["by_words"]


def is_weighted(own: Platform) -> bool:
    return own["sampling"] in ("stated", "estimated")


class Tally(TypedDict):
    """The counts of the reviews that mention a topic."""

    reviews: int
    praise: int
    blame: int
    with_stars: int
    praised: list[float] | None
    """Praise as a weighted share of praise and blame, and the two ends of its 95% interval."""
    stars_gap: float | None


class Band(TypedDict):
    """What the good, the middling or the bad reviews say."""

    grade: str
    reviews: int
    topics: list[int]
    mentions: list[int]
    """For each of `topics`, the number of this band's reviews that mention it."""


class Repeat(TypedDict):
    text: str
    """The commonest wording."""
    copies: int
    first: datetime | None
    last: datetime | None


class Quotation(TypedDict):
    review: int
    side: str
    text: str
    term_start: int
    term_end: int
    """`term_start` and `term_end` locate the topic's term in `text`."""


@dataclass(frozen=True)
class Film:
    film: str | None
    """None for the reviews that name no film."""
    title: str | None
    digest: str
    """A hash of the summary's inputs. While it is unchanged, the summary is up to date."""
    reviews: int
    counted: int
    """The reviews that are left when each pasted text counts once."""
    rated: int
    trained_on: int
    sampling: Sampling
    is_unbalanced: bool
    basis: Basis
    """Which shares are shown. Words serve only where hardly any review has a rating."""
    by_stars: Shares | None
    by_words: Shares | None
    mean_stars: float | None
    platforms: list[Platform]
    bands: list[Band]
    praised: list[str]
    blamed: list[str]
    divided: list[str]
    """`praised`, `blamed` and `divided` name the aspects that are clear enough for a headline."""
    repeats: list[Repeat]
    first_day: date | None
    last_day: date | None
    release: date | None
    """The release date is guessed from the number of reviews on each day."""

    @property
    def overall(self) -> Platform:
        """The film's own figures, in the form of a platform's. Its `platform` is ""."""
        own = vars(self) | {"platform": "", "reviews": self.counted}
        return cast(Platform, {key: own[key] for key in Platform.__annotations__})

    @property
    def parts(self) -> list[Platform]:
        """The film's own figures, or each platform's where they differ."""
        return self.platforms if self.sampling == "mixed" else [self.overall]

    @property
    def is_invented(self) -> bool:
        return any(each["platform"] == INVENTED for each in self.platforms)


@dataclass(frozen=True)
class Topic:
    kind: Kind
    name: str
    terms: list[str]
    """Its terms are sorted with the most used first."""
    english: str | None = None
    """A gloss, for a theme that many films have."""
    person: str | None = None
    """For a reason, the person who is praised or blamed for it."""
    side: str | None = None
    """For a point, `praise` or `blame`."""
    is_own: bool = False
    """Whether the user added it, or reworded it if it is a point."""
    is_shown: bool = True
    """A minor theme is not shown, but may still raise an alert."""
    topic: int = 0
    """Its place among the film's topics, by which mentions refer to it."""
    reviews: int = 0
    praise: int = 0
    blame: int = 0
    praised_share: float | None = None
    """Praise as a weighted share of praise and blame."""
    stars_gap: float | None = None
    """The mean stars of the reviews that mention it, less the film's."""
    platforms: list[Tally] = field(default_factory=list)
    """For an aspect or a point, its counts on each of the film's platforms, in their order."""
    quotations: list[Quotation] = field(default_factory=list)

    @property
    def key(self) -> str:
        """How a page's address or an assistant names it."""
        return f"person:{self.person}/{self.name}" if self.person else f"{self.kind}:{self.name}"

    def quoted(self, side: str) -> list[Quotation]:
        return [each for each in self.quotations if each["side"] == side]

    @property
    def typical_sides(self) -> list[str]:
        """List the sides that at least 15% of its praise and blame take, the larger first."""
        sizes = {"praise": self.praise, "blame": self.blame}
        least = max(_LEAST_TYPICAL_PART * sum(sizes.values()), 1)
        return sorted((side for side in sizes if sizes[side] >= least), key=lambda s: -sizes[s])


@dataclass(frozen=True)
class Period:
    unit: Literal["day", "week", "month", "year"]
    platform: str | None
    """None for all of the film's reviews together."""
    first: date
    last: date
    reviews: int
    copies: int
    """Pasted copies, which `reviews` leaves out."""
    ratings: list[int]
    verdicts: list[int]
    """`ratings` and `verdicts` each count the good, middling and bad reviews."""
    shares: Shares | None


@dataclass(frozen=True)
class Reviews(Columns):
    id: Texts
    text: Texts
    stars: Floats
    """NaN if unrated."""
    time: Times
    votes: Integers
    platform: Texts
    listing: Texts
    """h, m or l for a review that was chosen by its rating."""
    rating: Integers
    """The grade by stars, or by a like or dislike on a platform with no stars."""
    verdict: Integers
    """The grade by words."""
    p_positive: Floats
    p_bad: Floats
    p_middling: Floats
    p_good: Floats
    disagrees: Flags
    """Whether the words clearly say the opposite of the rating."""
    trained_on: Flags
    repeat: Integers
    """The place of its pasted text among the film's `repeats`, or -1."""
    weight: Floats
    """Its weight in shares. Zero for every copy of a pasted text but the earliest."""

    @property
    def day(self) -> Times:
        return self.time.astype("datetime64[D]")

    @property
    def p_grades(self) -> Floats:
        """[review, grade]"""
        return np.column_stack([self.p_bad, self.p_middling, self.p_good])

    @property
    def sureness(self) -> Floats:
        """The chance of the likeliest grade."""
        return np.asarray(self.p_grades.max(axis=1))

    @property
    def is_counted(self) -> Flags:
        return self.weight > 0


@dataclass(frozen=True)
class Mentions(Columns):
    """A row for each topic, review and side. Offsets are into the review's text."""

    topic: Integers
    review: Integers
    """Its place among the film's reviews."""
    side: Integers
    confidence: Floats
    start: Integers
    end: Integers
    """`start` and `end` span the term, or an opinion with its target."""
    passage_start: Integers
    passage_end: Integers
    """`passage_start` and `passage_end` span the clauses that hold the mention."""

    @classmethod
    def none(cls) -> "Mentions":
        no = np.zeros(0, np.int64)
        return cls(no, no, no, no.astype(float), no, no, no, no)

    def on(self, side: int) -> "Mentions":
        return self[self.side == side]

    def of_topic(self, topic: int) -> "Mentions":
        return self[slice(*np.searchsorted(self.topic, [topic, topic + 1]))]

    def renumbered(self, numbers: Integers) -> "Mentions":
        """Topic `t` becomes `numbers[t]`. Mentions of a topic whose number is -1 are dropped."""
        return replace(self, topic=numbers[self.topic])[numbers[self.topic] >= 0]

    def once_each(self) -> "Mentions":
        """Sort, and keep a review's surest praise and blame of a topic, or else one mention."""
        own = self[np.lexsort((-self.confidence, self.side, self.review, self.topic))]
        is_first = own.is_first_of_review
        return own[is_first | (np.diff(own.side, prepend=-1) != 0) & (own.side != NO_SIDE)]

    @property
    def is_first_of_review(self) -> Flags:
        """Flag each review's first mention of a topic, so that the review is counted once."""
        return np.diff((self.topic << 32) + self.review, prepend=-1).astype(bool)


@dataclass(frozen=True)
class Findings:
    """Topics and their mentions, before anything is counted."""

    topics: list[Topic]
    mentions: Mentions

    @classmethod
    def join(cls, parts: list["Findings"]) -> "Findings":
        topics: list[Topic] = []
        mentions = [Mentions.none()]
        for part in parts:
            mentions.append(replace(part.mentions, topic=part.mentions.topic + len(topics)))
            topics += part.topics
        return cls(topics, Mentions.join(mentions))

    def take(self, kept: list[int]) -> "Findings":
        numbers = np.full(len(self.topics), -1)
        numbers[kept] = np.arange(len(kept))
        return Findings([self.topics[at] for at in kept], self.mentions.renumbered(numbers))


@dataclass(frozen=True)
class FilmSummary:
    film: Film
    topics: Sequence[Topic]
    periods: Sequence[Period]
    reviews: Reviews
    mentions: Mentions
    """Sorted by topic, and then by review."""

    def __repr__(self) -> str:
        return f"FilmSummary({self.film.title!r}, {self.film.reviews:,} reviews)"

    def shown(self, kind: Kind) -> list[Topic]:
        return [topic for topic in self.topics if topic.kind == kind and topic.is_shown]

    def points(self, side: str) -> list[Topic]:
        """List one side's points, those with the most reviews first."""
        return sorted((t for t in self.shown("point") if t.side == side), key=lambda t: -t.reviews)

    def reasons(self, person: Topic) -> list[Topic]:
        return [topic for topic in self.shown("reason") if topic.person == person.name]

    def tally(self, topic: Topic, platform: str) -> Tally:
        return topic.platforms[[each["platform"] for each in self.film.platforms].index(platform)]

    @cached_property
    def aspects(self) -> dict[str, Topic]:
        return {topic.name: topic for topic in self.shown("aspect")}
