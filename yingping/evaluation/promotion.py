"""Whether a newly trained model should replace the one in use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers
from yingping.corpus.labels import balanced_weights
from yingping.corpus.partition import Partition
from yingping.evaluation.lead import lead_over

_MIN_EACH = 10
_MIN_TEST_FILMS = 3
_MOST_COMPARED = 10_000


def fair_reviews(partition: Partition, trained_keys: Sequence[NDArray[np.uint64]]) -> Flags:
    """Test reviews that no model trained on, of films that the new model did not train on."""
    trained_films = set(partition.films[partition.train]) - {None}
    fair: Flags = partition.test & np.array(
        [film not in trained_films for film in partition.films], bool
    )
    for keys in trained_keys:
        fair &= ~np.isin(partition.keys, keys)
    rows = np.flatnonzero(fair)
    fair[rows[np.argsort(partition.keys[rows])][_MOST_COMPARED:]] = False
    return fair


def decide(
    labels: Integers, films: NDArray[np.object_], new: Floats, old: Floats, rival: str
) -> tuple[bool, str]:
    """Only a lead in balanced accuracy whose whole interval is above zero wins."""
    negative, positive = np.bincount(labels, minlength=2)
    if min(negative, positive) < _MIN_EACH:
        return False, (
            f"there is too little evidence that it beats {rival}. That takes {_MIN_EACH} test "
            "reviews of each class that neither trained on, of films that it did not train on, and "
            f"there are {negative} negative and {positive} positive."
        )
    met, unnamed = set(films) - {None}, sum(film is None for film in films)
    if len(met) < _MIN_TEST_FILMS and unnamed < len(films) / 2:
        return False, (
            f"there is too little evidence that it beats {rival}. That takes test reviews of "
            f"{_MIN_TEST_FILMS} films that it did not train on, and these are of {len(met)}."
        )
    weights = balanced_weights(labels)
    lead = lead_over(labels, new, old, films, weights)
    ours, theirs = (np.average((each >= 0.5) == labels, weights=weights) for each in (new, old))
    return lead.low > 0, (
        f"its balanced accuracy is {ours:.3f}, against {theirs:.3f} for {rival}, on "
        f"{len(labels):,} test reviews that neither trained on. The 95% interval of its lead, "
        f"{lead.low:+.3f} to {lead.high:+.3f}, is {'' if lead.low > 0 else 'not all '}above zero."
    )
