"""How far a network's clauses and links are from their labels."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from yingping.model.heads import LONGEST_TARGET, REACH, Heads, Reading
from yingping.model.training.soft_labels import SoftLabels
from yingping.opinions.links import BLAMING, FIRST, LAST, PRAISING

# A label marks one opinion word, and another may serve too.
_UNMARKED_CREDIT = 0.05
_CANDIDATE_LOSS = 0.5
_LENGTH_LOSS = 0.3


def head_loss(reading: Reading, labels: SoftLabels, heads: Heads | None) -> Tensor:
    """Sum the cross-entropy over the clauses and words of one batch."""
    clauses, device = labels.clauses, reading.stars.device
    is_found, rows = reading.places.clause_rows(clauses.bounds[:-1], clauses.bounds[1:])
    found, sides, aspects = (
        torch.from_numpy(each).to(device)
        for each in (np.flatnonzero(is_found), clauses.sides[rows], clauses.aspects[rows])
    )
    loss = -(sides * reading.sides[found].log_softmax(dim=1)).sum()
    if heads is None or reading.aspects is None:
        return loss
    loss += binary_cross_entropy_with_logits(reading.aspects[found], aspects, reduction="sum")
    return loss + _link_loss(reading, labels, heads)


def _link_loss(reading: Reading, labels: SoftLabels, heads: Heads) -> Tensor:
    places, words = reading.places, labels.links.words.astype(int)
    rows = labels.links.per_item(places.bounds[:-1]) + words[:, LAST]
    lengths = np.minimum(words[:, LAST] - words[:, FIRST], LONGEST_TARGET - 1)
    offsets = words[:, None, [BLAMING, PRAISING]] - words[:, None, [LAST]]
    # [label, offset, side]
    credits = np.where(offsets == np.arange(-REACH, REACH + 1)[:, None], 1, _UNMARKED_CREDIT)
    arrays = labels.has_links, rows, lengths, np.log(credits, dtype="f"), labels.links.chances
    has_links, last, length, credit, chances = (
        torch.from_numpy(each).to(reading.stars.device) for each in arrays
    )

    odds, is_candidate = heads.candidates(reading)
    is_known, weights = has_links[places.text], chances.sum(dim=1)
    wanted = torch.zeros_like(odds).index_add(0, last, weights).clamp(max=1)
    loss = binary_cross_entropy_with_logits(odds, wanted, is_known.float(), reduction="sum")

    is_paired = (is_candidate & is_known).index_fill(0, last, True)
    links, length_scores = heads.score_pairs(reading, torch.nonzero(is_paired)[:, 0])
    labelled = is_paired.cumsum(dim=0)[last] - 1
    wrong_length = -length_scores[labelled].log_softmax(dim=1).gather(1, length[:, None])[:, 0]
    # A target's odds are the sum of its links' odds, so its opinion word need not be marked.
    marked = (links[labelled] + credit).logsumexp(dim=1)
    linking = softplus(links.logsumexp(dim=1)).sum() - (chances * marked).sum()
    return _CANDIDATE_LOSS * loss + _LENGTH_LOSS * (weights * wrong_length).sum() + linking
