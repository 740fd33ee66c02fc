"""Whether a newly trained model should replace the one in use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.folders import BUNDLED
from yingping.corpus.labels import balanced_weights
from yingping.corpus.partition import Partition
from yingping.corpus.split import MIN_PER_CLASS, MIN_TEST_FILMS
from yingping.evaluation.lead import lead_over

_MOST_COMPARED = 10_000
# A change of model moves every count in the reports, so a smaller lead is not worth it.
_LEAST_LEAD = 0.005
# The few films that a store can spare seldom prove a lead, but they can rule out a loss this large.
_LOSS_RULED_OUT = 0.02


def fair_reviews(partition: Partition, trained_keys: Sequence[NDArray[np.uint64]]) -> Flags:
    """Test reviews that no model trained on, of films that the new model did not train on.

    Corrected reviews were picked as the mistakes of the model in use, so they would be unfair.
    """
    trained_films = set(partition.films[partition.train & ~partition.is_corrected]) - {None}
    is_unseen = np.array([film not in trained_films for film in partition.films], bool)
    fair: Flags = partition.test & is_unseen & ~partition.is_corrected
    for keys in trained_keys:
        fair &= ~np.isin(partition.keys, keys)
    rows = np.flatnonzero(fair)
    fair[rows[np.argsort(partition.keys[rows])][_MOST_COMPARED:]] = False
    return fair


def decide(
    labels: Integers, films: NDArray[np.object_], new: Floats, old: Floats, rival: str
) -> tuple[str, dict[str, Any] | None]:
    """The decision in a sentence, and its figures, or None if there is too little to compare.

    The new model wins if its balanced accuracy leads, and the 95% interval rules out a real loss.
    """
    named = "the bundled model" if rival == BUNDLED else f"model {rival}"
    count, unnamed = len(set(films) - {None}), sum(film is None for film in films)
    needs = f"Not put in use: there is too little evidence, as comparing it with {named} takes"
    if count < MIN_TEST_FILMS and unnamed <= len(films) / 2:
        return (
            f"{needs} {MIN_TEST_FILMS} films kept out of training, and this run had {count}.",
            None,
        )
    if (fewest := np.bincount(labels, minlength=2).min()) < MIN_PER_CLASS:
        reviews = f"{MIN_PER_CLASS} good and {MIN_PER_CLASS} bad reviews kept out of training"
        return f"{needs} {reviews}, and this run had {fewest} of one kind.", None

    weights = balanced_weights(labels)
    lead = lead_over(labels, new, old, films, weights)
    ours, theirs = (np.average((each >= 0.5) == labels, weights=weights) for each in (new, old))
    leads = lead.estimate >= _LEAST_LEAD
    wins = leads and lead.low > -_LOSS_RULED_OUT
    why_not = ", a lead that may be luck" if leads and not wins else ""
    why_not += ", which is about the same" if abs(lead.estimate) < _LEAST_LEAD else ""
    sentence = (
        f"{'Put' if wins else 'Not put'} in use: on {len(labels):,} reviews "
        f"{f'of {count} films ' if count else ''}kept out of training, with good and bad ones "
        f"counting equally, it got {ours:.1%} right against {theirs:.1%} for {named}{why_not}."
    )
    scores = {
        "score": float(ours),
        "rival_score": float(theirs),
        "low": lead.low,
        "high": lead.high,
    }
    return sentence, {"wins": wins, "rival": rival, "reviews": len(labels), "films": count} | scores
