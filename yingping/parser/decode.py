"""The best tree with exactly one root, from a score for every arc."""

import numpy as np
from numpy.typing import NDArray

# Finite, so that differences of forbidden arcs are not NaN.
_FORBIDDEN = -1e12


def best_trees(
    scores: NDArray[np.float32], lengths: NDArray[np.int64] | None = None
) -> NDArray[np.int64]:
    """Heads: [sentence, word, head from 0] -> [sentence, word]. Padding hangs on the first word.

    Each word's best head mostly makes a tree already, so only the rest are searched.
    """
    count, length, _ = scores.shape
    lengths = np.full(count, length) if lengths is None else lengths
    is_word = np.arange(length + 1) <= lengths[:, None]
    scores = np.where(is_word[:, None], scores, np.float32(_FORBIDDEN))
    scores[:, np.arange(length), np.arange(1, length + 1)] = _FORBIDDEN
    heads = np.where(is_word[:, 1:], scores.argmax(axis=2), 1)
    ancestors = np.concatenate([np.zeros((count, 1), np.int64), heads], axis=1)
    sentences = np.arange(count)[:, None]
    for _ in range(length.bit_length()):
        ancestors = ancestors[sentences, ancestors]
    is_tree = ~ancestors.any(axis=1) & ((heads == 0).sum(axis=1) == 1)
    for row in np.flatnonzero(~is_tree):
        own = lengths[row]
        cut_off = ancestors[row, : own + 1].nonzero()[0].tolist()
        heads[row, :own] = _chu_liu_edmonds(scores[row, :own, : own + 1], cut_off)
    return heads


def _chu_liu_edmonds(word_scores: NDArray[np.float32], cut_off: list[int]) -> list[int]:
    """Merge the cycles that keep the words in `cut_off` from the root.

    Then, after Gabow and Tarjan, all arcs from the root get dearer until one is left.
    """
    size = len(word_scores) + 1
    scores = np.full((size, size), _FORBIDDEN)
    scores[1:] = word_scores
    # Merged nodes share the row of their first member. Columns stay single words.
    columns = np.arange(size)
    origin = columns.repeat(size).reshape(size, size)
    group = list(range(size))
    members = {node: [node] for node in range(1, size)}
    source: list[int] = scores.argmax(axis=1).tolist()
    chosen: list[tuple[int, int, list[int]]] = []

    def merge(cycle: list[int]) -> None:
        node = cycle[0]
        chosen.extend(
            (origin.item(each, source[each]), source[each], members[each]) for each in cycle
        )
        rows = np.array(cycle)
        gains = scores.take(rows, axis=0)
        gains -= gains.max(axis=1, keepdims=True)
        winner = gains.argmax(axis=0)
        scores[node], origin[node] = gains[winner, columns], origin[rows[winner], columns]
        members[node] = [word for part in cycle for word in members.pop(part)]
        scores[node, members[node]] = _FORBIDDEN
        source[node] = int(scores[node].argmax())
        for word in members[node]:
            group[word] = node

    def attach(first: int, attached: set[int]) -> None:
        """Follow best arcs from a word until they reach the root, merging each cycle met."""
        path: list[int] = []
        node = group[first]
        while node not in attached:
            if node in path:
                merge(path[path.index(node) :])
                del path[path.index(node) :]
            path.append(node)
            node = group[source[node]]
        attached.update(path)

    attached = set(range(size)).difference(cut_off)
    for word in cut_off:
        if group[word] not in attached:
            attach(word, attached)
    while len(tops := [node for node in members if source[node] == 0]) > 1:
        leads = scores[tops, 0] - scores[tops, 1:].max(axis=1)
        node = tops[leads.argmin()]
        scores[:, 0] -= leads.min()
        source[node] = int(scores[node, 1:].argmax()) + 1
        attach(node, {0})
    chosen += [
        (origin.item(node, source[node]), source[node], words)
        for node, words in members.items()
        if len(words) > 1
    ]
    # Outer groups choose first. An inner group keeps its arc unless it is already entered.
    heads: dict[int, int] = {}
    for dependent, head, words in reversed(chosen):
        if heads.keys().isdisjoint(words):
            heads[dependent] = head
    return [heads.get(word, source[word]) for word in range(1, size)]
