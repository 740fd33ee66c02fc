import numpy as np
import pytest

from yingping.core.arrays import bounds_of
from yingping.hmm.observations import Observations


@pytest.fixture
def observations():
    """Two hundred sequences of 1 to 30 pairs, over relations 1 to 4."""
    chance = np.random.default_rng(0)
    bounds = bounds_of(chance.integers(1, 31, 200))
    dependent, head = chance.zipf(1.4, (2, bounds[-1])).clip(max=999).astype(np.uint32) + 1
    relation = 1 + (dependent + chance.integers(0, 2, bounds[-1])) % 4
    return Observations(bounds, dependent, head, relation.astype(np.int16))
