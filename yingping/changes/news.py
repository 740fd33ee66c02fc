"""What changed in a film, as figures. The `detect` stage stores them, and outputs word them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

Figures = dict[str, Any]
ALERT_DAYS = 14
"""A film's newest days that are judged. An older alert is not sent."""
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
    """The places, among the film's reviews, of those that it rests on."""
    detail: str = ""
    """What tells it from the day's other alerts of its kind: a direction, or a topic."""
    topic: int | None = None
    reasons: list[Reason] = field(default_factory=list)

    @property
    def severity(self) -> int:
        """Worse news has a higher number."""
        return 0 if self.detail == "better" else _SEVERITIES[self.kind]

    @property
    def key(self) -> str:
        """It stays the same as more of the day's reviews arrive, so that the alert is sent once."""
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
    """The same for the last week, if it is unlike the weeks before it."""
    topics: dict[str, list[Figures]]
    """Topics that have `risen` or `turned`, or an opening day's points. Each has its `rows`."""


@dataclass(frozen=True)
class FilmChanges:
    day: date | None = None
    """The day whose changes are told. None if no review has a date."""
    written: int = 0
    platforms: list[PlatformDay] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    """The newest first."""
    past_turn: Alert | None = None
    """The largest turn for the worse before the days that are judged."""
    reasons: dict[str, list[Reason]] = field(default_factory=dict)
    """The alerts' reasons, by a digest of what they rest on, for the next run to use."""
