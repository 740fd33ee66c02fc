"""From the network's chances to opinions: which to keep, and the words that each one spans."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.sides import BLAME, NO_SIDE, PRAISE
from yingping.opinions.aspects import OTHER, built_in_aspects
from yingping.opinions.grammar import DEGREES, JOINERS, Role, is_supposed, opinion_term
from yingping.opinions.network import LEARNED_ASPECTS
from yingping.opinions.passages import Passages

# The least chance of an opinion with a target, and of one without. Set on the validation labels.
TARGET_THRESHOLD = 0.66
ASPECT_THRESHOLD = 0.46
_CANDIDATE = 0.05
_JOINED_ODDS = 0.03
_LONGEST_TARGET = 6
_SENTIMENTS = ("negative", "positive")


class Chances(NamedTuple):
    """A side is 0 for blame and 1 for praise."""

    target: Floats
    """[word, side]: that the word ends a target."""
    opinion: Integers
    """[word, side, 2]: the rows of its two likeliest opinion words."""
    opinion_odds: Floats
    joins_next: Flags
    sides: Floats
    """[clause, SIDES]"""
    aspects: Floats
    """[clause, LEARNED_ASPECTS]"""


class _Choice(NamedTuple):
    """Places are rows of words. Without a target, `target_last` is before `target_first`."""

    target_first: int
    target_last: int
    opinion_first: int
    opinion_last: int
    side: int
    chance: float
    aspect: str


def choose(passages: Passages, chances: Chances) -> list[list[dict[str, Any]]]:
    """Each text's opinions, in the order of their places."""
    chooser = _Chooser(passages, chances)
    choices = list(chooser.with_targets())
    choices += chooser.without_targets(choices)
    text_of = passages.words.per_item(np.arange(len(passages.words)))
    found: list[list[dict[str, Any]]] = [[] for _ in range(len(passages.words))]
    for choice in sorted(choices, key=_place):
        found[text_of[choice.opinion_last]].append(chooser.describe(choice))
    return found


def _place(choice: _Choice) -> tuple[int, bool, int, int]:
    """At one place, an opinion with a target comes first."""
    has_none = choice.target_last < choice.target_first
    return choice.target_first, has_none, choice.opinion_first, choice.side


