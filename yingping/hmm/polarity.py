"""The polarity MHMM: a state is a relation together with praise or blame.

The parser gives each pair's relation, so only its polarity is hidden. A transition factors as
P(polarity | previous polarity, relation) · P(relation | previous relation, polarity), which lets
a review turn at a contrast. Emissions back off from the pair to its words.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from yingping.core.arrays import Floats, Integers, sigmoid, time_major
from yingping.core.keys import Keys, combine, commonest, find
from yingping.corpus.labels import NO_LABEL, balanced_weights
from yingping.hmm.observations import Observations

LEVELS = ("dependent", "head", "dependent_relation", "head_relation", "pair")
FEATURES = (*LEVELS, "transition", "support", "posterior")
_MIN_COUNT = 2
_MAX_KEYS = 200_000
_PSEUDO_COUNT = 8.0
_TRANSITION_PSEUDO_COUNT = 50.0
_STAY = 0.95
# A word stands in several pairs, so pairs are not independent and each counts for less.
_TEMPER = 0.5
# In training, the review's label is evidence at each of its pairs, with these log odds.
_LABEL_EVIDENCE = 1.5


@dataclass(frozen=True)
class PolarityHmm:
    keys: list[Keys]
    """For each of `LEVELS`, sorted."""
    counts: list[Floats]
    """For each level, [key, (blame, praise)]: expected counts, with the classes made equal."""
    relation_odds: Floats
    """[previous relation or the start, relation]: log odds of praise."""
    stay: Floats
    """[relation, (blame, praise)]: the chance that a pair keeps the polarity before it."""

    def features(self, observations: Observations) -> NDArray[np.float32]:
        """[pair, FEATURES]. All but `support` are log odds of praise."""
        levels = zip(self.keys, _level_keys(observations), strict=True)
        odds, support = self._odds(observations, [find(known, keys) for known, keys in levels])
        posterior, _ = _forward_backward(observations, _evidence(odds), self.stay)
        return np.stack([*odds, support, posterior], axis=1, dtype=np.float32)

    def plus(self, other: "PolarityHmm") -> "PolarityHmm":
        """Add another model's emission counts. Transitions need little data, so ours stay."""
        keys, counts = [], []
        for level in range(len(LEVELS)):
            both = np.concatenate([self.keys[level], other.keys[level]])
            distinct, rows = np.unique(both, return_inverse=True)
            masses = np.concatenate([self.counts[level], other.counts[level]]).T
            keys.append(distinct)
            counts.append(_half_precision(_sums(rows, list(masses), len(distinct))))
        return PolarityHmm(keys, counts, self.relation_odds, self.stay)

    def _odds(
        self, observations: Observations, rows: list[Integers]
    ) -> tuple[list[Floats], Floats]:
        def smoothed(level: int, prior: Floats | float) -> tuple[Floats, Floats]:
            counts = self._padded_counts[level][rows[level]].astype(np.float32)
            share = sigmoid(np.asarray(prior, np.float32))
            praise = counts[:, 1] + _PSEUDO_COUNT * share
            blame = counts[:, 0] + _PSEUDO_COUNT * (1 - share)
            return np.log(praise / blame), counts[:, 0] + counts[:, 1]

        dependent, seen = smoothed(0, 0.0)
        head, _ = smoothed(1, 0.0)
        dependent_relation, _ = smoothed(2, dependent)
        head_relation, _ = smoothed(3, head)
        pair, _ = smoothed(4, np.clip(dependent_relation + head_relation, -8, 8) * 0.75)
        transition = self.relation_odds[self._before(observations), observations.relation]
        odds = [dependent, head, dependent_relation, head_relation, pair, transition]
        return odds, np.log1p(seen) / 4

    @cached_property
    def _padded_counts(self) -> list[Floats]:
        """The counts with a last row of zeros, which an unknown key's row of -1 then selects."""
        return [np.pad(counts, ((0, 1), (0, 0))) for counts in self.counts]

    def _before(self, observations: Observations) -> Integers:
        return _previous_relations(observations, len(self.stay))

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[Any]] = {"relation_odds": self.relation_odds, "stay": self.stay}
        for level, keys, counts in zip(LEVELS, self.keys, self.counts, strict=True):
            arrays |= {f"{level}.keys": keys, f"{level}.counts": counts}
        path.write_bytes(save(arrays))

    @classmethod
    def load(cls, path: Path) -> "PolarityHmm":
        arrays = load_file(path)
        keys, counts = (
            [arrays[f"{each}.{name}"] for each in LEVELS] for name in ("keys", "counts")
        )
        return cls(keys, counts, arrays["relation_odds"], arrays["stay"])


