"""What changed in a film, as figures. The `detect` stage stores them, and outputs word them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

Figures = dict[str, Any]
ALERT_DAYS = 14
"""This many of a film's newest days are judged. An older alert is not sent."""
_SEVERITIES = {"turn": 5, "slide": 4, "complaint": 3, "copies": 2, "surge": 1}


@dataclass(frozen=True)
class Reason:
    """Something that many more reviews say than before."""

    text: str
    """A reviewer's own clause."""
    quotation: str
    terms: list[str]
    """A review is counted if it has one of these."""
    rows: list[int]
    total: int
    reviews_before: int
    total_before: int


@dataclass(frozen=True)
class Alert:
    film: str | None
    platform: str
    kind: Literal["turn", "slide", "surge", "complaint", "copies"]
    day: date
    evidence: Figures
    quotations: list[str]
    reviews: list[int]
    """The rows of the film's reviews that the alert rests on."""
    detail: str = ""
    """A direction or a topic, which distinguishes it from the day's other alerts of its kind."""
    topic: int | None = None
    reasons: list[Reason] = field(default_factory=list)
    points: list[Figures] = field(default_factory=list)
    """For a turn or a slide, the points that most of its reviews make, each with its `rows`."""

    @property
    def severity(self) -> int:
        """Worse news has a higher number."""
        return 0 if self.detail == "better" else _SEVERITIES[self.kind]

    @property
    def key(self) -> str:
        """Identify the alert by what later reviews cannot change, so that it is sent once."""
        return "|".join([self.film or "", str(self.day), self.kind, *filter(None, [self.detail])])


@dataclass(frozen=True)
class PlatformDay:
    """One platform's reviews of one day, against its days before."""

    platform: str
    written: int
    left_out: int
    """Copies, late arrivals and reviews of another listing, which are not compared."""
    state: Literal["too_few", "opening", "steady", "turn", "lasting"]
    shares: Figures | None
    """The `basis`, figures for the `good` and the `bad` share, and the `rows` that they count."""
    slide: Figures | None
    """The same figures as `shares` for the last week, if it differs from the weeks before."""
    topics: dict[str, list[Figures]]
    """Topics that have `risen` or `turned`, or an opening day's points. Each has its `rows`."""


@dataclass(frozen=True)
class Stretch:
    first: date
    last: date
    shares: Figures


@dataclass(frozen=True)
class PointMove:
    topic: int
    shares: list[float]
    rows: list[list[int]]
    """With `shares`, the reviews that make the point before the move and after it."""


@dataclass(frozen=True)
class Trend:
    columns: list[Stretch] = field(default_factory=list)
    """The stretches' reviews, parted more finely for a table."""
    stretches: list[Stretch] = field(default_factory=list)
    directions: list[int] = field(default_factory=list)
    """From each stretch to the next, 1 for a rise and -1 for a fall. It is empty if steady."""
    said_more: list[PointMove] = field(default_factory=list)
    said_less: list[PointMove] = field(default_factory=list)


@dataclass(frozen=True)
class FilmChanges:
    day: date | None = None
    """The day that is reported, or None if no review has a date."""
    written: int = 0
    platforms: list[PlatformDay] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    """Alerts are sorted with the newest first."""
    past_turn: Alert | None = None
    """The largest turn for the worse before the days that are judged."""
    reasons: dict[str, list[Reason]] = field(default_factory=dict)
    """The alerts' reasons, keyed by a hash of their inputs, as a cache for the next run."""
    trends: dict[str, Trend] = field(default_factory=dict)
    """By platform where these differ, or else one under an empty name."""
