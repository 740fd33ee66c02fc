"""Tuning the word and character vectors along with the network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_FIRST_SQUARE = 1e-5


class VectorTuner(nn.Module):
    """Adagrad on the rows that a batch read. As a module, its state goes into checkpoints.

    Adam would move every row at every step, and so take longer than the network itself.
    """

    def __init__(self, tables: Sequence[nn.Embedding]) -> None:
        super().__init__()
        for table in tables:
            table.sparse = True
        self.weights: list[Tensor] = [table.weight.requires_grad_() for table in tables]
        self.squares = nn.ParameterList(torch.full_like(w, _FIRST_SQUARE) for w in self.weights)

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor | None], rate: float) -> None:
        for weight, squares, gradient in zip(self.weights, self.squares, gradients, strict=True):
            if gradient is not None:
                gradient = gradient.coalesce()
                (rows,), slopes = gradient.indices(), gradient.values()
                squares.index_add_(0, rows, slopes**2)
                weight.index_add_(0, rows, slopes * squares[rows].rsqrt(), alpha=-rate)
