"""Whether a newly trained model should replace the one in use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from yingping.columns import Flags, Floats, Integers
from yingping.corpus.labels import balanced_weights
from yingping.corpus.sides import Sides
from yingping.evaluation.lead import lead_over

MIN_PER_CLASS = 10
MIN_FILMS = 3
_MOST_COMPARED = 10_000


def fair_reviews(sides: Sides, trained_keys: Sequence[NDArray[np.uint64]]) -> Flags:
    """Test reviews that no model trained on, of films that the new model did not train on."""
    trained_films = set(sides.films[sides.train]) - {None}
    fair: Flags = sides.test & np.array([film not in trained_films for film in sides.films], bool)
    for keys in trained_keys:
        fair &= ~np.isin(sides.keys, keys)
    rows = np.flatnonzero(fair)
    fair[rows[np.argsort(sides.keys[rows])][_MOST_COMPARED:]] = False
    return fair


def decide(
    labels: Integers, films: NDArray[np.object_], new: Floats, old: Floats, rival: str
) -> tuple[bool, str]:
    """Only a lead in balanced accuracy whose whole interval is above zero wins."""
    negative, positive = np.bincount(labels, minlength=2)
    if min(negative, positive) < MIN_PER_CLASS:
        return False, (
            f"there is too little evidence that it beats {rival}. That takes {MIN_PER_CLASS} test "
            "reviews of each class that neither trained on, of films that it did not train on, and "
            f"there are {negative} negative and {positive} positive."
        )
    if None not in (met := set(films)) and len(met) < MIN_FILMS:
        return False, (
            f"there is too little evidence that it beats {rival}. That takes test reviews of "
            f"{MIN_FILMS} films that it did not train on, and these are of {len(met)}."
        )
    weights = balanced_weights(labels)
    lead = lead_over(labels, new, old, films, weights)
    ours, theirs = (np.average((each >= 0.5) == labels, weights=weights) for each in (new, old))
    return lead.low > 0, (
        f"its balanced accuracy is {ours:.3f}, against {theirs:.3f} for {rival}, on "
        f"{len(labels):,} test reviews that neither trained on. The 95% interval of its lead, "
        f"{lead.low:+.3f} to {lead.high:+.3f}, is {'' if lead.low > 0 else 'not all '}above zero."
    )
