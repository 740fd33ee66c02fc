"""A film's opinions, gathered into aspects."""

from collections import Counter

import numpy as np

from yingping.core.arrays import rows_by
from yingping.core.sides import BLAME, PRAISE
from yingping.opinions.aspects import Aspects
from yingping.summary.passages import Passages
from yingping.summary.tables import Findings, Mentions, Topic

_MOST_TERMS = 8


def find_aspects(passages: Passages, grouping: Aspects) -> Findings:
    """Group opinions into aspects, leaving out those that their reviews' stars contradict."""
    found, rows = passages.opinions, passages.rows
    own = found.where(passages.is_credible(found.per_item(rows), found.is_praise, found.confidence))
    review, starts, ends = own.per_item(rows), own.spans.min(axis=1), own.spans.max(axis=1)
    sides, passage = np.where(own.is_praise, PRAISE, BLAME), passages.around(review, starts, ends)
    mentions = Mentions(0 * review, review, sides, own.confidence, starts, ends, *passage)
    keys = list(zip(own.target_term.tolist(), own.aspect.tolist(), strict=True))
    regrouped = {key: grouping.of(*key) for key in set(keys)}
    groups, aspects = rows_by([regrouped[key] for key in keys]), []
    for name in filter(groups.__contains__, grouping.names):
        targets = Counter(filter(None, own.target_term[groups[name]].tolist()))
        terms = [term for term, _ in targets.most_common(_MOST_TERMS)]
        aspects.append(Findings([Topic("aspect", name, terms)], mentions[groups[name]]))
    return Findings.join(aspects)
