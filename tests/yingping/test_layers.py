import pytest
import torch

from yingping.core.layers import Linear, directions_of, read_both_ways


@torch.no_grad()
@pytest.mark.parametrize("shape", [(3, 400), (900, 400), (30, 40, 400)])
def test_a_linear_layer_predicts_as_torchs_does_at_any_size(shape):
    torch.manual_seed(0)
    layer, inputs = Linear(200, 200), torch.randn(shape)[..., ::2]
    torch.testing.assert_close(layer(inputs), inputs @ layer.weight.T + layer.bias)


@torch.no_grad()
def test_padded_sequences_are_read_as_each_is_alone():
    torch.manual_seed(0)
    layer = torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True).eval()
    inputs, lengths = torch.randn(3, 6, 4), torch.tensor([1, 6, 4])
    states = read_both_ways(*directions_of(layer), inputs, lengths)
    for own, found, length in zip(inputs, states, lengths, strict=True):
        torch.testing.assert_close(found[:length], layer(own[:length])[0])
