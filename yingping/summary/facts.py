"""What is known of a film before its reviews are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

WordLists = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class FilmFacts:
    """All that a summary rests on, apart from the film's reviews and the model."""

    key: str | None
    title: str | None = None
    stated: Mapping[str, float] | None = None
    """The true shares of good, middling and bad reviews, keyed by h, m and l."""
    is_stated_by_user: bool = False
    """Whether the user gave the `stated` shares, rather than Douban."""
    credits: Sequence[str] = ()
    """The cast and crew named on the film's page."""
    nicknames: WordLists = field(default_factory=dict)
    themes: WordLists = field(default_factory=dict)
    """The themes that the user added, each with its words."""
    points: Mapping[str, str] = field(default_factory=dict)
    """The points that the user added, each a sentence with its side."""
    aspects: WordLists = field(default_factory=dict)
    """The user's changes to the grouping of aspects."""
