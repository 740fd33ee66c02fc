"""Passages that are typical of what is said of a topic, and that mean what they say."""

import re

import numpy as np

from yingping.core.arrays import Flags, Integers
from yingping.core.sides import BAD, BLAME, PRAISE, SIDES
from yingping.summary.passages import AWARDED
from yingping.summary.tables import Mentions, Quotation, Reviews
from yingping.text.clauses import clause_spans

_SHORTEST, _IDEAL, _LONGEST = 10, 18, 70
_SENTENCE_END = re.compile(r"[。！!？?；;\n\r]")
_LEADING = re.compile(r"(?:(?:\d[.:：、）)](?!\d)|[①-⑩/|]|(?i:ps)[:：.]|但是|而且|然而)\s*)+")
_TRAILING = ",，、；;：: \t\n\r"
# Marks of irony and of rhetorical questions.
_MAY_BE_A_JIBE = re.compile(r"[?？]|狗头|doge|呵呵|微笑[]）)]|🙂|🙃|😅|🐶|反话|反讽|误[）)]|bushi")


def quotations(reviews: Reviews, mentions: Mentions, side: int, count: int) -> list[Quotation]:
    own = mentions[(mentions.side == side) & _agrees(reviews, mentions.review, side)]
    lengths = own.passage_end - own.passage_start
    merit = (
        4 * own.confidence
        + 0.1 * np.log1p(reviews.votes[own.review].clip(min=0))
        - 0.4 * np.abs(np.log(lengths.clip(min=1) / _IDEAL))
    )
    found: dict[str, Quotation] = {}
    for at in np.argsort(-merit, kind="stable").tolist():
        if len(found) == count:
            break
        row, term = int(own.review[at]), (int(own.start[at]), int(own.end[at]))
        text = reviews.text[row]
        start, end = _widened(text, int(own.passage_start[at]), int(own.passage_end[at]), term)
        is_doubtful = (
            _MAY_BE_A_JIBE.search(text, start, end + _SHORTEST)
            if side == PRAISE
            else AWARDED.search(text, start, term[0])
        )
        if not is_doubtful:
            quotation = Quotation(
                review=row,
                side=SIDES[side],
                text=text[start:end],
                term_start=term[0] - start,
                term_end=term[1] - start,
            )
            found.setdefault(quotation["text"], quotation)
    return list(found.values())


def _agrees(reviews: Reviews, rows: Integers, side: int) -> Flags:
    """Praise is quoted only from reviews that like the film, by their stars and by their words."""
    stars, chances = reviews.stars[rows], reviews.p_positive[rows]
    if side == PRAISE:
        return np.asarray((reviews.rating[rows] != BAD) & (chances > np.where(stars > 3, 0.6, 0.8)))
    if side == BLAME:
        return ~(stars > 4) & (chances < np.where(stars <= 3, 0.8, 0.5))
    return np.ones(len(rows), bool)


def _widened(text: str, start: int, end: int, term: tuple[int, int]) -> tuple[int, int]:
    """A short passage takes in more of its sentence, and a long one is cut around the term."""
    spans = clause_spans(text) if end - start < _SHORTEST else []
    for first, last in spans:
        if first == end and end - start < _SHORTEST and not _SENTENCE_END.search(text, start, end):
            end = last
    if lead := _LEADING.match(text, start, term[0]):
        start = lead.end()
    if end - start > _LONGEST:
        start = max(start, min(term[0] - _LONGEST // 3, end - _LONGEST))
        end = min(end, max(start + _LONGEST, term[1]))
    return start, max(start + len(text[start:end].rstrip(_TRAILING)), term[1])
