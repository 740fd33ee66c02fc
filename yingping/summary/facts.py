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
    """The sizes of its h, m and l listings, as fractions."""
    is_stated_by_user: bool = False
    """Otherwise they are Douban's own figures."""
    credits: Sequence[str] = ()
    """The names on its page."""
    nicknames: WordLists = field(default_factory=dict)
    themes: WordLists = field(default_factory=dict)
    """The themes that the user added, each with its words."""
    points: Mapping[str, str] = field(default_factory=dict)
    """The points that the user added, each a sentence with its side."""
    aspects: WordLists = field(default_factory=dict)
    """The user's changes to the grouping of aspects."""
