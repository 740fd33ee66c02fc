"""From scored links to opinions: which to keep, and the words that each one spans."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from yingping.columns import Flags, Floats, Integers, bounds_of
from yingping.opinions.aspects import Aspects, built_in_words
from yingping.opinions.grammar import DEGREES, JOINERS, Phrases, Role, is_supposed, unfuse
from yingping.opinions.links import Links
from yingping.opinions.polarity import SIGNALS
from yingping.opinions.records import Opinion, as_written
from yingping.parser.parses import Parses

_PLAIN_ODDS = 4.0
_JOINED_ODDS = 0.03
_LONGEST_TARGET = 4
# Not 真 or 极, which also begin words of their own: 真实, 极致.
_FUSED_DEGREES = ("很", "太", "挺", "蛮", "略", "不太")


class _Choice(NamedTuple):
    first: int
    """The target's first word."""
    last: int
    word: int
    """The opinion's."""
    is_praise: bool
    chance: float


def _settle(choices: Iterable[_Choice], clause: Integers) -> Iterator[_Choice]:
    """The likelier choice decides a word's part. A second verdict needs a word of its own."""
    targets: set[int] = set()
    opinions: set[int] = set()
    for choice in sorted(choices, key=lambda choice: -choice.chance):
        span = range(choice.first, choice.last + 1)
        is_second = not targets.isdisjoint(span)
        beside = opinions.intersection(range(choice.word - 1, choice.word + 2))
        is_taken = any(clause[word] == clause[choice.word] for word in beside)
        if (
            choice.word not in targets
            and opinions.isdisjoint(span)
            and not (is_second and is_taken)
        ):
            targets.update(span)
            opinions.add(choice.word)
            yield choice


