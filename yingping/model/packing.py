"""A network's weights as they are stored: word vectors in a byte each, the rest in two."""

from collections.abc import Mapping

import torch
from torch import Tensor

_WORDS, _SCALES = "words.weight", "words.scale"


def pack(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    words = weights[_WORDS]
    scales = (words.abs().amax(dim=1, keepdim=True) / 127).clamp(min=1e-4).half()
    halves = {name: weight.half() for name, weight in weights.items()}
    return halves | {_WORDS: (words / scales).round().to(torch.int8), _SCALES: scales}


def unpack(packed: Mapping[str, Tensor]) -> dict[str, Tensor]:
    weights = {name: weight.float() for name, weight in packed.items()}
    weights[_WORDS] *= weights.pop(_SCALES)
    return weights
