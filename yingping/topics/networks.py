"""The small networks behind points and the sides of mentions.

They are fitted to the bundled model's clauses and word vectors, and are kept in its folder.
"""

import json
from functools import cache
from typing import Literal

import numpy as np

from yingping.core.arrays import Floats, Integers, sigmoid
from yingping.core.folders import BUNDLED_MODEL, bundled_description

WEIGHTS_FILE = BUNDLED_MODEL / "points.json"
Network = Literal["sides", "keywords", "matches", "merits", "worths"]


def predict(network: Network, features: Floats, *shared: tuple[Floats, Integers]) -> Floats:
    """Return a chance for each row of features.

    `shared` has further features that many rows have in common: a table, and each row's place
    in it. The first layer reads each table once.
    """
    (weights, bias), *later = all_layers()[network]
    widths = [features.shape[1], *(table.shape[1] for table, _ in shared)]
    own, *others = np.split(weights, np.cumsum(widths)[:-1])
    sums = features @ own + bias
    for (table, rows), part in zip(shared, others, strict=True):
        sums += (table @ part)[rows]
    for weights, bias in later:
        sums = np.maximum(sums, 0) @ weights + bias
    return sigmoid(sums)[:, 0]


@cache
def mention_weights() -> Floats:
    """[feature, (blame, neither, praise)]"""
    return np.array(bundled_description()["record"]["mention_weights"])


@cache
def all_layers() -> dict[str, list[list[Floats]]]:
    return {
        name: [[np.array(each, np.float32) for each in layer] for layer in layers]
        for name, layers in json.loads(WEIGHTS_FILE.read_bytes()).items()
    }
