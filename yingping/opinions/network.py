"""Scores each link: is it an opinion about its target, and is that praise or blame?"""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn

from yingping.opinions.links import LINK_KINDS, MEASURES, WORD_KINDS, Links
from yingping.opinions.polarity import SIGNALS
from yingping.opinions.vocabulary import WORD_WIDTH

_WIDTH = 96
_LINK_WIDTH = 64
_LAYERS = 4
_DROPOUT = 0.2
_WORD_DROPOUT = 0.15
_MASKS = 64


class _Kinds(nn.Module):
    """The sum of a vector for each column's category."""

    def __init__(self, sizes: Sequence[int], width: int) -> None:
        super().__init__()
        self.offsets = torch.tensor([0, *accumulate(sizes[:-1])])
        self.vectors = nn.Embedding(sum(sizes), width)
        nn.init.normal_(self.vectors.weight, std=0.05)

    def forward(self, kinds: Tensor) -> Tensor:
        # Quicker to train than EmbeddingBag, whose gradient sorts its rows.
        first, *rest = (self.vectors(column) for column in (kinds + self.offsets).T)
        result: Tensor = sum(rest, first)
        return result


class LinkNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.measures = nn.Linear(MEASURES, _WIDTH)
        self.word_kinds = _Kinds(WORD_KINDS, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(5 * _WIDTH, _WIDTH) for _ in range(_LAYERS))
        self.as_target = nn.Linear(2 * _WIDTH, _LINK_WIDTH)
        self.as_opinion = nn.Linear(2 * _WIDTH, _LINK_WIDTH)
        self.link_kinds = _Kinds(LINK_KINDS, _LINK_WIDTH)
        self.link = nn.Linear(_LINK_WIDTH, 2)
        self.rivalry = nn.Parameter(torch.tensor(0.3))
        self.praise = nn.Linear(len(SIGNALS), 1)
        self.kindred = nn.Linear(MEASURES, 1, bias=False)
        self.link.bias.data = torch.tensor([-5.0, 0.0])
        nn.init.zeros_(self.kindred.weight)
        self.praise.weight.data = torch.tensor([[0.5, 1.5, 0.5, 1.0, 0.5, 0.0, 0.5, 0.5, 0.0]])

    def forward(self, links: Links) -> tuple[Tensor, Tensor]:
        """For each link, the log odds that it holds an opinion, and that this is praise."""
        measures, neighbours, target, opinion, signals = map(
            torch.from_numpy,
            (links.measures, links.neighbours, links.target, links.opinion, links.signals),
        )
        # [word, _WIDTH]
        alone = self.measures(self._drop(self._forget_words(measures)))
        states = alone = alone + self.word_kinds(torch.from_numpy(links.word_kinds))
        for layer in self.layers:
            dropped = self._drop(states)
            # Row 0 stands for a missing neighbour.
            padded = nn.functional.pad(dropped, (0, 0, 1, 0))
            around = padded.index_select(0, neighbours.flatten() + 1).view(len(states), 4 * _WIDTH)
            states = states + layer(torch.cat([dropped, around], dim=1)).relu()
        states = self._drop(torch.cat([alone, states], dim=1))
        # [link, _LINK_WIDTH]
        joined = (
            self.as_target(states).index_select(0, target)
            + self.as_opinion(states).index_select(0, opinion)
            + self.link_kinds(torch.from_numpy(links.link_kinds))
        )
        # Stars undersell faint praise such as 还行. This lifts words of that kind together.
        sign = 1 - 2 * signals[:, SIGNALS.index("negated")]
        lift = self.kindred(measures)[:, 0].float().index_select(0, opinion) * sign * 0.2
        link, context = self.link(joined.relu()).float().unbind(dim=1)
        # An opinion word has one target as a rule, so a likelier one counts against the rest.
        odds = link.clamp(max=20).exp()
        rivals = torch.zeros(len(states)).index_add(0, opinion, odds).index_select(0, opinion)
        link = link - self.rivalry * (rivals - odds).clamp(min=0).log1p()
        return link, self.praise(signals)[:, 0].float() + lift + context * 0.5

    def _forget_words(self, measures: Tensor) -> Tensor:
        """In training some words lose their vectors, as unknown ones do."""
        if not self.training:
            return measures
        is_forgotten = torch.rand(len(measures), 1) < _WORD_DROPOUT
        return measures.masked_fill(is_forgotten & (torch.arange(MEASURES) < WORD_WIDTH), 0)

    def _drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        # Masks are slow to draw, so words share a few.
        masks = (torch.rand(_MASKS, values.shape[1]) > _DROPOUT) / (1 - _DROPOUT)
        return values * masks.to(values.dtype)[torch.randint(_MASKS, (len(values),))]
