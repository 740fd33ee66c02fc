"""Clauses that are typical of what is said of a topic, and that mean what they say."""

import re

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.core.sides import BAD, BLAME, PRAISE, SIDES
from yingping.opinions.comparisons import AWARDED
from yingping.summary.tables import Mentions, Quotation, Reviews
from yingping.text.normalise import fold
from yingping.topics.wordings import standing_alone, swears

_SHORTEST, _IDEAL = 4, 14
_LEAST_CONFIDENCE = 0.7
# Marks of irony, which may also stand just after the clause.
_IRONY_MARKS = re.compile(r"[?？]|狗头|doge|呵呵|微笑[]）)]|🙂|🙃|😅|🐶|反话|反讽|误[）)]|bushi")
_REACH_OF_IRONY = 10
_STARS = re.compile(r"[\d一二两三四五半颗]星|[\d一两]分[给都全]|[加减扣][\d一两半]分")


def quotations(
    reviews: Reviews, mentions: Mentions, side: int, count: int, word: str = ""
) -> list[Quotation]:
    """Choose up to `count` whole clauses that take this side, stand alone and have `word`."""
    lengths = mentions.passage_end - mentions.passage_start
    is_fit = (mentions.side == side) & (mentions.confidence >= _LEAST_CONFIDENCE)
    rows = np.flatnonzero(is_fit & _agrees(reviews, mentions.review, side))
    own, votes = mentions[rows], reviews.votes[mentions.review[rows]].clip(min=0)
    merit = 4 * own.confidence + 0.1 * np.log1p(votes) - 0.4 * abs(np.log(lengths[rows] / _IDEAL))
    found: dict[str, Quotation] = {}
    for at in np.argsort(-merit, kind="stable").tolist():
        review, first, last = int(own.review[at]), own.passage_start[at], own.passage_end[at]
        whole = reviews.text[review]
        text = standing_alone(whole[first:last]) or ""
        if swears(text) or _STARS.search(folded := fold(text)) or fold(word) not in folded:
            continue
        start, end = (int(each[at]) - whole.find(text, first) for each in (own.start, own.end))
        is_doubtful = (
            _IRONY_MARKS.search(whole, first, last + _REACH_OF_IRONY)
            if side == PRAISE
            else AWARDED.search(whole, first, own.start[at])
        )
        if len(text) >= _SHORTEST and start >= 0 and end <= len(text) and not is_doubtful:
            quoted = Quotation(
                review=review, side=SIDES[side], text=text, term_start=start, term_end=end
            )
            found.setdefault(text, quoted)
        if len(found) == count:
            break
    return list(found.values())


def _agrees(reviews: Reviews, rows: Integers, side: int) -> Flags:
    """Flag the reviews whose stars and words agree with this side enough to be quoted for it."""
    stars, chances = reviews.stars[rows], reviews.p_positive[rows]
    if side == PRAISE:
        return np.asarray((reviews.rating[rows] != BAD) & (chances > np.where(stars > 3, 0.6, 0.8)))
    if side == BLAME:
        return ~(stars > 4) & (chances < np.where(stars <= 3, 0.8, 0.5))
    return np.ones(len(rows), bool)
