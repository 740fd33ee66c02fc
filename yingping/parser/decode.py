"""The best tree with exactly one root, from a score for every arc."""

import numpy as np
from numpy.typing import NDArray

# Finite, so that differences of forbidden arcs are not NaN.
_FORBIDDEN = -1e12
_EXTRA_ROOT_COST = 1e6


def best_trees(scores: NDArray[np.float32]) -> NDArray[np.int64]:
    """Heads for sentences of one length: [sentence, word, head from 0] -> [sentence, word].

    Each word's best head mostly makes a tree already, so only the rest are searched.
    """
    count, length, _ = scores.shape
    scores = scores.copy()
    scores[:, np.arange(length), np.arange(1, length + 1)] = _FORBIDDEN
    heads: NDArray[np.int64] = scores.argmax(axis=2)
    ancestors = np.concatenate([np.zeros((count, 1), np.int64), heads], axis=1)
    for _ in range(length.bit_length()):
        ancestors = np.take_along_axis(ancestors, ancestors, axis=1)
    is_tree = ~ancestors.any(axis=1) & ((heads == 0).sum(axis=1) == 1)
    for row in np.flatnonzero(~is_tree):
        heads[row] = _chu_liu_edmonds(scores[row])
    return heads


def _chu_liu_edmonds(word_scores: NDArray[np.float32]) -> list[int]:
    size = len(word_scores) + 1
    scores = np.full((size, size), _FORBIDDEN)
    scores[1:] = word_scores
    # Every tree pays this once, so the best tree is the best with a single root.
    scores[1:, 0] -= _EXTRA_ROOT_COST
    # Merged nodes share the row of their first member. Columns stay single words.
    origin = np.repeat(np.arange(size)[:, None], size, axis=1)
    group = list(range(size))
    members = [[node] for node in range(size)]
    source: list[int] = scores.argmax(axis=1).tolist()
    chosen: list[tuple[int, int, list[int]]] = []
    attached = {0}
    for first in range(1, size):
        path: list[int] = []
        node = group[first]
        while node not in attached:
            if node in path:
                cycle, path = path[path.index(node) :], path[: path.index(node)]
                gains = scores[cycle] - scores[cycle].max(axis=1, keepdims=True)
                winner = np.array(cycle)[gains.argmax(axis=0)]
                origin[node] = origin[winner, np.arange(size)]
                members[node] = [word for part in cycle for word in members[part]]
                scores[node] = gains.max(axis=0)
                scores[node, members[node]] = _FORBIDDEN
                source[node] = int(scores[node].argmax())
                for word in members[node]:
                    group[word] = node
            path.append(node)
            chosen.append((int(origin[node, source[node]]), source[node], members[node]))
            node = group[source[node]]
        attached.update(path)
    # Outer groups choose first. An inner group keeps its arc unless it is already entered.
    heads: dict[int, int] = {}
    for dependent, head, words in reversed(chosen):
        if heads.keys().isdisjoint(words):
            heads[dependent] = head
    return [heads[word] for word in range(1, size)]
