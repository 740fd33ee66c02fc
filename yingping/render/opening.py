"""What a brief says above the report. Every string is plain text, in the report's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Notice:
    """An alert on one film."""

    film: str | None
    message: str
    quotations: Sequence[str] = ()
    topic: str | None = None
    """A theme, person or aspect. With `day`, it narrows the reviews that the alert links to."""
    day: str | None = None
    """As 2016-12-28."""


@dataclass(frozen=True)
class Opening:
    title: str
    notices: Sequence[str] = ()
    alerts: Sequence[Notice] = ()
    changes: Mapping[str | None, Sequence[str]] = field(default_factory=dict)
    """For a film's key, sentences on what changed."""
    table: Sequence[Sequence[str]] = ()
    """The first row is its header."""