class _Chooser:
    def __init__(self, passages: Passages, chances: Chances) -> None:
        self.passages, self.chances, self.phrases = passages, chances, passages.phrases
        self.words = passages.words.word.tolist()
        self.clause = passages.clause
        self.is_supposed = is_supposed(passages.words, passages.phrases)

    def with_targets(self) -> Iterator[_Choice]:
        """The likelier choice decides whether a word is a target's or an opinion's."""
        targets: set[int] = set()
        opinions: set[int] = set()
        # One word cannot both praise and blame a target.
        judged: set[tuple[int, int]] = set()
        for chance, last, side in sorted(self._likely_targets(), reverse=True):
            word, runner_up = self.chances.opinion[last, side].tolist()
            first = self._target_start(last, word)
            span = range(first, last + 1)
            is_taken = word in targets or not opinions.isdisjoint(span)
            is_taken |= any((each, self._completed(word)) in judged for each in span)
            if is_taken or self.is_supposed[word] or self.phrases.role[word] == Role.PAUSE:
                continue
            judging = [word]
            is_likely = self.chances.opinion_odds[last, side, 1] > _JOINED_ODDS
            if is_likely and not first <= runner_up <= last and self._are_joined(word, runner_up):
                judging.append(runner_up)
            targets.update(span)
            opinions.update(judging)
            for word in map(self._completed, judging):
                opening = max(int(self.phrases.first[word]), last + 1 if last < word else 0)
                judged.update((each, word) for each in span)
                aspect = self._aspect(first, last, word)
                yield _Choice(first, last, opening, word, side, chance, aspect)

    def without_targets(self, chosen: list[_Choice]) -> list[_Choice]:
        """Clauses that judge an aspect on which they have no opinion yet: 看睡着了, 毁原著."""
        covered = {
            (self.clause[word], choice.aspect)
            for choice in chosen
            for word in (choice.target_last, choice.opinion_last)
        }
        sides = self.chances.sides[:, :NO_SIDE]
        sides = sides[:, [BLAME, PRAISE]] / sides.sum(axis=1, keepdims=True).clip(min=1e-9)
        sides *= sides > sides[:, ::-1]
        # [clause, aspect, side]
        chances = self.chances.aspects[..., None] * sides[:, None]
        chances[self.clause[self.is_supposed]] = 0
        spoken = np.flatnonzero(~np.isin(self.phrases.role, [Role.PAUSE, Role.CONTRAST]))
        edges = np.searchsorted(self.clause[spoken], np.arange(len(sides) + 1))
        choices = []
        for clause, number, side in np.argwhere(chances >= ASPECT_THRESHOLD).tolist():
            aspect = LEARNED_ASPECTS[number]
            if (clause, aspect) not in covered and edges[clause] < edges[clause + 1]:
                first, last = spoken[[edges[clause], edges[clause + 1] - 1]].tolist()
                chance = float(chances[clause, number, side])
                choices.append(_Choice(first, first - 1, first, last, side, chance, aspect))
        return choices

    def describe(self, choice: _Choice) -> dict[str, Any]:
        words, (first, last, opening, word) = self.passages.words, choice[:4]
        if has_target := first <= last:
            term, degree = opinion_term(self.words, self.phrases, word)
        else:
            term = "".join(self.words[opening : word + 1])
            roles = self.phrases.role[opening : word + 1].tolist()
            degree = "slight" if Role.SLIGHT in roles else DEGREES[Role.STRONG in roles]
        target = self.words[first : last + 1]
        while "的" in target[:-1]:
            del target[: target.index("的") + 1]
        return {
            "aspect": choice.aspect,
            "sentiment": _SENTIMENTS[choice.side],
            "degree": degree,
            "target_term": "".join(target),
            "opinion_term": term,
            "target_start": int(words.start[first]),
            "target_end": int(words.end[last] if has_target else words.start[first]),
            "opinion_start": int(words.start[opening]),
            "opinion_end": int(words.end[word]),
            "confidence": round(choice.chance, 2),
        }

    def _likely_targets(self) -> Iterator[tuple[float, int, int]]:
        """Chance, last word and side. Words of one noun, as in 动作场面, pool their chances."""
        is_word = self.phrases.role != Role.PAUSE
        for side, chances in enumerate(self.chances.target.T):
            rows = np.flatnonzero((chances > _CANDIDATE) & is_word)
            goes_on = (np.diff(rows) == 1) & (np.diff(self.clause[rows]) == 0)
            opens = np.append(True, ~(goes_on & self.chances.joins_next[rows[:-1]]))[: len(rows)]
            edges = np.append(np.flatnonzero(opens), len(rows))
            totals = np.bincount(np.cumsum(opens) - 1, chances[rows])
            for group in np.flatnonzero(totals >= TARGET_THRESHOLD):
                own = rows[edges[group] : edges[group + 1]]
                yield min(float(totals[group]), 1.0), int(own[chances[own].argmax()]), side

    def _target_start(self, last: int, opinion: int) -> int:
        first = last
        while (
            first > max(0, last + 1 - _LONGEST_TARGET)
            and self.chances.joins_next[first - 1]
            and self.clause[first - 1] == self.clause[last]
            and first - 1 != opinion
        ):
            first -= 1
        while first < last and self.phrases.role[first] != Role.CONTENT:
            first += 1
        return first

    def _completed(self, word: int) -> int:
        """jieba cuts 不好听 after 不好."""
        follows = word + 1 < len(self.words) and self.phrases.first[word + 1] <= word
        is_half = self.words[word][0] in "不没" and self.phrases.role[word] == Role.CONTENT
        return word + bool(follows and is_half and self.phrases.role[word + 1] == Role.CONTENT)

    def _are_joined(self, one: int, other: int) -> bool:
        """Whether two opinion words share their target, as in 又老套又拖沓."""
        between = range(min(one, other) + 1, max(one, other))
        return any(self.words[each] in JOINERS for each in between) and all(
            self.words[each] in JOINERS or Role.NEGATOR <= self.phrases.role[each] <= Role.FILLER
            for each in between
        )

    def _aspect(self, first: int, last: int, opinion: int) -> str:
        """A listed word decides. Failing that, 周星驰演得太好了 takes the aspect of its clause."""
        chances = self.chances.aspects[self.clause[opinion]]
        found = LEARNED_ASPECTS[chances.argmax()] if chances.max() >= ASPECT_THRESHOLD else OTHER
        target = "".join(self.words[first : last + 1]).rpartition("的")[2]
        return built_in_aspects().of(target, found)
