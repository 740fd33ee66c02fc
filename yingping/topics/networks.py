"""The small networks behind points. tools/fit_points.py fits them."""

import json
from functools import cache
from typing import Literal

import numpy as np

from yingping.core.arrays import Floats, sigmoid
from yingping.topics.background import FOLDER

WEIGHTS_FILE = FOLDER / "points.json"
Network = Literal["sides", "keywords", "matches", "merits", "worths"]


def predict(network: Network, features: Floats) -> Floats:
    """Return a chance for each row of features."""
    *hidden, (weights, bias) = all_layers()[network]
    for own_weights, own_bias in hidden:
        features = np.maximum(features @ own_weights + own_bias, 0)
    return sigmoid(features @ weights + bias)[:, 0]


@cache
def all_layers() -> dict[str, list[list[Floats]]]:
    return {
        name: [[np.array(each, np.float32) for each in layer] for layer in layers]
        for name, layers in json.loads(WEIGHTS_FILE.read_bytes()).items()
    }
