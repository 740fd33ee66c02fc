"""One opinion, as callers get it. Importing this loads no network."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from yingping.opinions.aspects import Aspects

# With more characters than this between them, a target and its opinion are no one phrase.
_LONGEST_GAP = 10


@dataclass(frozen=True)
class Opinion:
    aspect: str
    target: str
    """As written: `text[target_start:target_end]`. Empty if the aspect is judged without one."""
    opinion: str
    """As written, with its negation and degree: `text[opinion_start:opinion_end]`."""
    sentiment: Literal["positive", "negative"]
    degree: str
    """`plain`, `strong` or `slight`."""
    confidence: float
    target_start: int
    target_end: int
    opinion_start: int
    opinion_end: int
    target_term: str
    """Normalised, for counting."""
    opinion_term: str
    """Normalised, without its degree, and after 不 if it is negated."""
    phrase: str
    """Target and opinion together, as written."""


# For writing a table of opinions.
FIELD_TYPES = {
    field.name: "int64" if field.type is int else "double" if field.type is float else "string"
    for field in fields(Opinion)
}


def as_written(
    text: str, target_start: int, target_end: int, opinion_start: int, opinion_end: int
) -> str:
    """A target and its opinion in the reviewer's own words and order: 演技并不差, 生硬的转场."""
    (start, pause), (resume, end) = sorted(
        [(target_start, target_end), (opinion_start, opinion_end)]
    )
    if resume - pause > _LONGEST_GAP:
        return f"{text[start:pause]}…{text[resume:end]}"
    return text[start:end]


def restore(text: str, stored: Mapping[str, Any], aspects: Aspects) -> Opinion:
    """From what is stored of an opinion: offsets without words, under the built-in grouping."""
    target = stored["target_start"], stored["target_end"]
    opinion = stored["opinion_start"], stored["opinion_end"]
    return Opinion(
        **{**stored, "aspect": aspects.of(stored["target_term"], stored["aspect"])},
        target=text[slice(*target)],
        opinion=text[slice(*opinion)],
        phrase=as_written(text, *target, *opinion),
    )
