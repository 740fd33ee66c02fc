"""Learn which links are opinions from labels that mark only targets and their sentiment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

from yingping.columns import Integers, consecutive_batches
from yingping.opinions.grammar import Phrases, Role
from yingping.opinions.links import Links, find_links
from yingping.opinions.matching import Label
from yingping.opinions.network import LinkNetwork
from yingping.opinions.polarity import Polarity
from yingping.opinions.vocabulary import Vocabulary
from yingping.parser.parses import Parses
from yingping.training import set_learning_rate

_WORDS_PER_BATCH = 1200
_LEARNING_RATE = 0.006
_WEIGHT_DECAY = 0.1


@dataclass(frozen=True)
class _Batch:
    links: Links
    bag: Tensor
    """For each link, its target's bag: the words of one label together, any other word alone."""
    truth: Tensor
    """[bag, (blame, praise)]"""


def fit_networks(
    parses: Parses,
    labels: Sequence[Sequence[Label]],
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
    """A bag's odds of each sentiment are the sum of its links', so the opinion word is latent."""
    link, praise = network(batch.links)
    # [link, (blame, praise)]
    scores = link[:, None] + logsigmoid(torch.stack([-praise, praise], dim=1))
    sums = torch.zeros_like(batch.truth).index_add(0, batch.bag, scores.clamp(max=20).exp())
    odds = (sums + 1e-9).log()
    return (softplus(odds) - batch.truth * odds).sum() / 100


def _batch(
    parses: Parses, labels: Sequence[Sequence[Label]], vocabulary: Vocabulary, polarity: Polarity
) -> _Batch:
    phrases = Phrases.of(parses)
    links = find_links(parses, phrases, vocabulary, polarity)
    bag = np.arange(len(phrases.role))
    truth = np.zeros((len(bag), 2), np.float32)
    for text, own in enumerate(labels):
        rows = np.arange(parses.bounds[text], parses.bounds[text + 1])
        for label in own:
            inside = rows[(parses.start[rows] < label.end) & (parses.end[rows] > label.start)]
            if len(nouns := _last_run(inside[phrases.role[inside] == Role.CONTENT])):
                bag[nouns] = nouns[-1]
                truth[nouns[-1], int(label.sentiment == "positive")] = 1
    return _Batch(links, torch.from_numpy(bag[links.target]), torch.from_numpy(truth))


def _last_run(rows: Integers) -> Integers:
    """In 某某的演技, the target is 演技 and not its owner."""
    return np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)[-1]
