"""The layers that judge clauses and link targets to opinions. Teacher and student share them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.layers import Linear
from yingping.core.sides import ASPECTS, BLAME, PRAISE, SIDES
from yingping.model.inputs import CLAUSE, Inputs
from yingping.opinions.links import Links

STARS = 5
# An opinion word stands at most this many words from its target's last word.
REACH = 14
LONGEST_TARGET = 6
_OFFSETS = 2 * REACH + 1
_LINK_WIDTH = 64
# A word that is less likely than this to end a target is not paired with its neighbours.
_LEAST_CHANCE = 0.04
_CLAUSE_LEAN = 0.8


class Places(NamedTuple):
    """Where the words of a batch stand. All its texts' words are in one list, without padding."""

    bounds: Integers
    text: Tensor
    """[word]"""
    clause: Tensor
    """[word], numbered through the batch."""
    clause_text: Integers
    """[clause]"""
    clause_number: Integers
    """[clause]: its place in its own text."""

    @classmethod
    def of(cls, words: Inputs, device: torch.device) -> "Places":
        text, number = words.per_item(np.arange(len(words))), words.ids[:, CLAUSE].astype(int)
        opens = (np.diff(text, prepend=-1) > 0) | (np.diff(number, prepend=0) != 0)
        text_of, clause_of = (torch.from_numpy(a).to(device) for a in (text, opens.cumsum() - 1))
        return cls(words.bounds, text_of, clause_of, text[opens], number[opens])

    def clause_rows(self, starts: Integers, ends: Integers) -> tuple[Flags, Integers]:
        """Find the clauses in a table where each text has the rows from `starts` to `ends`.

        Some are missing there: a text of punctuation alone has words, and no clause.
        """
        rows = starts[self.clause_text] + self.clause_number
        is_found = rows < ends[self.clause_text]
        return is_found, rows[is_found]

    def peaks(self, values: Tensor) -> Tensor:
        """[clause, width]: the maximum of [word, width] values, which lie above -2."""
        floor = values.new_full((len(self.clause_text), values.shape[1]), -2)
        return floor.scatter_reduce(0, self.clause[:, None].expand_as(values), values, "amax")


class Reading(NamedTuple):
    """A network's scores for one batch. The last three are None unless it has `Heads`."""

    places: Places
    stars: Tensor
    """[text, STARS]"""
    sides: Tensor
    """[clause, SIDES]"""
    aspects: Tensor | None = None
    """[clause, ASPECTS]"""
    words: Tensor | None = None
    """[word, width]: the features from which links are scored."""
    clauses: Tensor | None = None
    """[clause, width]"""


class Outputs(NamedTuple):
    """What a network says of many texts, before calibration."""

    scores: Floats
    """[text, STARS]: a score for each rating."""
    sides: Floats
    """[clause, SIDES]: chances. They are NaN for a clause in which nothing was read."""
    aspects: Floats
    """[clause, ASPECTS]: chances."""
    links: Links

    @property
    def log_odds(self) -> Floats:
        return praise_odds(torch.from_numpy(self.scores)).numpy()


