"""Layers that the networks share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

# oneDNN compiles a kernel for each shape, which a small product does not repay.
_MULTIPLICATIONS_WORTH_ONEDNN = 25_000_000
# It also keeps each kernel, at a megabyte, so it must meet few shapes.
_ROWS_ROUNDED_TO = 256


class Linear(nn.Linear):
    """Predicts through oneDNN. torch's default, MKL, runs at half its speed on AMD processors."""

    def forward(self, input: Tensor) -> Tensor:
        if (
            input.numel() * self.out_features < _MULTIPLICATIONS_WORTH_ONEDNN
            or torch.is_grad_enabled()
            or torch.is_autocast_enabled("cpu")
            or not (input.is_cpu and torch.backends.mkldnn.is_available())
        ):
            return super().forward(input)
        rows = input.flatten(0, -2)
        padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROWS_ROUNDED_TO))
        # What torch.compile calls. The way through `to_mkldnn` loses the gain in copying.
        output: Tensor = torch.ops.mkldnn._linear_pointwise(
            padded.contiguous(), self.weight, self.bias, "none", [], ""
        )
        return output[: len(rows)].view(*input.shape[:-1], -1)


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
