"""The MHMM features of each pair."""

from dataclasses import dataclass

import numpy as np

from yingping.core.arrays import Floats, Integers, Ragged
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations
from yingping.hmm.polarity import PolarityHmm
from yingping.parser.pairs import Pairs


@dataclass(frozen=True)
class Features(Ragged):
    position: Integers
    """Of the pair's dependent, among its text's words."""
    relation: Integers
    symbol: Integers
    """Formula 2 depends on the symbol alone, so this stands for the pair's γ."""
    polarity: Floats
    """[pair, polarity.FEATURES]"""


def featurise(pairs: Pairs, hmm: Hmm, polarity: PolarityHmm) -> Features:
    observations = Observations.of(pairs, hmm.relations)
    return Features(
        pairs.bounds,
        pairs.position,
        observations.relation,
        hmm.symbols(observations),
        polarity.features(observations),
    )


def featurise_out_of_fold(
    pairs: Pairs, folds: Integers, hmm: Hmm, fits: dict[int, PolarityHmm]
) -> Features:
    """Describe each text by `fits[fold]`, a fit that left the text's fold out."""
    parts = [featurise(pairs.take(folds == fold), hmm, fit) for fold, fit in fits.items()]
    order = np.concatenate([np.flatnonzero(folds == fold) for fold in fits])
    return Features.join(parts).take(np.argsort(order))
