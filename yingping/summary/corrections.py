"""A user's corrections of one film's summary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from yingping.core.sides import BAD, GOOD, GRADES, MIDDLING, NO_SIDE
from yingping.summary.tables import Findings, Reviews

Action = Literal["shares", "verdict", "hide", "rename", "merge", "theme", "person", "point"]
_P_POSITIVE = {BAD: 0.0, MIDDLING: 0.5, GOOD: 1.0}
CORRECTABLE = ("point", "theme", "person")
ON_TOPICS = ("hide", "rename", "merge")
_NAMING_TERMS = 3
_SHORTEST_POINT = 6


@dataclass(frozen=True)
class Correction:
    """
    | action | name | values |
    | shares | | the good, middling and bad shares, as fractions |
    | verdict | a review's id | its grade |
    | hide | a topic | |
    | rename, merge | a topic | its new name, or the topic that takes it in |
    | theme, person | a new topic | more words for it |
    | point | a sentence | its side |
    """

    action: Action
    name: str = ""
    values: tuple[str, ...] = ()


def with_verdicts(
    reviews: Reviews, found: Findings, corrections: Sequence[Correction]
) -> tuple[Reviews, Findings]:
    """A review that was misread no longer counts for the side that it was wrongly taken for."""
    given = {
        each.name: GRADES.index(each.values[0]) for each in corrections if each.action == "verdict"
    }
    if not given:
        return reviews, found
    grades = np.array([given.get(review, NO_SIDE) for review in reviews.id])
    is_given, mentions = grades != NO_SIDE, found.mentions
    reviews = replace(
        reviews,
        verdict=np.where(is_given, grades, reviews.verdict),
        p_positive=np.where(
            is_given, [_P_POSITIVE.get(each, 0) for each in grades], reviews.p_positive
        ),
        p_middling=np.where(is_given, grades == MIDDLING, reviews.p_middling),
        p_good=np.where(is_given, grades == GOOD, reviews.p_good),
        p_bad=np.where(is_given, grades == BAD, reviews.p_bad),
        disagrees=np.where(is_given, abs(grades - reviews.rating) == GOOD - BAD, reviews.disagrees)
        & (reviews.rating != NO_SIDE),
    )
    opposite = np.select([grades == GOOD, grades == BAD], [BAD, GOOD], -1)
    is_wrong = mentions.side == opposite[mentions.review]
    # Such a review still names its themes and people, but it makes no claim.
    is_name = np.array([each.kind in ("theme", "person") for each in found.topics], bool)
    mentions = replace(mentions, side=np.where(is_wrong, NO_SIDE, mentions.side))
    return reviews, replace(found, mentions=mentions[~is_wrong | is_name[mentions.topic]])


def with_topics(reviews: Reviews, found: Findings, corrections: Sequence[Correction]) -> Findings:
    """Hides, renames and merges, in the order given. One whose topic is gone changes nothing."""
    topics, numbers = list(found.topics), np.arange(len(found.topics))

    def called(name: str) -> list[int]:
        """As reviews arrive, a theme or a point may come to be named by other words of its own."""
        own = sorted(at for at in set(numbers.tolist()) - {-1} if topics[at].kind in CORRECTABLE)
        if named := [at for at in own if topics[at].name == name]:
            return named
        things = [at for at in own if topics[at].kind != "point"]
        if by_term := [at for at in things if name in topics[at].terms[:_NAMING_TERMS]]:
            return by_term
        made = found.mentions[
            np.isin(found.mentions.topic, [at for at in own if topics[at].kind == "point"])
        ]
        clauses = zip(
            made.topic, reviews.text[made.review], made.passage_start, made.passage_end, strict=True
        )
        return [at for at, text, start, end in clauses if name in text[start:end]][
            : len(name) >= _SHORTEST_POINT
        ]

    for each in corrections:
        for at in called(each.name) if each.action in ON_TOPICS else ():
            topic, name = topics[at], "".join(each.values)
            # A theme may have a point's very words, but its mentions make no claim.
            others = [other for other in called(name) if other != at]
            into = next((other for other in others if topics[other].side == topic.side), None)
            if each.action == "hide":
                numbers[numbers == at] = -1
            elif each.action == "merge" and into is not None:
                numbers[numbers == at] = into
                terms = list(dict.fromkeys([*topics[into].terms, *topic.terms]))
                topics[into] = replace(topics[into], terms=terms)
            # A person takes the name of one who is gone, but a point would then claim falsely.
            elif each.action == "rename" or not (others or topic.kind == "point"):
                is_own = topic.is_own or topic.kind == "point"
                topics[at] = replace(topic, name=name, english=None, is_own=is_own)
                topics = [replace(t, person=name) if t.person == topic.name else t for t in topics]
    kept = sorted(set(numbers.tolist()) - {-1})
    people = {None, *(topics[at].name for at in kept)}
    merged = Findings(topics, found.mentions.renumbered(numbers))
    return merged.take([at for at in kept if topics[at].person in people])
