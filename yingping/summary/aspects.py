"""A film's opinions, gathered into aspects and pairs."""

from collections import Counter

import numpy as np

from yingping.core.arrays import Integers, rows_by
from yingping.core.sides import BLAME, PRAISE
from yingping.opinions.aspects import OTHER, Aspects
from yingping.opinions.records import as_written
from yingping.opinions.stars import is_credible
from yingping.summary.passages import Passages
from yingping.summary.scored import Scored
from yingping.summary.tables import Findings, Mentions, Topic
from yingping.topics.background import word_set

_PAIRS = 14
# With fewer opinions than this, a pair that is written once is still worth showing.
_FEW_OPINIONS = 40


class FilmOpinions:
    """The opinions that their reviews' stars leave credible."""

    def __init__(
        self, reviews: Scored, rows: Integers, passages: Passages, grouping: Aspects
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
        self.mentions = Mentions(0 * review, review, sides, own.confidence, starts, ends, *passage)
        self.targets = own.target_term.tolist()
        keys = list(zip(self.targets, own.aspect.tolist(), strict=True))
        regrouped = {key: grouping.of(*key) for key in set(keys)}
        self.aspect_names = [regrouped[key] for key in keys]

    def aspects(self) -> Findings:
        groups, found = rows_by(self.aspect_names), []
        for name in filter(groups.__contains__, self._grouping.names):
            targets = Counter(filter(None, (self.targets[at] for at in groups[name].tolist())))
            terms = [term for term, _ in targets.most_common(8)]
            found.append(Findings([Topic("aspect", name, terms)], self.mentions[groups[name]]))
        return Findings.join(found)

    def pairs(self) -> Findings:
        """Each is named as most of its reviews wrote it."""
        own, empty = self._found, word_set("vague_words.txt") | {""}
        keys = zip(self.targets, own.opinion_term.tolist(), own.is_praise.tolist(), strict=True)
        groups = [
            rows
            for (target, _, _), rows in rows_by(keys).items()
            if len(rows) >= (1 if len(self.mentions) < _FEW_OPINIONS else 2)
            and target
            and (target not in empty or self.aspect_names[rows[0]] != OTHER)
        ]
        groups.sort(key=lambda rows: -len(set(self.mentions.review[rows].tolist())))
        return Findings.join([self._pair(rows) for rows in groups[:_PAIRS]])

    def _pair(self, rows: Integers) -> Findings:
        spans, texts = self._found.spans[rows].tolist(), self._texts[self.mentions.review[rows]]
        forms = Counter(as_written(text, *own) for text, own in zip(texts, spans, strict=True))
        name = min(forms, key=lambda form: (-forms[form], len(form)))
        return Findings([Topic("pair", name, [self.targets[rows[0]]])], self.mentions[rows])
