"""A film's themes and people, with the side that each mention takes."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np

from yingping.core.arrays import Flags, Integers, bounds_of
from yingping.summary.collection import Collection
from yingping.summary.passages import Passages
from yingping.summary.topics import NEITHER, Kind, Topic
from yingping.topics.background import synonyms
from yingping.topics.candidates import Candidates, find_candidates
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
        self, collection: Collection, film: str | None, rows: Integers, passages: Passages
    ) -> None:
        self._collection, self._film, self._rows, self._passages = collection, film, rows, passages
        self._text = FilmText(
            collection.reviews.words(rows), collection.reviews.text[rows].tolist()
        )
        self._fewest = 2 if len(rows) < 60 else max(3, len(rows) // 1000)

    @cached_property
    def people(self) -> list[Topic]:
        return self._topics("person", self._people)

    def themes(self, most: int | None) -> list[Topic]:
        """The user's own, and then at most this many more."""
        lists = self._collection.own_themes
        owns = [subject_of(self._text, name, [name, *terms]) for name, terms in lists.items()]
        owns = [each for each in owns if each.terms]
        title = self._collection.titles.get(self._film or "", self._film or "")
        taken = [*self._people, *owns]
        found = find_themes(self._candidates, self._common, taken, title, self._fewest)
        return self._topics("theme", [*owns, *islice(found, most)])

    def reasons(self, person: Topic) -> list[Topic]:
        own = person.mentions[person.mentions.side != NEITHER]
        has = self._themes_of_clauses[self._passages.holding(own.review, own.start)]
        counts, reasons = has.sum(axis=0), []
        for at in np.argsort(-counts, kind="stable")[:_MOST_REASONS].tolist():
            if counts[at] >= min(self._fewest - 1, 2):
                known = synonyms()[_reasons()[at]]
                reasons.append(Topic("theme", known.names[0], [], own[has[:, at]], known.english))
        return reasons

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

    @cached_property
    def _common(self) -> Hits:
        return common_hits(self._text)

    @cached_property
    def _candidates(self) -> Candidates:
        return find_candidates(self._text, self._fewest)

    @cached_property
    def _people(self) -> list[Subject]:
        credits = self._collection.credits.get(self._film or "", ())
        return find_people(self._candidates, credits, self._collection.nicknames, self._fewest)

    def _topics(self, kind: Kind, subjects: Sequence[Subject]) -> list[Topic]:
        hits = Hits.join([each.hits for each in subjects])
        rows = self._rows[self._text.review_at(hits.start)]
        mentions = self._passages.mentions(rows, *self._text.as_typed(hits))
        bounds = bounds_of([len(each.hits.start) for each in subjects])
        return [
            Topic(kind, each.name, each.terms, mentions[start:end].once_each(), each.english)
            for each, start, end in zip(subjects, bounds[:-1], bounds[1:], strict=True)
        ]


@cache
def _reasons() -> Integers:
    return np.flatnonzero([each.english in _REASONS for each in synonyms()])
