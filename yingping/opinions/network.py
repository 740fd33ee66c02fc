"""One BiLSTM that links targets to opinion words, and gives each clause a side and aspects."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from yingping.core.layers import Linear, SequenceDropout, read_both_ways
from yingping.core.sides import BLAME, NO_SIDE, PRAISE, SIDES
from yingping.corpus.marks import ASPECT_LETTERS
from yingping.opinions.passages import FIRST_CHARACTER, KIND, KINDS, LAST_CHARACTER, WORD, Batch

LEARNED_ASPECTS = tuple(ASPECT_LETTERS.values())
_INPUT_WIDTH = 160
_WIDTH = 96
_LAYERS = 2
_CLAUSE_WIDTH = 192
_LINK_WIDTH = 48
_SIDE_WIDTH = 8
_STARS = 5
# The commonest words also learn a short vector of their own.
_OWN_WORDS = 8000
_OWN_WIDTH = 16
_FARTHEST = 12
_FARTHEST_CLAUSE = 3
_DROPOUT = 0.2
_WORD_DROPOUT = 0.1


class Readings(NamedTuple):
    """All are logarithms of odds, or scores for a softmax."""

    links: Tensor
    """[passage, a target's last word, its opinion word, (blame, praise)]"""
    joins: Tensor
    """[passage, word]: that a target which holds the next word holds this one too."""
    sides: Tensor
    """[clause, SIDES]"""
    aspects: Tensor
    """[clause, LEARNED_ASPECTS]"""
    stars: Tensor
    """[passage, rating]"""


class OpinionNetwork(nn.Module):
    def __init__(self, words: Tensor, characters: Tensor) -> None:
        """`words` and `characters` are fixed tables of vectors, whose row 0 stands for unknown."""
        super().__init__()
        self.words = nn.Embedding.from_pretrained(words)
        self.characters = nn.Embedding.from_pretrained(characters)
        self.own = nn.Embedding.from_pretrained(torch.zeros(_OWN_WORDS, _OWN_WIDTH), freeze=False)
        self.kinds = nn.Embedding.from_pretrained(torch.zeros(KINDS, _INPUT_WIDTH), freeze=False)
        self.mix = Linear(words.shape[1] + 2 * characters.shape[1] + _OWN_WIDTH, _INPUT_WIDTH)
        self.layers = nn.ModuleList(
            nn.LSTM(inputs, _WIDTH, batch_first=True)
            for inputs in [_INPUT_WIDTH] + [2 * _WIDTH] * (_LAYERS - 1)
            for _ in range(2)
        )
        self.dropout = SequenceDropout(_DROPOUT)
        self.widths = [_CLAUSE_WIDTH, *[_LINK_WIDTH + _SIDE_WIDTH] * 2, 5]
        self.parts = Linear(_INPUT_WIDTH + 2 * _WIDTH, sum(self.widths))
        self.stars = nn.Linear(_CLAUSE_WIDTH, _STARS)
        self.clause = nn.Linear(_CLAUSE_WIDTH + _STARS, len(SIDES) + len(LEARNED_ASPECTS))
        self.clause.bias.data[len(SIDES) :] = -3.5
        self.distance = Linear(_CLAUSE_WIDTH, 2 * _FARTHEST + 1)
        self.clause_distance = nn.Parameter(torch.zeros(2 * _FARTHEST_CLAUSE + 1))
        self.trust_in_clause = nn.Parameter(torch.tensor([0.3, 0.5]))

    def forward(self, batch: Batch) -> Readings:
        # [passage, word, width]
        features, target, opinion, alone = self.parts(self._states(batch)).split(self.widths, 2)
        features = features.relu()

        # Padding adds nothing to a maximum of numbers that are not negative.
        shown = (features.float() * batch.is_word[..., None]).flatten(0, 1)
        owners = batch.clause.flatten()[:, None].expand_as(shown)
        clauses = torch.zeros(len(batch.clauses), _CLAUSE_WIDTH)
        clauses = clauses.scatter_reduce(0, owners, shown, "amax")
        passage = torch.zeros_like(batch.clauses)
        passage[batch.clause] = torch.arange(len(batch.rows))[:, None]
        sums = torch.zeros(len(batch.rows), _CLAUSE_WIDTH).index_add(0, passage, clauses)
        # The whole passage's verdict informs each clause: in a bad review, praise may be a jibe.
        stars = self.stars(sums / passage.bincount()[:, None].sqrt()).float()
        context = torch.cat([clauses, stars.softmax(dim=1)[passage] * 3], dim=1)
        sides, aspects = self.clause(context).float().split([len(SIDES), len(LEARNED_ASPECTS)], 1)

        alone = alone.float()
        links = self._links(batch, features, target, opinion, alone, sides[batch.clause])
        return Readings(links, alone[..., 4], sides, aspects, stars)

    def _states(self, batch: Batch) -> Tensor:
        """Each word on its own, and in context."""
        words = batch.ids[..., WORD]
        if self.training:
            words = words * (torch.rand(words.shape) > _WORD_DROPOUT)
        spelling = self.characters(batch.ids[..., [FIRST_CHARACTER, LAST_CHARACTER]]).flatten(2)
        vectors = [self.words(words), spelling, self.own(words * (words < _OWN_WORDS)) * 4]
        alone = self.mix(self.dropout(torch.cat(vectors, dim=2)))
        states = alone = alone + self.kinds(batch.ids[..., KIND]).to(alone.dtype) * 2

        lengths = batch.is_word.sum(dim=1)
        for depth in range(_LAYERS):
            dropped = self.dropout(states) if depth else states
            ahead, back = self.layers[2 * depth], self.layers[2 * depth + 1]
            both = read_both_ways(ahead, back, dropped, lengths)
            states = states + both if depth else both
        result: Tensor = self.dropout(torch.cat([alone * 0.5, states], dim=2))
        return result

    def _links(
        self,
        batch: Batch,
        features: Tensor,
        target: Tensor,
        opinion: Tensor,
        alone: Tensor,
        sides: Tensor,
    ) -> Tensor:
        count, length = batch.rows.shape
        # [target, opinion word]
        offsets = torch.arange(length) - torch.arange(length)[:, None]
        buckets = offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        # [passage, target, opinion word]
        apart = batch.clause[:, None] - batch.clause[..., None]
        apart = apart.clamp(-_FARTHEST_CLAUSE, _FARTHEST_CLAUSE) + _FARTHEST_CLAUSE
        link = (target[..., :_LINK_WIDTH] @ opinion[..., :_LINK_WIDTH].mT).float() * 0.15
        praise = (target[..., _LINK_WIDTH:] @ opinion[..., _LINK_WIDTH:].mT).float() * 0.15
        link = link + self.distance(features).float().gather(2, buckets.expand(count, -1, -1))
        link = link + self.clause_distance.take(apart) * 3 - offsets.abs() * 0.15 - 5

        # A link leans on what was made of the clause that holds its opinion word.
        sides = sides.log_softmax(dim=2)
        takes_side = sides[..., :NO_SIDE].logsumexp(dim=2) * self.trust_in_clause[0]
        leaning = (sides[..., PRAISE] - sides[..., BLAME]) * self.trust_in_clause[1]
        link = link + alone[..., :1] + (alone[..., 1] + takes_side)[:, None]
        praise = praise + alone[..., 2:3] + (alone[..., 3] + leaning)[:, None]
        link = link.masked_fill(~batch.is_word[:, None] | (offsets == 0), -50).clamp(-50, 15)
        link = link + logsigmoid(praise)
        return torch.stack([link - praise, link], dim=3)
