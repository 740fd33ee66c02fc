"""A user's corrections of one film's summary."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from yingping.core.sides import BAD, GOOD, GRADES, MIDDLING, NO_SIDE
from yingping.summary.tables import Findings, Kind, Reviews, Topic

Action = Literal[
    "shares", "verdict", "hide", "rename", "merge", "exclude", "theme", "person", "point"
]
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
    | exclude | a point | the id of a review that does not make it, and its clause's start |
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
    """Give the text and the side of each reviewer's point that a correction must find again."""
    targets = (own for each in corrections if each.action != "exclude" for own in each.targets)
    return sorted({(each.name, each.side) for each in targets if each.side and not each.is_own})


def added_words(corrections: Sequence[Correction], kind: str) -> dict[str, list[str]]:
    """Give all the words of each theme, or of each person, that the user added."""
    words: dict[str, list[str]] = {}
    for each in (each for each in corrections if each.action == kind):
        words.setdefault(each.name, []).extend(each.values)
    return words


def with_topics(reviews: Reviews, found: Findings, corrections: Sequence[Correction]) -> Findings:
    """Apply the corrections in the order given. One whose topic is gone changes nothing."""
    edits = _Edits(reviews, found)
    corrections = [each for each in corrections if each.action not in ("shares", "verdict")]
    # The user's topics were found with the rest, but each exists only from its own correction on.
    added = [_added_by(each, found.topics) for each in corrections]
    for step, each in enumerate(corrections):
        present = edits.present(but={*added[step:]} - {*added[:step]})
        if (new := added[step]) is not None:
            edits.add(new, [at for target in each.targets for at in target.find(present)])
        if each.action == "exclude":
            edits.exclude(each, present)
        for at in each.topics_called(each.name, present) if each.action in ON_TOPICS else ():
            edits.change(at, each, present)
    return edits.findings()


def _added_by(correction: Correction, topics: list[Topic]) -> int | None:
    wanted = correction.action, correction.name
    return next((at for at, each in enumerate(topics) if (each.kind, each.name) == wanted), None)


class _Edits:
    """A film's topics and mentions, as the corrections so far have left them."""

    def __init__(self, reviews: Reviews, found: Findings) -> None:
        self._reviews, self._topics, self._mentions = reviews, list(found.topics), found.mentions
        self._numbers = np.arange(len(found.topics))
        """For each topic, the one that it is counted under, or -1 if it is hidden."""

    def present(self, but: Container[int | None]) -> dict[int, Topic]:
        return {
            at: topic
            for at, topic in enumerate(self._topics)
            if at in self._numbers and topic.kind in CORRECTABLE and at not in but
        }

    def add(self, new: int, existing: list[int]) -> None:
        """Words that are added to an `existing` topic join those that it has."""
        if self._numbers[new] < 0:
            self._numbers[new] = new
        for at in existing:
            if at != new:
                self._merge(at, self._numbers[new])

    def change(self, at: int, correction: Correction, present: Mapping[int, Topic]) -> None:
        topic, value = self._topics[at], "".join(correction.values)
        # A theme may have the same name as a point, so only topics of one side are merged.
        others = [other for other in correction.topics_called(value, present) if other != at]
        into = next((other for other in others if self._topics[other].side == topic.side), None)
        if correction.action == "hide":
            self._numbers[self._numbers == at] = -1
        elif correction.action == "merge" and into is not None:
            self._merge(at, into)
        # If a merge's target is gone, the topic takes its name, unless it is a point.
        elif correction.action == "rename" or not (others or topic.kind == "point"):
            self._rename(at, value)

    def exclude(self, correction: Correction, present: Mapping[int, Topic]) -> None:
        (review, start), [point] = correction.values, correction.targets
        mentions, is_meant = self._mentions, self._reviews.id == review
        # A pasted text is counted as its earliest copy, which may come in a later file.
        groups = self._reviews.repeat
        is_meant |= np.isin(groups, groups[is_meant]) & (groups >= 0)
        if found := point.find(present):
            is_of_point = self._numbers[mentions.topic] == found[0]
        elif point.is_own and not point.terms:
            return
        else:
            # The point has other words now, or on this platform, so it is known by the clause.
            is_on_side = np.array([each.side == point.side for each in self._topics], bool)
            is_of_point = is_on_side[mentions.topic] & (mentions.passage_start == int(start))
        self._mentions = mentions[~(is_meant[mentions.review] & is_of_point)]

    def findings(self) -> Findings:
        kept = sorted(set(self._numbers.tolist()) - {-1})
        people = {None, *(self._topics[at].name for at in kept)}
        merged = Findings(self._topics, self._mentions.renumbered(self._numbers))
        return merged.take([at for at in kept if self._topics[at].person in people])

    def _merge(self, source: int, into: int) -> None:
        self._numbers[self._numbers == source] = into
        terms = dict.fromkeys([*self._topics[into].terms, *self._topics[source].terms])
        self._topics[into] = replace(self._topics[into], terms=list(terms))

    def _rename(self, at: int, name: str) -> None:
        old = self._topics[at]
        self._topics[at] = replace(old, name=name, english=None)
        if old.kind == "point" and not old.is_own:
            # The reviewer's words stay as its term, which tells it from a sentence that she added.
            self._topics[at] = replace(old, name=name, terms=[old.name], is_own=True)
        self._topics = [
            replace(t, person=name) if t.person == old.name else t for t in self._topics
        ]
