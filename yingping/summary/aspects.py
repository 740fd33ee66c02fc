"""A film's opinions, gathered into aspects and pairs, and the aspects that stand out."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from yingping.core.arrays import Floats, Integers
from yingping.opinions.aspects import OTHER, Aspects
from yingping.opinions.records import as_written
from yingping.opinions.stars import is_credible
from yingping.summary.passages import Passages
from yingping.summary.reviews import Reviews, rows_by
from yingping.summary.topics import BLAME, PRAISE, Mentions, Topic
from yingping.topics.background import word_set

_PAIRS = 14
# With fewer opinions than this, a pair that is written once is still worth showing.
_FEW_OPINIONS = 40
_FEWEST_FOR_A_HEADLINE, _LEAST_SHARE_FOR_A_HEADLINE = 5, 0.02
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Headlines:
    """Aspects, the most talked of first."""

    praised: list[Topic]
    """Praise leads blame by more than chance would give."""
    blamed: list[Topic]
    divided: list[Topic]
    """Many say each, and neither side leads."""


class FilmOpinions:
    """Without those that their reviews' stars give the lie to."""

    def __init__(
        self, reviews: Reviews, rows: Integers, passages: Passages, grouping: Aspects
    ) -> None:
        found = passages.opinions
        stars = found.per_item(reviews.stars[rows])
        # One star under words that read as praise throughout is irony, however sure they are.
        is_jibe = found.is_praise & (stars < 1.5) & (found.per_item(reviews.p_positive[rows]) > 0.5)
        is_kept = is_credible(found.is_praise, found.confidence, stars) & ~is_jibe
        self._found = own = found.where(is_kept)
        self._texts, self._grouping = reviews.text, grouping
        review, starts, ends = own.per_item(rows), own.spans.min(axis=1), own.spans.max(axis=1)
        sides, passage = (
            np.where(own.is_praise, PRAISE, BLAME),
            passages.around(review, starts, ends),
        )
        self.mentions = Mentions(review, sides, own.confidence, starts, ends, *passage)
        self.targets = own.target_term.tolist()
        keys = list(zip(self.targets, own.aspect.tolist(), strict=True))
        regrouped = {key: grouping.of(*key) for key in set(keys)}
        self.aspect_names = [regrouped[key] for key in keys]

    def aspects(self) -> list[Topic]:
        groups, topics = rows_by(self.aspect_names, np.arange(len(self.mentions))), []
        for name in self._grouping.names:
            if name in groups:
                targets = Counter(filter(None, (self.targets[at] for at in groups[name].tolist())))
                terms = [term for term, _ in targets.most_common(8)]
                topics.append(Topic("aspect", name, terms, self.mentions[groups[name]].once_each()))
        return topics

    def pairs(self) -> list[Topic]:
        """Each is named as most of its reviews wrote it."""
        own, empty = self._found, word_set("vague_words.txt") | {""}
        keys = zip(self.targets, own.opinion_term.tolist(), own.is_praise.tolist(), strict=True)
        groups = [
            rows
            for (target, _, _), rows in rows_by(keys, np.arange(len(self.mentions))).items()
            if len(rows) >= (1 if len(self.mentions) < _FEW_OPINIONS else 2)
            and target
            and (target not in empty or self.aspect_names[rows[0]] != OTHER)
        ]
        groups.sort(key=lambda rows: -len(set(self.mentions.review[rows].tolist())))
        return [self._pair(rows) for rows in groups[:_PAIRS]]

    def _pair(self, rows: Integers) -> Topic:
        spans, texts = self._found.spans[rows].tolist(), self._texts[self.mentions.review[rows]]
        forms = Counter(as_written(text, *own) for text, own in zip(texts, spans, strict=True))
        name = min(forms, key=lambda form: (-forms[form], len(form)))
        return Topic("pair", name, [self.targets[rows[0]]], self.mentions[rows].once_each())


def headlines(aspects: list[Topic], rows: Integers, weights: Floats) -> Headlines:
    """`weights` has one for each of a film's counted `rows`."""
    fewest = max(_FEWEST_FOR_A_HEADLINE, _LEAST_SHARE_FOR_A_HEADLINE * len(rows))
    praised: list[tuple[float, Topic]] = []
    blamed: list[tuple[float, Topic]] = []
    divided: list[tuple[float, Topic]] = []
    for topic in aspects:
        own = weights[np.searchsorted(rows, topic.mentions.review)]
        praise, blame = (float(own[topic.mentions.side == side].sum()) for side in (PRAISE, BLAME))
        if max(praise, blame) < fewest:
            continue
        # A sign test, on the number of equal reviews that these are worth.
        size = round(own.sum() ** 2 / (own @ own))
        leading = round(size * max(praise, blame) / (praise + blame))
        if bdtrc(leading - 1, size, 0.5) < _SIGNIFICANCE:
            (praised if praise > blame else blamed).append((max(praise, blame), topic))
        elif min(praise, blame, topic.praise, topic.blame) >= 2 * _FEWEST_FOR_A_HEADLINE:
            divided.append((praise + blame, topic))
    ranked = (sorted(own, key=lambda each: -each[0]) for own in (praised, blamed, divided))
    return Headlines(*([topic for _, topic in own] for own in ranked))
