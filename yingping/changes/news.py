"""What changed in a film, as figures. The `detect` stage stores them, and outputs word them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

Figures = dict[str, Any]
ALERT_DAYS = 14
"""A film's newest days that are judged. An older alert is not sent."""


@dataclass(frozen=True)
class Alert:
    film: str | None
    platform: str
    kind: Literal["turn", "surge", "complaint", "copies"]
    day: date
    evidence: Figures
    quotations: list[str]
    reviews: list[int]
    """The places, among the film's reviews, of those that it rests on."""
    detail: str = ""
    """What tells it from the day's other alerts of its kind: a turn's direction, or a topic."""
    topic: int | None = None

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
    state: Literal["too_few", "steady", "turn", "lasting"]
    shares: Figures | None
    """The `basis`, and figures for the `good` and the `bad` share."""
    risen: list[Figures]
    turned: list[Figures]
    """With `risen`, figures for each `topic` that is more spoken of, or differently judged."""


@dataclass(frozen=True)
class FilmChanges:
    day: date | None = None
    """The day whose changes are told. None if no review has a date."""
    written: int = 0
    platforms: list[PlatformDay] = field(default_factory=list)
    new_repeats: list[int] = field(default_factory=list)
    """The places, among the film's pasted texts, of those that appeared on that day."""
    alerts: list[Alert] = field(default_factory=list)
    """The newest first."""