class Heads(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.word = Linear(inputs, width)
        self.clause = nn.Linear(width + STARS, 2 * width)
        self.judgement = nn.Linear(2 * width, len(SIDES) + len(ASPECTS))
        self.ends_target = nn.Linear(width, 1)
        self.as_target = nn.Linear(width, _LINK_WIDTH)
        self.as_opinion = Linear(width, _LINK_WIDTH)
        self.as_context = nn.Linear(2 * width, _LINK_WIDTH)
        # A row for each offset within the target's clause, and then one for each beyond it.
        self.offsets = nn.Embedding.from_pretrained(torch.zeros(2 * _OFFSETS, _LINK_WIDTH), False)
        self.pair = nn.Linear(_LINK_WIDTH, 3)
        # Most clauses judge no given aspect, and most words end no target.
        for bias in (self.judgement.bias[len(SIDES) :], self.ends_target.bias, self.pair.bias[:1]):
            nn.init.constant_(bias, -4)

    def forward(self, states: Tensor, stars: Tensor, places: Places) -> Reading:
        """Judge each clause from the [word, inputs] states of its words."""
        words = self.word(states).float().relu()
        # The whole text's verdict informs each clause: in a bad review, praise may be a jibe.
        verdicts = stars.detach().softmax(dim=1)[places.clause_text] * 3
        clauses = self.clause(torch.cat([places.peaks(words), verdicts], dim=1)).relu()
        sides, aspects = self.judgement(clauses).float().split([len(SIDES), len(ASPECTS)], dim=1)
        return Reading(places, stars, sides, aspects, words, clauses)

    def candidates(self, reading: Reading) -> tuple[Tensor, Tensor]:
        """[word] each: the log odds that the word ends a target, and whether to pair it."""
        odds = self.ends_target(reading.words)[:, 0].float()
        return odds, odds.sigmoid() > _LEAST_CHANCE

    def score_pairs(self, reading: Reading, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Pair the words at the rows `targets` with their neighbours.

        This gives [target, offset, (blame, praise)] log odds that a neighbour is the opinion
        word, and [target, length - 1] scores for the target's length in words.
        """
        assert reading.words is not None
        places, steps = reading.places, torch.arange(_OFFSETS, device=targets.device)
        # [target, offset]
        wanted = targets[:, None] + steps - REACH
        near = wanted.clamp(0, len(places.text) - 1)
        is_outside = (near != wanted) | (places.text[near] != places.text[targets, None])
        clause = places.clause[near]
        is_apart = clause != places.clause[targets, None]

        opinions = self.as_opinion(reading.words) + self.as_context(reading.clauses)[places.clause]
        # [target, offset, width]
        pairs = nn.functional.embedding(near, opinions) + self.offsets(steps + _OFFSETS * is_apart)
        pairs += self.as_target(reading.words[targets])[:, None]
        link, praise, opens = self.pair(pairs.relu_()).float().unbind(dim=2)

        # A link leans to the side of its opinion's clause, which knows negation and irony better.
        leaning = (reading.sides[:, PRAISE] - reading.sides[:, BLAME]).detach()
        praise = praise + _CLAUSE_LEAN * leaning[clause]
        link = link.clamp(max=12).masked_fill(is_outside | (steps == REACH), -50)
        opens = opens.masked_fill(is_outside | is_apart, -50)[:, : REACH + 1].flip(1)
        links = link[..., None] + logsigmoid(torch.stack([-praise, praise], dim=2))
        return links, opens[:, :LONGEST_TARGET]

    def links(self, reading: Reading) -> Links:
        """A target's odds are the sum of its links' odds."""
        places, is_candidate = reading.places, self.candidates(reading)[1]
        (targets,) = torch.nonzero(is_candidate, as_tuple=True)
        links, lengths = self.score_pairs(reading, targets)
        odds, last = links.exp().cpu().numpy(), targets.cpu().numpy()
        either = odds.sum(axis=2)
        runner_up = either.argsort(axis=1)[:, -2]
        runner_up[either[np.arange(len(last)), runner_up] < _LEAST_CHANCE] = REACH
        first = -lengths.argmax(dim=1).cpu().numpy()
        offsets = np.column_stack([first, last * 0, odds.argmax(axis=1) - REACH, runner_up - REACH])
        bounds = np.searchsorted(last, places.bounds)
        positions = last - np.repeat(places.bounds[:-1], np.diff(bounds))
        totals = odds.sum(axis=1)
        found = Links(bounds, (positions[:, None] + offsets).astype("i4"), totals / (1 + totals))
        return found.where(found.chances.max(axis=1) > _LEAST_CHANCE)


def collect_outputs(
    readings: Iterable[tuple[Integers, Reading]], clause_bounds: Integers, heads: Heads | None
) -> Outputs:
    """Put the readings of batches of rows in order. Links are found only if `heads` are given."""
    texts, clauses = len(clause_bounds) - 1, clause_bounds[-1]
    scores = np.zeros((texts, STARS))
    sides = np.full((clauses, len(SIDES)), np.nan, np.float32)
    aspects = np.zeros((clauses, len(ASPECTS)), np.float32)
    links, link_rows, done = [Links.none(1)], np.zeros(texts, int), 1
    for rows, reading in readings:
        scores[rows] = reading.stars.cpu().numpy()
        is_found, found = reading.places.clause_rows(clause_bounds[rows], clause_bounds[rows + 1])
        sides[found] = reading.sides.softmax(dim=1).cpu().numpy()[is_found]
        if heads and reading.aspects is not None:
            aspects[found] = reading.aspects.sigmoid().cpu().numpy()[is_found]
            links.append(heads.links(reading))
            link_rows[rows] = done + np.arange(len(rows))
            done += len(rows)
    return Outputs(scores, sides, aspects, Links.join(links).take(link_rows))


def praise_odds(scores: Tensor) -> Tensor:
    """Weigh four and five stars against one and two."""
    return scores[:, 3:].logsumexp(dim=1) - scores[:, :2].logsumexp(dim=1)
