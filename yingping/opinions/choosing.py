"""From the network's chances to opinions: which to keep, and the words that each one spans."""

from collections.abc import Iterator
from itertools import filterfalse, pairwise
from typing import Any, NamedTuple

import numpy as np

from yingping.core.arrays import Floats
from yingping.core.sides import ASPECTS, BLAME, NO_SIDE, PRAISE
from yingping.opinions.aspects import OTHER, built_in_aspects
from yingping.opinions.comparisons import is_conceded
from yingping.opinions.grammar import DEGREES, JOINERS, Phrases, Role, is_supposed, opinion_term
from yingping.opinions.links import BLAMING, FIRST, LAST, RUNNER_UP, Links
from yingping.text.clauses import Clauses
from yingping.text.words import Words

# The least chance of an opinion with a target, and of one without. Set on the validation labels.
TARGET_THRESHOLD = 0.6
ASPECT_THRESHOLD = 0.43
_WORDS_AROUND = 4


class _Choice(NamedTuple):
    """Places are rows of words. Without a target, `target_last` is before `target_first`."""

    target_first: int
    target_last: int
    opinion_first: int
    opinion_last: int
    is_praise: int
    chance: float
    aspect: str


def choose(
    words: Words, clauses: Clauses, sides: Floats, aspects: Floats, links: Links
) -> list[list[dict[str, Any]]]:
    """Return each text's opinions, in the order of their places.

    `sides` and `aspects` are chances, with a row for each of `clauses`.
    """
    has_clause = clauses.lengths > 0
    words = words.where(words.per_item(has_clause))
    chooser = _Chooser(words, clauses, sides, aspects, links.where(links.per_item(has_clause)))
    choices = list(chooser.with_targets())
    choices += chooser.without_targets(choices)
    text_of = words.per_item(np.arange(len(words)))
    found: list[list[dict[str, Any]]] = [[] for _ in range(len(words))]
    for choice in sorted(filterfalse(chooser.is_conceded, choices), key=_place):
        found[text_of[choice.opinion_last]].append(chooser.describe(choice))
    return found


def _place(choice: _Choice) -> tuple[int, bool, int, int]:
    """At one place, an opinion with a target comes first."""
    has_none = choice.target_last < choice.target_first
    return choice.target_first, has_none, choice.opinion_first, choice.is_praise


