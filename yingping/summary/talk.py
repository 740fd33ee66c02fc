"""A film's points, themes and people, as rows of the summary's tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from yingping.core.parallel import side_by_side
from yingping.core.sides import BLAME, NO_SIDE, PRAISE, SIDES
from yingping.summary.facts import FilmFacts
from yingping.summary.passages import Passages
from yingping.summary.tables import Findings, Kind, Mentions, Topic
from yingping.topics import ideas
from yingping.topics.candidates import find_candidates
from yingping.topics.particular import title_terms
from yingping.topics.people import find_people
from yingping.topics.points import Point, find_points
from yingping.topics.statements import Statements
from yingping.topics.subjects import Subject
from yingping.topics.text import FilmText, Hits
from yingping.topics.themes import find_themes, subject_of

_MOST_REASONS, _FEWEST_FOR_A_REASON = 3, 2
_SURENESS_IF_SHARED = 0.85


class Talk:
    def __init__(
        self,
        passages: Passages,
        facts: FilmFacts,
        previous: Sequence[Topic] = (),
        corrected: Iterable[tuple[str, str]] = (),
    ) -> None:
        """`previous` has the last summary's points, and `corrected` is (text, side) pairs."""
        reviews, rows = passages.reviews, passages.rows
        self._rows, self._passages = rows, passages
        self._text = text = FilmText(passages.words, reviews.text[rows].tolist())
        fewest = 2 if len(rows) < 10 else max(3, len(rows) // 1000)
        candidates = find_candidates(text, fewest)
        titles = title_terms(candidates, facts.title or "")
        self._people = find_people(candidates, facts.credits, facts.nicknames, fewest)
        added = (subject_of(text, name, [name, *terms]) for name, terms in facts.themes.items())
        self._added = [each for each in added if each.terms]
        self._themes = list(find_themes(candidates, [*self._people, *self._added], titles, fewest))
        terms = ideas.own_terms(titles, [*self._themes, *self._added], self._people)
        self._known = [Point(text, SIDES.index(side), True) for text, side in facts.points.items()]
        self._known += [
            Point(text, SIDES.index(side), is_corrected=True)
            for text, side in corrected
            if text not in facts.points
        ]
        self._known += [Point(t.name, SIDES.index(t.side)) for t in previous if t.side]
        self.statements = Statements(
            text,
            passages.clauses,
            passages.opinions,
            reviews.ratings(rows),
            terms,
            [each.text for each in self._known],
        )

    def findings(self) -> Findings:
        """Find the points of praise and of blame, the themes and the people, in that order."""
        parts = partial(self.points, PRAISE), partial(self.points, BLAME), self.themes, self.people
        return Findings.join(side_by_side(parts, len(self._text.text)))

    def points(self, on_side: int) -> Findings:
        found = []
        for point, statements, confidence in find_points(self.statements, on_side, self._known):
            hits = self.statements.hits[statements]
            rows, term = self._rows[self._text.review_at(hits.start)], self._text.as_typed(hits)
            side, passage = np.full(len(rows), point.side), self._passages.around(rows, *term)
            topic = Topic("point", point.text, [], side=SIDES[point.side], is_own=point.is_own)
            mentions = Mentions(0 * rows, rows, side, confidence, *term, *passage)
            found.append(Findings([topic], mentions))
        return Findings.join(found)

    def themes(self) -> Findings:
        """The user's own themes come first, and then the others, the most notable first."""
        added = self._findings("theme", self._added)
        added = replace(added, topics=[replace(each, is_own=True) for each in added.topics])
        return Findings.join([added, self._findings("theme", self._themes)])

    def people(self) -> Findings:
        """List the people, the most mentioned first, then what each is praised or blamed for."""
        people = self._findings("person", self._people)
        reasons = (
            self._reasons_for(person, people.mentions.of_topic(at))
            for at, person in enumerate(people.topics)
        )
        return Findings.join([people, *reasons])

    def _reasons_for(self, person: Topic, mentions: Mentions) -> Findings:
        """Group a person's praise and blame by the themes that the same clauses name."""
        own = replace(mentions, topic=0 * mentions.topic)[mentions.side != NO_SIDE]
        places: dict[str, list[int]] = {}
        for at, clause in enumerate(self._passages.holding(own.review, own.start).tolist()):
            for idea in sorted(self.statements.ideas_in(clause)):
                if idea.name in ideas.reasons():
                    places.setdefault(idea.name, []).append(at)
        reasons = []
        for name in sorted(places, key=lambda name: -len(places[name]))[:_MOST_REASONS]:
            if len(places[name]) >= _FEWEST_FOR_A_REASON:
                theme = ideas.reasons()[name]
                reason = Topic("reason", theme.names[0], [], theme.english, person.name)
                reasons.append(Findings([reason], own[np.array(places[name])]))
        return Findings.join(reasons)

    def _findings(self, kind: Kind, subjects: Sequence[Subject]) -> Findings:
        if not subjects:
            return Findings.join([])
        hits = Hits.join([each.hits for each in subjects])
        numbers = np.repeat(np.arange(len(subjects)), [len(each.hits.start) for each in subjects])
        rows = self._rows[self._text.review_at(hits.start)]
        mentions = self._passages.mentions(numbers, rows, *self._text.as_typed(hits))
        # A clause may take a side but mention the term only in passing, and so quote poorly.
        of_the_term = self.statements.chances_at(hits.start, mentions.side)
        confidence = np.minimum(mentions.confidence, of_the_term)
        if kind == "person":
            # So does one that names two people, since it may judge the other.
            people = self.statements.people[self._passages.holding(rows, mentions.start)]
            confidence[people > 1] *= _SURENESS_IF_SHARED
        mentions = replace(mentions, confidence=confidence)
        topics = [Topic(kind, each.name, each.terms, each.english) for each in subjects]
        return Findings(topics, mentions.once_each())
