"""Why some reviews are unlike those before them: the phrases that they newly share."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from yingping.changes.news import Reason
from yingping.changes.rising import rising_phrases
from yingping.core.arrays import Integers
from yingping.core.sides import UNKNOWN
from yingping.opinions.grammar import Role, role_of
from yingping.summary.tables import Reviews, Texts
from yingping.text.clauses import clause_spans
from yingping.text.normalise import letters_of
from yingping.topics.background import FOLDER
from yingping.topics.wordings import swears

# A phrase's words, and the rows of the reviews that use it.
Uses = dict[tuple[str, ...], set[int]]

_MOST_REASONS, _MOST_TERMS = 4, 3
# Phrases are sought in a sample of each period's reviews, and then counted in all of them.
_MOST_READ, _MOST_COMPARED = 2000, 200
_RARE_SHARE = 0.01
_SHORTEST, _IDEAL, _LONGEST, _QUOTABLE = 7, 14, 30, 80
_PARTICLES = set("的了是也都很就啊这那还但吧吗呢呀嘛啦着个在我你他给和部")
_STARS = r"[打给]?[\d一二两三四五半个颗]+[星分]"
_EMPHASIS = "非常|特别|实在|简直|完全|一坨|[太真好最超不没烂差渣屎棒赞]"


class ReasonFinder:
    """Finds the reasons for one film's alerts. That is slow, so an earlier run's are reused."""

    def __init__(self, reviews: Reviews, cached: Mapping[str, list[Reason]]) -> None:
        self._reviews, self._cached, self._letters = reviews, cached, cache(letters_of)
        self._rising: dict[bytes, Uses] = {}
        self.found: dict[str, list[Reason]] = {}
        """The reasons found in this run, keyed by a hash of their inputs."""

    def __call__(self, now: Integers, before: Integers, alerted: Integers) -> list[Reason]:
        """Find what the `alerted` rows say that most sets the rows `now` apart from `before`."""
        rows, alerted = np.concatenate([now, before]), np.intersect1d(now, alerted)
        own = self._reviews[rows]
        numbers = np.concatenate([[len(now)], rows, alerted, own.rating, own.verdict, own.votes])
        key = hashlib.sha256(numbers.tobytes() + "\0".join(own.text).encode()).hexdigest()
        known = self._cached.get(key)
        self.found[key] = list(self._find(now, before, alerted)) if known is None else known
        return self.found[key]

    def _find(self, now: Integers, before: Integers, alerted: Integers) -> Iterator[Reason]:
        samples = [rows[:: len(rows) // _MOST_READ + 1] for rows in (now, before)]
        if (key := b"|".join(rows.tobytes() for rows in samples)) not in self._rising:
            self._rising[key] = _new_phrases(self._reviews, *samples) if len(before) else {}
        texts, told = self._reviews.text, set()
        for terms in _grouped(self._rising[key], set(alerted.tolist()), texts[samples[1]]):
            search = re.compile("|".join(map(re.escape, terms))).search
            has, had = (
                [row for row in rows.tolist() if search(self._letters(texts[row]))]
                for rows in (now, before)
            )
            found = _typical(self._reviews[alerted[np.isin(alerted, has)]], terms[0])
            # Two words of one clause are one reason.
            if found and found[0] not in told:
                told.add(found[0])
                yield Reason(*found, terms, has, len(now), len(had), len(before))


def _new_phrases(reviews: Reviews, now: Integers, before: Integers) -> Uses:
    """Map each newly common phrase to the rows that use it, the most striking phrase first."""
    both = reviews[np.append(now, before)]
    grades = np.where(both.rating == UNKNOWN, both.verdict, both.rating)
    rising = rising_phrases(both.text, grades, len(now))
    return {
        tuple(rising.words[at]): set(now[rising.reviews[at]].tolist())
        for at in rising.news().tolist()
    }


def _grouped(phrases: Uses, alerted: set[int], before: Texts) -> list[list[str]]:
    """Group phrases into one reason if they occur in the same reviews or share a rare character."""
    usual = Counter("".join(before))
    groups: list[tuple[list[str], set[int]]] = []
    for words, own in phrases.items():
        if 2 * len(own & alerted) <= len(own) or not says_something(words):
            continue
        phrase = "".join(words)
        rare = {c for c in phrase if usual[c] < _RARE_SHARE * len(before) and not c.isascii()}
        for terms, rows in groups:
            if 2 * len(own & rows) >= min(len(own), len(rows)) or rare & set("".join(terms)):
                # 逃税 adds to the count of 偷税, but a common word would only blur it.
                if rare and len(terms) < _MOST_TERMS and len(own - rows) >= 2:
                    terms.append(phrase)
                    rows |= own
                break
        else:
            groups.append(([phrase], own))
    return [terms for terms, _ in groups[:_MOST_REASONS]]


def says_something(words: Sequence[str]) -> bool:
    """Reject fragments (的处女作, 导演有点), function words (这种), bare verdicts and stars."""
    phrase, ends = "".join(words), {words[0], words[-1]}
    telling = set(_verdicts().sub("", phrase)) - _PARTICLES
    is_piece = ends & _PARTICLES or {*map(role_of, ends)} & {Role.STRONG, Role.SLIGHT}
    return bool(telling) and not is_piece and role_of(phrase) == Role.CONTENT


@cache
def _verdicts() -> re.Pattern[str]:
    listed = (FOLDER / "vague_words.txt").read_text("utf-8").partition("# Verdicts")[2]
    words = sorted(listed.partition("#")[0].split(), key=len, reverse=True)
    return re.compile("|".join([*words, _STARS, _EMPHASIS]))


def _typical(reviews: Reviews, term: str) -> tuple[str, str] | None:
    """Choose the most typical passage that has the term, and another review to quote."""
    texts = reviews.text[np.argsort(-reviews.votes, kind="stable")][:_MOST_COMPARED]
    pairs = {
        (text, passage): list(pairwise(letters_of(passage)))
        for text in texts
        for passage in _passages(text, term)
    }
    uses = Counter(pair for _, pair in {(key[0], pair) for key in pairs for pair in pairs[key]})

    def merit(key: tuple[str, str]) -> tuple[bool, bool, float]:
        size, shared = len(pairs[key]) + 1, [uses[pair] for pair in dict.fromkeys(pairs[key])]
        return (
            not swears(key[1]),
            _SHORTEST <= size <= _LONGEST,
            np.log(shared).sum() / (size + _IDEAL),
        )

    if not (ranked := sorted(pairs, key=merit, reverse=True)):
        return None
    passage = ranked[0][1]
    short = (text for text, _ in ranked if len(text) <= _QUOTABLE and not swears(text))
    others = (text for text in short if letters_of(passage) not in letters_of(text))
    return passage, next(others, passage)


def _passages(text: str, term: str) -> Iterator[str]:
    """Yield the first clause with the term, alone and with either neighbour in its sentence."""
    spans = clause_spans(text)
    for at in [at for at, (a, b) in enumerate(spans) if term in letters_of(text[a:b])][:1]:
        for own in (spans[at : at + 1], spans[at : at + 2], spans[max(at - 1, 0) : at + 1]):
            passage = text[own[0][0] : own[-1][1]].rstrip(",，、；;：:。.!！~～… \r\n")
            if len(own) == 1 or not re.search("[。！!？?\n]", passage[:-1]):
                yield passage