class _Chooser:
    def __init__(
        self, words: Words, clauses: Clauses, sides: Floats, aspects: Floats, links: Links
    ) -> None:
        self.sides, self.aspects, self.links, self.spans = sides, aspects, links, words
        self.words, self.phrases = words.word.tolist(), Phrases.of(words)
        self.clause = clauses.rows_holding(words, words.start)
        self.is_supposed = is_supposed(words, self.phrases)

    def with_targets(self) -> Iterator[_Choice]:
        """The likelier choice decides whether a word is a target's or an opinion's."""
        targets: set[int] = set()
        opinions: set[int] = set()
        # One word cannot both praise and blame a target.
        judged: set[tuple[int, int]] = set()
        for chance, last, is_praise, first, word, runner_up in sorted(self._likely(), reverse=True):
            first = word + 1 if first <= word < last else first
            while first < last and self.phrases.role[first] != Role.CONTENT:
                first += 1
            span = range(first, last + 1)
            is_taken = word in targets or not opinions.isdisjoint(span)
            is_taken |= any((each, self._completed(word, first)) in judged for each in span)
            if is_taken or self.is_supposed[word] or self.phrases.role[word] == Role.PAUSE:
                continue
            judging = [word]
            if not first <= runner_up <= last and self._are_joined(word, runner_up):
                judging.append(runner_up)
            targets.update(span)
            opinions.update(judging)
            for word in (self._completed(each, first) for each in judging):
                opening = max(int(self.phrases.first[word]), last + 1 if last < word else 0)
                judged.update((each, word) for each in span)
                aspect = self._aspect(first, last, word)
                yield _Choice(first, last, opening, word, is_praise, chance, aspect)

    def without_targets(self, chosen: list[_Choice]) -> list[_Choice]:
        """Find clauses that judge an aspect and have no opinion on it yet, such as 看睡着了."""
        covered = {
            (self.clause[word], choice.aspect)
            for choice in chosen
            for word in (choice.target_last, choice.opinion_last)
        }
        sides = self.sides[:, :NO_SIDE]
        sides = sides[:, [BLAME, PRAISE]] / sides.sum(axis=1, keepdims=True).clip(min=1e-9)
        sides *= sides > sides[:, ::-1]
        # [clause, aspect, (blame, praise)]
        chances = self.aspects[..., None] * sides[:, None]
        chances[self.clause[self.is_supposed]] = 0
        spoken = np.flatnonzero(~np.isin(self.phrases.role, [Role.PAUSE, Role.CONTRAST]))
        edges = np.searchsorted(self.clause[spoken], np.arange(len(sides) + 1))
        choices = []
        for clause, number, is_praise in np.argwhere(chances >= ASPECT_THRESHOLD).tolist():
            aspect = ASPECTS[number]
            if (clause, aspect) not in covered and edges[clause] < edges[clause + 1]:
                first, last = spoken[[edges[clause], edges[clause + 1] - 1]].tolist()
                chance = float(chances[clause, number, is_praise])
                choices.append(_Choice(first, first - 1, first, last, is_praise, chance, aspect))
        return choices

    def is_conceded(self, choice: _Choice) -> bool:
        """Say whether blame is for all but its target, as in 除了特效一无是处."""
        first, end, words = choice.target_first, choice.target_last + 1, self.words
        if choice.is_praise or not 0 < first < end <= choice.opinion_first:
            return False
        edges = max(first - _WORDS_AROUND, 0), first, end, end + _WORDS_AROUND
        before, target, after = ("".join(words[a:b]) for a, b in pairwise(edges))
        return is_conceded(before + target + after, len(before), len(before + target))

    def describe(self, choice: _Choice) -> dict[str, Any]:
        words, (first, last, opening, word) = self.spans, choice[:4]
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
            "sentiment": "positive" if choice.is_praise else "negative",
            "degree": degree,
            "target_term": "".join(target),
            "opinion_term": term,
            "target_start": int(words.start[first]),
            "target_end": int(words.end[last] if has_target else words.start[first]),
            "opinion_start": int(words.start[opening]),
            "opinion_end": int(words.end[word]),
            "confidence": round(choice.chance, 2),
        }

    def _likely(self) -> Iterator[tuple[float, int, int, int, int, int]]:
        """Yield each likely link's chance, last word, `is_praise`, first word and opinion words.

        Links whose targets overlap, as 动作 and 动作场面 do, pool their chances.
        """
        rows = self.links.words + self.links.per_item(self.spans.bounds[:-1])[:, None]
        is_word = self.phrases.role[rows[:, LAST]] != Role.PAUSE
        rows, chances = rows[is_word], self.links.chances[is_word]
        group = np.cumsum(rows[:, FIRST] > np.append(-1, rows[:-1, LAST])) - 1
        for is_praise in range(2):
            totals = np.bincount(group, chances[:, is_praise])
            best = np.lexsort((chances[:, is_praise], group))[np.bincount(group).cumsum() - 1]
            kept = totals >= TARGET_THRESHOLD
            columns = rows[best[kept]][:, [LAST, FIRST, BLAMING + is_praise, RUNNER_UP]].tolist()
            for total, (last, first, word, other) in zip(totals[kept], columns, strict=True):
                if word != last:
                    yield min(float(total), 1.0), last, is_praise, first, word, other

    def _completed(self, word: int, target: int) -> int:
        """Return the last word of a verdict that jieba has cut, as in 还|行 and 不好|听."""
        follows = word + 1 not in (target, len(self.words)) and self.phrases.first[word + 1] <= word
        is_half = self.words[word][0] in "不没" or self.phrases.role[word] != Role.CONTENT
        return word + bool(follows and is_half and self.phrases.role[word + 1] == Role.CONTENT)

    def _are_joined(self, one: int, other: int) -> bool:
        """Say whether two opinion words share their target, as in 又老套又拖沓."""
        between = range(min(one, other) + 1, max(one, other))
        return any(self.words[each] in JOINERS for each in between) and all(
            self.words[each] in JOINERS or Role.NEGATOR <= self.phrases.role[each] <= Role.FILLER
            for each in between
        )

    def _aspect(self, first: int, last: int, opinion: int) -> str:
        """A listed word decides. Failing that, 周星驰演得太好了 takes the aspect of its clause."""
        chances = self.aspects[self.clause[opinion]]
        found = ASPECTS[chances.argmax()] if chances.max() >= ASPECT_THRESHOLD else OTHER
        target = "".join(self.words[first : last + 1]).rpartition("的")[2]
        return built_in_aspects().of(target, found)
