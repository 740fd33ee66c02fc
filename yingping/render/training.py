"""A training run's figures, as plain values that can be kept as JSON and shown later."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yingping.core.arrays import Floats, Integers
from yingping.evaluation import metrics
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import OTHER_RELATION

_STATES = 12
_MISTAKES = 6
_LONGEST_QUOTE = 240


def prediction_figures(
    texts: Sequence[str], stars: Floats, labels: Integers, p_positive: Floats
) -> dict[str, Any]:
    mistakes = {}
    for name, label in (("missed_praise", 1), ("missed_blame", 0)):
        wrong = np.flatnonzero((labels == label) & ((p_positive >= 0.5) != label))
        surest = wrong[np.argsort(-np.abs(p_positive[wrong] - 0.5), kind="stable")]
        mistakes[name] = [
            {
                "pieces": [(_shortened(texts[row]), "")],
                "stars": None if np.isnan(stars[row]) else round(float(stars[row]), 1),
                "label": label,
                "p_positive": float(p_positive[row]),
            }
            for row in surest[:_MISTAKES]
        ]
    return {
        "confusion": metrics.confusion(labels, p_positive),
        "calibration": metrics.calibration_bins(labels, p_positive),
        "mistakes": mistakes,
    }


def transition_figures(hmm: Hmm) -> dict[str, Any]:
    """Give the part of the HMM's transition matrix that covers the commonest relations."""
    by_frequency = np.argsort(-hmm.frequency, kind="stable")
    shown = [state for state in by_frequency if hmm.relations[state] != OTHER_RELATION][:_STATES]
    chances = hmm.transitions[np.ix_(shown, shown)].astype(float).round(4)
    return {
        "states": len(hmm.relations),
        "relations": [hmm.relations[state] for state in shown],
        "frequency": [float(hmm.frequency[state]) for state in shown],
        "chances": chances.tolist(),
        "next": [hmm.relations[int(hmm.transitions[state].argmax())] for state in shown],
        "next_chance": [float(hmm.transitions[state].max()) for state in shown],
    }


def _shortened(text: str) -> str:
    return text[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE)
