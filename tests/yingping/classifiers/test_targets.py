from dataclasses import replace

import numpy as np
import pytest
import torch

from yingping.classifiers.examples import Examples, film_leans
from yingping.classifiers.inputs import Inputs
from yingping.classifiers.targets import targets_and_chances
from yingping.corpus.labels import balanced_weights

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


def test_drills_count_alike_in_both_classes_beside_lopsided_reviews():
    def examples(labels):
        inputs = Inputs(np.zeros(len(labels) + 1, int), np.zeros((0, 5)), np.zeros((0, 8)))
        return Examples.labelled(inputs, [], np.array(labels))

    both = examples([1] * 90 + [0] * 10).joined(examples([0, 1]), 0.5)
    assert balanced_weights(both.labels, both.weights)[-2:] == pytest.approx(0.5, abs=0.01)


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