class Reading:
    """One batch of parses, with its links scored."""

    def __init__(
        self, parses: Parses, phrases: Phrases, links: Links, odds: Floats, praise: Floats
    ) -> None:
        self.parses, self.phrases, self.links = parses, phrases, links
        self.words = parses.word.tolist()
        self.praise = self._follow_the_stars(praise)
        odds = np.where(self._is_plain_verdict(), np.maximum(odds, _PLAIN_ODDS), odds)
        self.odds = np.where(is_supposed(parses, self.phrases)[self.links.opinion], 0, odds)

    def opinions(
        self, texts: Sequence[str], aspects: Aspects, threshold: float
    ) -> Iterator[tuple[int, Opinion]]:
        parses, phrases = self.parses, self.phrases
        text_of = parses.per_item(np.arange(len(parses)))
        choices = list(_settle(self._choose(threshold), phrases.clause))
        for first, last, word, is_praise, confidence in sorted([*choices, *self._joined(choices)]):
            text = texts[text_of[word]]
            opening = max(phrases.first[word], last + 1 if last < word else 0)
            target_start, start = parses.start[[first, opening]].tolist()
            target_end, end = parses.end[[last, word]].tolist()
            term = "".join(self.words[first : last + 1])
            yield (
                int(text_of[word]),
                Opinion(
                    aspects.of(term),
                    text[target_start:target_end],
                    text[start:end],
                    "positive" if is_praise else "negative",
                    self._degree(word),
                    round(confidence, 2),
                    target_start,
                    target_end,
                    start,
                    end,
                    term,
                    self._opinion_term(word),
                    as_written(text, target_start, target_end, start, end),
                ),
            )

    def _signal(self, name: str) -> Floats:
        return self.links.signals[:, SIGNALS.index(name)]

    def _follow_the_stars(self, praise: Floats) -> Floats:
        """Where the ratings are clear about a word, the networks' sense of context gives way.

        After 不 less is needed, or else 不弱 would be blame, as most reviews that say it are.
        """
        stem, is_negated = self._signal("stem"), self._signal("negated") > 0
        regression, own = self._signal("regression"), stem + self._signal("pair")
        # 特效好 is mostly a concession in blame, so its stars would misread 特效不算好.
        own = np.where(is_negated & (stem * regression > 0), stem + regression, own)
        says_not = self.parses.word.map(lambda word: "不" in word, bool)
        phrase = self.phrases.first[self.links.opinion]
        is_turned = is_negated & (says_not[phrase] | says_not[self.links.opinion])
        is_strong = ~is_negated & (np.abs(own) > 1) & (own * regression > 0.5)
        is_clear = (own * stem > 0) & (is_strong | (is_turned & (np.abs(own) > 0.3)))
        bounded = np.where(own > 0, np.maximum(praise, 0.9), np.minimum(praise, 0.1))
        return np.where(is_clear, bounded, praise)

    def _is_plain_verdict(self) -> Flags:
        """An aspect's word, modifiers, and a polar word that ends the clause: 结局不是很满意.

        Stacked negation is too rare in the labels for the networks to be sure of it.
        """
        phrases, target, opinion = self.phrases, self.links.target, self.links.opinion
        is_content = phrases.role == Role.CONTENT
        before = bounds_of(is_content)
        clause_end = np.searchsorted(phrases.clause, phrases.clause[opinion], "right")
        functions = bounds_of(phrases.role == Role.FUNCTION)
        result: Flags = (
            self.parses.word.map(built_in_words().__contains__, bool)[target]
            & (phrases.clause[target] == phrases.clause[opinion])
            & (target < opinion)
            & (before[phrases.first[opinion]] - before[target] <= 1)
            & (before[clause_end] - before[opinion] == 1)
            & is_content[opinion]
            & (functions[phrases.first[opinion]] == functions[target])
            & ((self._signal("negated") > 0) | (phrases.degree[opinion] > 0))
            & (np.abs(self.praise - 0.5) > 0.35)
        )
        return result

    def _choose(self, threshold: float) -> Iterator[_Choice]:
        links = self.links
        for is_praise in (False, True):
            agreement = self.praise if is_praise else 1 - self.praise
            odds = np.where(agreement > 0.5, self.odds * agreement, 0)
            for group in self._groups(odds):
                total = float(odds[group].sum())
                best = group[odds[group].argmax()]
                chance = total / (1 + total) * float(agreement[best]) ** 0.5
                if chance < threshold:
                    continue
                word = int(links.opinion[best])
                first, last = self._target_span(int(links.target[best]), word, links.target[group])
                yield _Choice(first, last, word, is_praise, chance)

    def _joined(self, choices: list[_Choice]) -> Iterator[_Choice]:
        """Further opinions that share a chosen one's target: 又老套又拖沓, 精美但空洞."""
        links, words, phrases = self.links, self.words, self.phrases
        taken = {word for c in choices for word in (c.word, *range(c.first, c.last + 1))}
        for choice in choices:
            for link in range(*np.searchsorted(links.target, [choice.last, choice.last + 1])):
                word, praise = int(links.opinion[link]), float(self.praise[link])
                if word in taken or self.odds[link] < _JOINED_ODDS or abs(praise - 0.5) < 0.35:
                    continue
                left, right = sorted((word, choice.word))
                between = range(left + 1, right)
                if JOINERS.intersection(words[each] for each in between) and all(
                    words[each] in JOINERS or Role.NEGATOR <= phrases.role[each] <= Role.FILLER
                    for each in between
                ):
                    taken.add(word)
                    yield choice._replace(word=word, is_praise=praise > 0.5)

    def _groups(self, odds: Floats) -> list[Integers]:
        """Links whose targets stand side by side, as in 动作场面, speak of one thing."""
        likely = np.flatnonzero(odds > 0.02)
        targets = self.links.target[likely]
        breaks = np.flatnonzero(
            (np.diff(targets) > 1) | (np.diff(self.phrases.clause[targets]) > 0)
        )
        breaks += 1
        return np.split(likely, breaks) if len(likely) else []

    def _target_span(self, target: int, opinion: int, likely: Integers) -> tuple[int, int]:
        """The target's word with those that make one noun with it, as 故事 does with 节奏."""
        phrases, heads = self.phrases, self.links.neighbours[:, 2]

        def may_join(word: int) -> bool:
            return (
                0 <= word < len(heads)
                and word != opinion
                and phrases.role[word] == Role.CONTENT
                and phrases.clause[word] == phrases.clause[target]
                and last - first + 1 < _LONGEST_TARGET
            )

        first = last = target
        while may_join(last + 1) and last + 1 in likely and heads[last] > last:
            last += 1
        while may_join(first - 1) and first - 1 in likely and first <= heads[first - 1] <= last:
            first -= 1
        # 演得 in 张译演得好 belongs to the verdict.
        return first, last - (last > first and self.words[last].endswith("得"))

    def _degree(self, word: int) -> str:
        is_modified = self.phrases.first[word] < word or self.words[word].startswith(_FUSED_DEGREES)
        return DEGREES[self.phrases.degree[word] if is_modified else 0]

    def _opinion_term(self, word: int) -> str:
        stem, flips, _ = unfuse(term := self.words[word])
        term = "不" * flips + stem if term.startswith(_FUSED_DEGREES) else term
        # 行 means little without its 还.
        term = "还行" if term == "行" and self.words[self.phrases.first[word]] == "还" else term
        return "不" * bool(self.phrases.is_negated[word]) + term
