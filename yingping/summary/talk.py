"""A film's themes and people, with the side that each mention takes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.core.sides import NO_SIDE
from yingping.summary.passages import Passages
from yingping.summary.scored import Scored
from yingping.summary.tables import Findings, Kind, Mentions, Topic
from yingping.text.lexicon import synonyms
from yingping.topics.candidates import find_candidates
from yingping.topics.people import find_people
from yingping.topics.subjects import Subject
from yingping.topics.text import FilmText, Hits
from yingping.topics.themes import common_hits, find_themes, subject_of, theme_of_common_term

_MOST_REASONS = 3
_REASONS = (
    "acting", "looks", "characters", "directing", "story", "dialogue", "humour", "action",
    "dubbing and accents", "costume and make-up", "songs", "music", "camera work", "casting",
    "being moved", "cuteness", "awkwardness",
)  # fmt: skip


class Talk:
    def __init__(
        self,
        reviews: Scored,
        rows: Integers,
        passages: Passages,
        title: str,
        credits: Sequence[str],
        nicknames: Mapping[str, Sequence[str]],
    ) -> None:
        self._rows, self._passages, self._title = rows, passages, title
        self._text = FilmText(reviews.words(rows), reviews.text[rows].tolist())
        self._fewest = 2 if len(rows) < 60 else max(3, len(rows) // 1000)
        self._common = common_hits(self._text)
        self._candidates = find_candidates(self._text, self._fewest)
        self._people = find_people(self._candidates, credits, nicknames, self._fewest)

    def people(self) -> Findings:
        """The most mentioned first, and after them what each is praised or blamed for."""
        people = self._findings("person", self._people)
        reasons = [
            self._reasons_for(person, people.mentions.of_topic(at))
            for at, person in enumerate(people.topics)
        ]
        return Findings.join([people, *reasons])

    def themes(self, own_lists: Mapping[str, Sequence[str]]) -> Findings:
        """The user's own, and then the most notable first."""
        owns = [subject_of(self._text, name, [name, *terms]) for name, terms in own_lists.items()]
        owns = [each for each in owns if each.terms]
        taken = [*self._people, *owns]
        found = find_themes(self._candidates, self._common, taken, self._title, self._fewest)
        themes = self._findings("theme", [*owns, *found])
        themes.topics[: len(owns)] = [replace(t, is_own=True) for t in themes.topics[: len(owns)]]
        return themes

    def _reasons_for(self, person: Topic, mentions: Mentions) -> Findings:
        """The person's praise and blame, grouped by what else their clauses name."""
        own = replace(mentions, topic=0 * mentions.topic)[mentions.side != NO_SIDE]
        has = self._themes_of_clauses[self._passages.holding(own.review, own.start)]
        counts, reasons = has.sum(axis=0), []
        for at in np.argsort(-counts, kind="stable")[:_MOST_REASONS].tolist():
            if counts[at] >= min(self._fewest - 1, 2):
                known = synonyms()[_reasons()[at]]
                reason = Topic("reason", known.names[0], [], known.english, person.name)
                reasons.append(Findings([reason], own[has[:, at]]))
        return Findings.join(reasons)

    @cached_property
    def _themes_of_clauses(self) -> Flags:
        """[clause, reason]"""
        hits = self._common
        rows = self._rows[self._text.review_at(hits.start)]
        clauses = self._passages.holding(rows, self._text.as_typed(hits)[0])
        places, reasons = np.nonzero(theme_of_common_term()[hits.term, None] == _reasons())
        has = np.zeros((len(self._passages.review), len(_reasons())), bool)
        has[clauses[places], reasons] = True
        return has

    def _findings(self, kind: Kind, subjects: Sequence[Subject]) -> Findings:
        hits = Hits.join([each.hits for each in subjects])
        numbers = np.repeat(np.arange(len(subjects)), [len(each.hits.start) for each in subjects])
        rows = self._rows[self._text.review_at(hits.start)]
        mentions = self._passages.mentions(numbers, rows, *self._text.as_typed(hits))
        topics = [Topic(kind, each.name, each.terms, each.english) for each in subjects]
        return Findings(topics, mentions.once_each())


@cache
def _reasons() -> Integers:
    return np.flatnonzero([each.english in _REASONS for each in synonyms()])