def fit_polarity(
    observations: Observations, labels: Integers, weights: Floats, states: int, iterations: int
) -> PolarityHmm:
    """Start with each pair at its review's label. Baum-Welch also takes in unlabelled reviews."""
    keys, rows = [], []
    for level in _level_keys(observations):
        distinct, counts = np.unique(level, return_counts=True)
        keys.append(distinct[commonest(counts, _MIN_COUNT, _MAX_KEYS)])
        rows.append(find(keys[-1], level))
    cells = _previous_relations(observations, states) * states + observations.relation

    def maximise(praise: Floats, weight: Floats, stay: Floats) -> PolarityHmm:
        masses = [(1 - praise) * weight, praise * weight]
        masses = [mass * (weight.sum() / 2 / max(mass.sum(), 1e-9)) for mass in masses]
        counts = [
            _half_precision(_sums(level + 1, masses, len(known) + 1)[1:])
            for known, level in zip(keys, rows, strict=True)
        ]
        moves = _sums(cells, masses, (states + 1) * states) + _TRANSITION_PSEUDO_COUNT
        moves = moves.reshape(states + 1, states, 2)
        logs = np.log(moves / moves.sum(axis=1, keepdims=True)).astype(np.float32)
        return PolarityHmm(keys, counts, logs[..., 1] - logs[..., 0], stay.astype(np.float32))

    label = observations.per_item(labels)
    rated_weights = balanced_weights(labels, weights)
    weight = observations.per_item(rated_weights.astype(np.float32))
    model = maximise((label == 1).astype(np.float32), weight, np.full((states, 2), _STAY))
    # An unlabelled review only echoes what the model already holds, so it counts for little.
    weight = np.where(label == NO_LABEL, 0.1 * observations.per_item(weights), weight)
    told = np.where(label == NO_LABEL, 0, (2 * label - 1) * _LABEL_EVIDENCE).astype(np.float32)
    for _ in range(iterations):
        evidence = _evidence(model._odds(observations, rows)[0]) + told
        posterior, stays = _forward_backward(observations, evidence, model.stay)
        praise = sigmoid(posterior)
        follows = weight * (cells < states * states)
        before = np.roll(praise, 1)
        chances = _sums(observations.relation, [(1 - before) * follows, before * follows], states)
        stayed = _sums(observations.relation, [each * follows for each in stays], states)
        stay = (stayed + _TRANSITION_PSEUDO_COUNT * _STAY) / (chances + _TRANSITION_PSEUDO_COUNT)
        model = maximise(praise, weight, stay.clip(0.5, 0.995))
    return model


def _forward_backward(
    observations: Observations, evidence: Floats, stay: Floats
) -> tuple[Floats, list[Floats]]:
    """Each pair's posterior log odds, and the chance that it kept blame and that it kept praise."""
    order, steps = time_major(observations.bounds)
    ratio = np.exp(evidence[order].clip(-12, 12))
    keep_blame, keep_praise = stay[observations.relation[order]].T
    # The chance of praise at the pair before, and at this one, given the pairs before this one.
    before = np.full(len(order), 0.5, np.float32)
    prior = before.copy()
    for last, step in itertools.pairwise(steps):
        rows = slice(last.start, last.start + step.stop - step.start)
        joint = prior[rows] * ratio[rows]
        before[step] = praise = joint / (joint + 1 - prior[rows])
        prior[step] = praise * keep_praise[step] + (1 - praise) * (1 - keep_blame[step])
    # Going back, `ratio` gathers the evidence of all later pairs.
    for step, after in zip(steps[-2::-1], steps[:0:-1], strict=True):
        later = ratio[after]
        if_praise = keep_praise[after] * later + 1 - keep_praise[after]
        if_blame = (1 - keep_blame[after]) * later + keep_blame[after]
        ratio[step.start : step.start + len(later)] *= if_praise / if_blame
    total = prior * ratio + 1 - prior
    results = np.empty((3, len(order)), np.float32)
    results[0, order] = np.log(prior * ratio / (1 - prior))
    results[1, order] = (1 - before) * keep_blame / total
    results[2, order] = before * keep_praise * ratio / total
    return results[0], [results[1], results[2]]


def _evidence(odds: list[Floats]) -> Floats:
    *_, pair, transition = odds
    return _TEMPER * (pair + transition)


def _level_keys(observations: Observations) -> list[Keys]:
    dependent, head, relation = observations.dependent, observations.head, observations.relation
    with_relation = [combine(dependent, relation), combine(head, relation)]
    return [dependent, head, *with_relation, combine(dependent, head)]


def _previous_relations(observations: Observations, start: int) -> Integers:
    previous = np.roll(observations.relation, 1).astype(np.int32)
    previous[observations.bounds[:-1][observations.lengths > 0]] = start
    return previous


def _sums(groups: Integers, masses: Sequence[Floats], size: int) -> Floats:
    return np.stack([np.bincount(groups, mass, size) for mass in masses], axis=1)


def _half_precision(counts: Floats) -> Floats:
    """Counts too large for float16 are scaled down together, which keeps their odds."""
    scale = np.maximum(counts.max(axis=1, keepdims=True, initial=0) / 60_000, 1)
    result: Floats = (counts / scale).astype(np.float16)
    return result
