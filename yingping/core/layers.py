"""Layers that the networks share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class Linear(nn.Linear):
    """Predicts through NumPy. torch's own product, MKL's, is much slower on AMD processors."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_grad_enabled() or torch.is_autocast_enabled("cpu") or not input.is_cpu:
            return super().forward(input)
        product = input.detach().flatten(0, -2).numpy() @ self.weight.detach().numpy().T
        return torch.from_numpy(product).add_(self.bias).view(*input.shape[:-1], self.out_features)


class SequenceDropout(nn.Dropout):
    """One mask for all steps of a [sequence, step, width] tensor: masks are slow to draw."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        return input * super().forward(torch.ones_like(input[:, :1]))


Recurrence = Callable[[Tensor], tuple[Tensor, ...]]


def read_both_ways(ahead: Recurrence, back: Recurrence, inputs: Tensor, lengths: Tensor) -> Tensor:
    """[sequence, step, both directions' states], for sequences that are padded at the end.

    Going back, torch's own bidirectional layers would read the padding first.
    """
    count, length, _ = inputs.shape
    steps = torch.arange(length, device=lengths.device)
    # [sequence, step]
    mirror = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    mirror = (mirror + torch.arange(count, device=lengths.device)[:, None] * length).flatten()

    def reverse(values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, mirror).view(values.shape)

    return torch.cat([ahead(inputs)[0], reverse(back(reverse(inputs))[0])], dim=2)


def directions_of(layer: nn.LSTM) -> list[Recurrence]:
    """The two halves of one bidirectional layer, for `read_both_ways`."""

    def direction(weights: list[nn.Parameter]) -> Recurrence:
        def read(inputs: Tensor) -> tuple[Tensor, ...]:
            start = inputs.new_zeros(1, len(inputs), layer.hidden_size)
            return torch.lstm(
                inputs, (start, start), tuple(weights), has_biases=True, num_layers=1, dropout=0,
                train=layer.training, bidirectional=False, batch_first=True,
            )  # fmt: skip

        return read

    return list(map(direction, layer.all_weights))
