"""Precision and recall of found opinions against labelled ones."""

from collections.abc import Iterable
from typing import NamedTuple


class Label(NamedTuple):
    """A target's place in its text, and the sentiment towards it."""

    start: int
    end: int
    sentiment: str


def match(
    found: Iterable[Iterable[Label]], labelled: Iterable[Iterable[Label]]
) -> dict[str, float]:
    """A find is right if it overlaps a label of its sentiment that no other find has taken."""
    right = finds = labels = 0
    for own_finds, own_labels in zip(found, labelled, strict=True):
        free = sorted(own_labels)
        labels += len(free)
        for find in sorted(set(own_finds)):
            finds += 1
            for label in free:
                overlaps = find.start < label.end and label.start < find.end
                if overlaps and find.sentiment == label.sentiment:
                    free.remove(label)
                    right += 1
                    break
    return {
        "labels": labels,
        "found": finds,
        "right": right,
        "precision": right / max(finds, 1),
        "recall": right / max(labels, 1),
        "f1": 2 * right / max(finds + labels, 1),
    }
