"""A user's corrections of one film's summary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from yingping.core.arrays import Integers
from yingping.core.sides import BAD, GOOD, GRADES, MIDDLING, NO_SIDE
from yingping.summary.tables import Findings, Kind, Reviews, Topic

Action = Literal["shares", "verdict", "hide", "rename", "merge", "theme", "person", "point"]
_P_POSITIVE = {BAD: 0.0, MIDDLING: 0.5, GOOD: 1.0}
CORRECTABLE = ("point", "theme", "person")
ON_TOPICS = ("hide", "rename", "merge")


@dataclass(frozen=True)
class Target:
    """A topic as the user saw it. Its terms identify it if new reviews change its name."""

    kind: Kind
    name: str
    terms: tuple[str, ...] = ()
    side: str | None = None
    is_own: bool = False

    @classmethod
    def of(cls, topic: Topic) -> "Target":
        return cls(topic.kind, topic.name, tuple(topic.terms), topic.side, topic.is_own)

    def find(self, topics: Mapping[int, Topic]) -> list[int]:
        """Find the one topic that has this name, or else the commonest of these terms."""
        # A theme may since have been recognised as a person, or the reverse.
        alike = [at for at, each in topics.items() if each.side == self.side]
        alike.sort(key=lambda at: topics[at].kind != self.kind)
        named = [at for at in alike if topics[at].name == self.name]
        # The user's own topic keeps its name, so if that is gone she has taken it back.
        terms = () if self.is_own else self.terms
        by_terms = [at for term in terms for at in alike if term in topics[at].terms]
        return (named or by_terms)[:1]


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
    targets: tuple[Target, ...] = ()
    """The topics that its names referred to when the correction was made."""

    def topics_called(self, name: str, topics: Mapping[int, Topic]) -> list[int]:
        if targets := [each for each in self.targets if each.name == name]:
            return [at for target in targets for at in target.find(topics)]
        return [at for at, each in topics.items() if each.name == name]


def with_verdicts(
    reviews: Reviews, found: Findings, corrections: Sequence[Correction]
) -> tuple[Reviews, Findings]:
    """Apply the user's verdicts. A mention that contradicts one no longer takes a side."""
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


def corrected_points(corrections: Sequence[Correction]) -> list[tuple[str, str]]:
    """Give the text and the side of each reviewer's point that a correction names."""
    targets = (target for each in corrections for target in each.targets)
    return sorted({(each.name, each.side) for each in targets if each.side and not each.is_own})


def added_words(corrections: Sequence[Correction], kind: str) -> dict[str, list[str]]:
    """Give all the words of each theme, or of each person, that the user added."""
    words: dict[str, list[str]] = {}
    for each in (each for each in corrections if each.action == kind):
        words.setdefault(each.name, []).extend(each.values)
    return words


def with_topics(found: Findings, corrections: Sequence[Correction]) -> Findings:
    """Apply the corrections in the order given. One whose topic is gone changes nothing."""
    topics, numbers = list(found.topics), np.arange(len(found.topics))
    corrections = [each for each in corrections if each.action in (*ON_TOPICS, *CORRECTABLE)]
    # The user's topics were found with the rest, but each exists only from its own correction on.
    added = [_added_by(each, topics) for each in corrections]
    for step, each in enumerate(corrections):
        waiting = {*added[step:]} - {*added[:step]}
        present = {
            at: topic
            for at, topic in enumerate(topics)
            if at in numbers and topic.kind in CORRECTABLE and at not in waiting
        }
        if (new := added[step]) is not None:
            if numbers[new] < 0:
                numbers[new] = new
            # Words that are added to an existing topic join those that it has.
            for at in (at for target in each.targets for at in target.find(present) if at != new):
                _merge(topics, numbers, at, numbers[new])
        for at in each.topics_called(each.name, present) if each.action in ON_TOPICS else ():
            topic, name = topics[at], "".join(each.values)
            # A theme may have the same name as a point, so only topics of one side are merged.
            others = [other for other in each.topics_called(name, present) if other != at]
            into = next((other for other in others if topics[other].side == topic.side), None)
            if each.action == "hide":
                numbers[numbers == at] = -1
            elif each.action == "merge" and into is not None:
                _merge(topics, numbers, at, into)
            # If a merge's target is gone, the topic takes its name, unless it is a point.
            elif each.action == "rename" or not (others or topic.kind == "point"):
                is_own = topic.is_own or topic.kind == "point"
                topics[at] = replace(topic, name=name, english=None, is_own=is_own)
                topics = [replace(t, person=name) if t.person == topic.name else t for t in topics]
    kept = sorted(set(numbers.tolist()) - {-1})
    people = {None, *(topics[at].name for at in kept)}
    merged = Findings(topics, found.mentions.renumbered(numbers))
    return merged.take([at for at in kept if topics[at].person in people])


def _added_by(correction: Correction, topics: list[Topic]) -> int | None:
    wanted = correction.action, correction.name
    return next((at for at, each in enumerate(topics) if (each.kind, each.name) == wanted), None)


def _merge(topics: list[Topic], numbers: Integers, source: int, into: int) -> None:
    numbers[numbers == source] = into
    terms = list(dict.fromkeys([*topics[into].terms, *topics[source].terms]))
    topics[into] = replace(topics[into], terms=terms)
