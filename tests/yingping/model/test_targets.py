from dataclasses import replace

import numpy as np
import pytest
import torch

from yingping.model.heads import Outputs
from yingping.model.inputs import Inputs
from yingping.model.training.examples import Examples, film_leans
from yingping.model.training.soft_labels import SoftLabels
from yingping.model.training.targets import targets_and_chances
from yingping.opinions.links import Links

CPU = torch.device("cpu")
SURE_PRAISE = torch.tensor([[-9.0, -9, 0, 9, 9]])


def verdict_loss(examples, row, scores, is_plain=False):
    targets, _ = targets_and_chances(examples, is_plain, CPU)
    return float(targets.take(np.array([row])).losses(scores)[0])


def test_drawing_by_chance_keeps_the_classes_even():
    labels = np.array([1] * 90 + [0] * 10)
    examples = replace(Examples.labelled(None, [], labels), weights=np.linspace(0.1, 1, 100))
    targets, chances = targets_and_chances(examples, False, CPU)
    blame, praise = chances @ targets.verdicts.numpy()
    assert blame == pytest.approx(praise)
    assert chances.sum() < 50 and chances.min() >= 1 / 3


def test_a_soft_label_counts_in_every_epoch_and_gets_no_lean():
    labels = np.array([1] * 90 + [0] * 10)
    inputs = Inputs(np.zeros(1, int), np.zeros((0, 6)), np.zeros((0, 8)))
    scores = np.log([[0.1, 0.1, 0.2, 0.3, 0.3]])
    outputs = Outputs(scores, np.zeros((0, 4)), np.zeros((0, 14)), Links.none(1))
    soft = SoftLabels.of_outputs(outputs, np.zeros(2, int), has_links=False)
    examples = Examples.labelled(inputs, [], labels).with_soft(inputs, ["还行"], soft)
    examples.leans[:] = 3
    assert targets_and_chances(examples, False, CPU)[1][-1] == 1
    entropy = -(0.25 * np.log(0.25) + 0.75 * np.log(0.75))
    assert verdict_loss(examples, 100, torch.tensor(scores)) == pytest.approx(entropy)


def test_a_doubtful_rating_costs_a_sure_network_little():
    examples = Examples.labelled(None, [], np.array([0, 0, 1, 1]))
    examples.is_doubtful[1] = True
    trusted, doubtful = (verdict_loss(examples, row, SURE_PRAISE) for row in (0, 1))
    assert trusted == pytest.approx(18, abs=0.01) and doubtful < 3


def test_a_films_lean_is_added_to_the_log_odds_except_in_plain_training():
    examples = replace(Examples.labelled(None, [], np.array([1, 0])), leans=np.array([2.0, 0]))
    even = torch.zeros(1, 5)
    assert verdict_loss(examples, 0, even) == pytest.approx(np.log1p(np.exp(-2)))
    assert verdict_loss(examples, 0, even, is_plain=True) == pytest.approx(np.log(2))


def test_films_lean_by_their_own_ratings_and_a_lone_film_does_not():
    films = np.array(["loved"] * 100 + ["hated"] * 100 + [None] * 2, object)
    labels, weights = np.array([1] * 100 + [0] * 100 + [1, 1]), np.ones(202)
    loved, hated, unnamed = film_leans(films, labels, weights, 0.5)[[0, 100, 200]]
    assert (loved, hated, unnamed) == pytest.approx([np.log(11) / 2, -np.log(11) / 2, 0], abs=0.01)
    assert not film_leans(films, labels, weights, 0).any()
    assert film_leans(np.full(202, "one", object), labels, weights, 1) == pytest.approx(0)
