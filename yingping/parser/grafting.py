"""More gold sentences from a small treebank, by swapping phrases that have the same relation."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from yingping.parser.treebank import ROOT, Arc, Sentence

_LONGEST_PHRASE = 12


class _Phrase(NamedTuple):
    sentence: Sentence
    first: int
    last: int
    attachment: Arc

    @property
    def kind(self) -> tuple[str, bool]:
        """Phrases of one kind can stand in each other's place."""
        return self.attachment.relation, self.attachment.head < self.first


def graft(treebank: Sequence[Sentence], copies: int, seed: int) -> list[Sentence]:
    """Make `copies` new sentences from each one that has a phrase to swap."""
    chance = random.Random(seed)
    donors: dict[tuple[str, bool], list[_Phrase]] = defaultdict(list)
    for sentence in treebank:
        for phrase in _phrases(sentence):
            donors[phrase.kind].append(phrase)
    grafted = []
    for sentence in list(treebank) * copies:
        changed = sentence
        for _ in range(1 + len(sentence.words) // 8):
            if phrases := [phrase for phrase in _phrases(changed) if phrase.kind in donors]:
                old = chance.choice(phrases)
                changed = _swap(old, chance.choice(donors[old.kind]))
        if changed is not sentence:
            grafted.append(changed)
    return grafted


def _phrases(sentence: Sentence) -> Iterator[_Phrase]:
    """Spans that one arc ties to the rest. Markers, such as 的 and punctuation, stay in place."""
    children = defaultdict(list)
    for arc in sentence.arcs:
        children[arc.head].append(arc.dependent)
    for arc in sentence.arcs:
        if arc.relation == ROOT or arc.relation.startswith("m"):
            continue
        inside = [arc.dependent]
        for word in inside:
            inside += [child for child in children[word] if child not in inside]
        first, last = min(inside), max(inside)
        if last - first + 1 == len(inside) <= _LONGEST_PHRASE:
            ties = [
                each
                for each in sentence.arcs
                if (first <= each.dependent <= last) != (first <= each.head <= last)
            ]
            if ties == [arc]:
                yield _Phrase(sentence, first, last, arc)


def _swap(old: _Phrase, new: _Phrase) -> Sentence:
    growth, offset = (new.last - new.first) - (old.last - old.first), old.first - new.first

    def moved(word: int) -> int:
        return word + growth if word > old.last else word

    arcs = [
        Arc(moved(arc.dependent), moved(arc.head), arc.relation)
        for arc in old.sentence.arcs
        if not old.first <= arc.dependent <= old.last
    ]
    for arc in new.sentence.arcs:
        if new.first <= arc.dependent <= new.last:
            head = moved(old.attachment.head) if arc == new.attachment else arc.head + offset
            arcs.append(Arc(arc.dependent + offset, head, arc.relation))
    words = list(old.sentence.words)
    words[old.first - 1 : old.last] = new.sentence.words[new.first - 1 : new.last]
    return Sentence(words, sorted(arcs))
