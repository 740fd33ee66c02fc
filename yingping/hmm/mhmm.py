"""The fitted HMM, and the paper's MHMM vector of a pair."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save

from yingping.core.arrays import Floats, Integers
from yingping.core.keys import Keys
from yingping.hmm.observations import Observations, symbols_of


def formula_2(transitions: Floats, beta: Floats, pi: Floats) -> Floats:
    """γ = (Aᵀβ) ⊙ π, for each row of `beta`. β is P(state | pair), π each state's frequency."""
    return (beta @ transitions) * pi


def softmax(gamma: Floats) -> Floats:
    exponentials = np.exp(gamma - gamma.max(axis=-1, keepdims=True))
    result: Floats = exponentials / exponentials.sum(axis=-1, keepdims=True)
    return result


@dataclass(frozen=True)
class Hmm:
    """States are relations. Observations are pairs, or what a rare pair backs off to."""

    relations: list[str]
    symbol_keys: Keys
    start: Floats
    transitions: Floats
    """A: [state, next state]."""
    emissions: Floats
    """B: [state, symbol], P(symbol | state)."""
    frequency: Floats
    """The paper's π: each state's share of all pairs, not of first ones."""

    def symbols(self, observations: Observations) -> Integers:
        return symbols_of(observations, self.symbol_keys, len(self.relations))

    def gamma(self, symbols: Integers | slice) -> Floats:
        joint = self.emissions[:, symbols].T * self.frequency
        beta = joint / joint.sum(axis=1, keepdims=True)
        return formula_2(self.transitions, beta, self.frequency)

    def paper_vectors(self, symbols: Integers | slice) -> Floats:
        """softmax(γ), as the paper has it. Every value is close to 1 / states."""
        return softmax(self.gamma(symbols))

    def spread_vectors(self, symbols: Integers | slice) -> Floats:
        """log γ, standardised by the relations' own vectors: γ at a scale that can be learned."""
        mean, deviation = self._log_gamma_scale
        result: Floats = (np.log(self.gamma(symbols)) - mean) / deviation
        return result

    @cached_property
    def _log_gamma_scale(self) -> tuple[Floats, Floats]:
        logs = np.log(self.gamma(slice(len(self.relations))))
        mean = self.frequency @ logs
        return mean, np.sqrt(self.frequency @ (logs - mean) ** 2) + 0.5

    def save(self, folder: Path) -> None:
        # A pair is met in few relations, so B is stored as its non-zero cells.
        cells = np.flatnonzero(self.emissions)
        arrays = {
            "symbol_keys": self.symbol_keys,
            "start": self.start,
            "transitions": self.transitions,
            "frequency": self.frequency,
            "emission_cells": cells.astype(np.uint32),
            "emission_values": self.emissions.ravel()[cells],
        }
        metadata = {"relations": json.dumps(self.relations)}
        (folder / "hmm.safetensors").write_bytes(save(arrays, metadata))

    @classmethod
    def load(cls, folder: Path) -> "Hmm":
        with safe_open(folder / "hmm.safetensors", "np") as stored:
            relations = json.loads(stored.metadata()["relations"])
        arrays = load_file(folder / "hmm.safetensors")
        shape = len(relations), len(relations) + len(arrays["symbol_keys"])
        emissions = np.zeros(shape, np.float32)
        emissions.ravel()[arrays.pop("emission_cells")] = arrays.pop("emission_values")
        return cls(relations, emissions=emissions, **arrays)
