"""Learn which links are opinions from labels, some of which mark the target alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from yingping.columns import Integers, consecutive_batches
from yingping.opinions.grammar import Phrases, Role
from yingping.opinions.links import Links, find_links
from yingping.opinions.network import LinkNetwork
from yingping.opinions.polarity import Polarity
from yingping.opinions.vocabulary import Vocabulary
from yingping.parser.parses import Parses
from yingping.training import mixed_precision, set_learning_rate

_WORDS_PER_BATCH = 1200
_LEARNING_RATE = 0.004
_WEIGHT_DECAY = 0.1
# A label marks one word of its verdict, and another may serve too.
_UNMARKED_CREDIT = 0.05


class Lesson(NamedTuple):
    """A labelled target, with the place of the word that judges it if that was marked."""

    start: int
    end: int
    sentiment: str
    opinion_start: int = 0
    opinion_end: int = 0


@dataclass(frozen=True)
class _Batch:
    links: Links
    bag: Tensor
    """For each link, its target's bag: the words of one label together, any other word alone."""
    truth: Tensor
    """[bag, (blame, praise)]"""
    credit: Tensor
    """[link, (blame, praise)]: how far the link may account for its bag's label."""


def fit_networks(
    parses: Parses,
    labels: Sequence[Sequence[Lesson]],
    vocabulary: Vocabulary,
    polarity: Polarity,
    count: int,
    epochs: int,
) -> list[LinkNetwork]:
    order = np.random.default_rng(0).permutation(len(parses))
    batches = [
        _batch(parses.take(order[rows]), [labels[row] for row in order[rows]], vocabulary, polarity)
        for rows in consecutive_batches(parses.lengths[order], _WORDS_PER_BATCH)
    ]
    return [_fit(batches, epochs, seed) for seed in range(count)]


def _fit(batches: list[_Batch], epochs: int, seed: int) -> LinkNetwork:
    torch.manual_seed(seed)
    network = LinkNetwork()
    groups = [{"params": list(network.parameters()), "peak": _LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)
    steps = [index for _ in range(epochs) for index in torch.randperm(len(batches)).tolist()]
    for step, index in enumerate(steps):
        set_learning_rate(optimiser, step / len(steps))
        optimiser.zero_grad()
        _loss(network, batches[index]).backward()
        optimiser.step()
    return network.eval()


def _loss(network: LinkNetwork, batch: _Batch) -> Tensor:
    """A bag's odds of each sentiment are the sum of its links', so its opinion may be latent."""
    with mixed_precision(batch.truth.device):
        link, praise = network(batch.links)
    # [link, (blame, praise)]
    scores = link[:, None] + logsigmoid(torch.stack([-praise, praise], dim=1))
    odds, zeros = scores.clamp(max=20).exp(), torch.zeros_like(batch.truth)
    total, credited = (zeros.index_add(0, batch.bag, each) for each in (odds, odds * batch.credit))
    return (total.log1p() - batch.truth * (credited + 1e-9).log()).sum() / 100


def _batch(
    parses: Parses, labels: Sequence[Sequence[Lesson]], vocabulary: Vocabulary, polarity: Polarity
) -> _Batch:
    phrases = Phrases.of(parses)
    links = find_links(parses, phrases, vocabulary, polarity)
    bag = np.arange(len(phrases.role))
    truth = np.zeros((len(bag), 2), np.float32)
    credit = np.ones((len(links.target), 2), np.float32)
    for text, own in enumerate(labels):
        rows = np.arange(parses.bounds[text], parses.bounds[text + 1])
        for label in own:
            inside = _overlapping(parses, rows, label.start, label.end)
            if len(nouns := _last_run(inside[phrases.role[inside] == Role.CONTENT])):
                bag[nouns] = nouns[-1]
                truth[nouns[-1], side := int(label.sentiment == "positive")] = 1
                marked = _overlapping(parses, rows, label.opinion_start, label.opinion_end)
                own_links = np.arange(*np.searchsorted(links.target, [nouns[0], nouns[-1] + 1]))
                if (is_marked := np.isin(links.opinion[own_links], marked)).any():
                    credit[own_links[~is_marked], side] = _UNMARKED_CREDIT
    return _Batch(links, *map(torch.from_numpy, (bag[links.target], truth, credit)))


def _overlapping(parses: Parses, rows: Integers, start: int, end: int) -> Integers:
    return rows[(parses.start[rows] < end) & (parses.end[rows] > start)]


def _last_run(rows: Integers) -> Integers:
    """In 某某的演技, the target is 演技 and not its owner."""
    return np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)[-1]
