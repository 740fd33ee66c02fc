"""From parsed texts to opinions: score the links, and keep the likely ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save

from yingping import folders
from yingping.classifiers.logistic import sigmoid
from yingping.columns import Floats, Integers, consecutive_batches
from yingping.opinions.aspects import Aspects
from yingping.opinions.grammar import DEGREES, JOINERS, Phrases, Role, is_supposed, unfuse
from yingping.opinions.links import Links, find_links
from yingping.opinions.network import LinkNetwork
from yingping.opinions.places import BUNDLED_OPINIONS
from yingping.opinions.polarity import Polarity
from yingping.opinions.vocabulary import Vocabulary
from yingping.parser.parses import Parses
from yingping.reader import Reader

THRESHOLD = 0.5
_JOINED_ODDS = 0.03
_LONGEST_TARGET = 4
_WORDS_PER_BATCH = 8000
_TABLES = "tables.safetensors"


@dataclass(frozen=True)
class Opinion:
    aspect: str
    target: str
    """As written: `text[target_start:target_end]`."""
    opinion: str
    """As written, with its negation and degree: `text[opinion_start:opinion_end]`."""
    sentiment: Literal["positive", "negative"]
    degree: str
    """`plain`, `strong` or `slight`."""
    confidence: float
    target_start: int
    target_end: int
    opinion_start: int
    opinion_end: int
    target_term: str
    """Normalised, for counting."""
    opinion_term: str
    """Normalised, without its degree, and after 不 if it is negated."""


@dataclass(frozen=True)
class Extractor:
    vocabulary: Vocabulary
    polarity: Polarity
    networks: list[LinkNetwork]

    def opinions(
        self, texts: Sequence[str], parses: Parses, aspects: Aspects, threshold: float = THRESHOLD
    ) -> list[list[Opinion]]:
        found: list[list[Opinion]] = [[] for _ in texts]
        for rows in consecutive_batches(parses.lengths, _WORDS_PER_BATCH):
            part = _Reading(self, parses.take(np.arange(rows.start, rows.stop)))
            for text, opinion in part.opinions(texts[rows], aspects, threshold):
                found[rows.start + text].append(opinion)
        return found

    def score(self, links: Links) -> tuple[Floats, Floats]:
        """Each link's odds of being an opinion, and the chance that it is praise."""
        with torch.inference_mode():
            votes = torch.stack([torch.stack(network(links)) for network in self.networks])
        odds = votes[:, 0].clamp(max=20).exp().log1p().mean(dim=0).expm1()
        return odds.numpy(), sigmoid(votes[:, 1].mean(dim=0).numpy())

    def save(self, folder: Path, record: dict[str, Any]) -> None:
        """Into an empty folder."""
        parts = {"vocabulary": self.vocabulary.tables, "polarity": self.polarity.tables}
        for number, network in enumerate(self.networks):
            weights = network.state_dict().items()
            parts[f"network{number}"] = {name: each.half().numpy() for name, each in weights}
        arrays = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
        (folder / _TABLES).write_bytes(save({name: a.copy() for name, a in arrays.items()}))
        folders.describe(folder, "extractor", {"record": record})

    @classmethod
    def load(cls, folder: Path) -> "Extractor":
        folders.read_description(folder, "extractor")
        parts: dict[str, dict[str, Any]] = {}
        for key, array in sorted(load_file(folder / _TABLES).items()):
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = array
        vocabulary, polarity = Vocabulary(parts.pop("vocabulary")), Polarity(parts.pop("polarity"))
        networks = [LinkNetwork().eval() for _ in parts]
        for network, weights in zip(networks, parts.values(), strict=True):
            network.load_state_dict({name: torch.from_numpy(a) for name, a in weights.items()})
        return cls(vocabulary, polarity, networks)


@cache
def bundled_extractor() -> Extractor:
    return Extractor.load(BUNDLED_OPINIONS)


@cache
def bundled_reader() -> Reader:
    return Reader()


class _Choice(NamedTuple):
    first: int
    """The target's first word."""
    last: int
    word: int
    """The opinion's."""
    is_praise: bool
    chance: float


def _settle(choices: Iterable[_Choice]) -> Iterator[_Choice]:
    """The likelier choice decides a word's part. A second verdict needs a word of its own."""
    targets: set[int] = set()
    opinions: set[int] = set()
    for choice in sorted(choices, key=lambda choice: -choice.chance):
        span = range(choice.first, choice.last + 1)
        is_second = not targets.isdisjoint(span)
        is_taken = not opinions.isdisjoint([choice.word - 1, choice.word, choice.word + 1])
        if (
            choice.word not in targets
            and opinions.isdisjoint(span)
            and not (is_second and is_taken)
        ):
            targets.update(span)
            opinions.add(choice.word)
            yield choice


class _Reading:
    """One batch of parses, with its links scored."""

    def __init__(self, extractor: Extractor, parses: Parses) -> None:
        self.parses = parses
        self.words = parses.word.tolist()
        self.phrases = Phrases.of(parses)
        self.links = find_links(parses, self.phrases, extractor.vocabulary, extractor.polarity)
        odds, self.praise = extractor.score(self.links)
        self.odds = np.where(is_supposed(parses, self.phrases)[self.links.opinion], 0, odds)

    def opinions(
        self, texts: Sequence[str], aspects: Aspects, threshold: float
    ) -> Iterator[tuple[int, Opinion]]:
        parses, phrases = self.parses, self.phrases
        text_of = parses.per_item(np.arange(len(parses)))
        choices = list(_settle(self._choose(threshold)))
        for first, last, word, is_praise, confidence in sorted([*choices, *self._joined(choices)]):
            text = texts[text_of[word]]
            opening = max(phrases.first[word], last + 1 if last < word else 0)
            places = [
                parses.start[first],
                parses.end[last],
                parses.start[opening],
                parses.end[word],
            ]
            target_start, target_end, start, end = map(int, places)
            term = "".join(self.words[first : last + 1])
            yield (
                int(text_of[word]),
                Opinion(
                    aspects.of(term),
                    text[target_start:target_end],
                    text[start:end],
                    "positive" if is_praise else "negative",
                    DEGREES[phrases.degree[word]],
                    round(confidence, 2),
                    target_start,
                    target_end,
                    start,
                    end,
                    term,
                    self._opinion_term(word),
                ),
            )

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
        breaks = np.flatnonzero(np.diff(self.links.target[likely]) > 1) + 1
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
        while may_join(first - 1) and first <= heads[first - 1] <= last:
            if first - 1 not in likely:
                break
            first -= 1
        # 演得 in 张译演得好 belongs to the verdict.
        return first, last - (last > first and self.words[last].endswith("得"))

    def _opinion_term(self, word: int) -> str:
        stem, flips, degree = unfuse(self.words[word])
        is_short = degree and len(stem) == 1
        term = ("不" * flips + stem) if is_short else self.words[word]
        # 行 means little without its 还.
        term = "还行" if term == "行" and self.words[word - 1] == "还" else term
        return "不" * bool(self.phrases.is_negated[word]) + term
