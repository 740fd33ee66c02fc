from itertools import product

import numpy as np
import pytest

from yingping.hmm.observations import Observations
from yingping.hmm.polarity import FEATURES, _forward_backward, fit_polarity


def test_forward_backward_agrees_with_enumeration(observations):
    short = observations.take(observations.lengths <= 6)
    chance = np.random.default_rng(1)
    evidence, stay = chance.normal(size=len(short.head)), chance.uniform(0.5, 0.99, (5, 2))
    posterior, (kept_blame, kept_praise) = _forward_backward(short, evidence, stay)
    for start, length in zip(short.bounds, short.lengths, strict=False):
        rows = slice(start, start + length)
        paths = np.array(list(product([0, 1], repeat=length)))
        keeps = paths[:, 1:] == paths[:, :-1]
        chances = stay[short.relation[rows][1:], paths[:, :-1]]
        mass = np.exp(paths @ evidence[rows]) * np.where(keeps, chances, 1 - chances).prod(axis=1)
        mass /= mass.sum()
        assert 1 / (1 + np.exp(-posterior[rows])) == pytest.approx(mass @ paths, abs=1e-5)
        assert kept_praise[rows][1:] == pytest.approx(mass @ (keeps * paths[:, 1:]), abs=1e-5)
        assert kept_blame[rows][1:] == pytest.approx(mass @ (keeps * (1 - paths[:, 1:])), abs=1e-5)


@pytest.mark.parametrize("iterations", [0, 2])
def test_a_word_carries_its_polarity_into_a_new_pair(observations, iterations):
    praise, blame, new = 5000, 6000, 7000
    labels = np.arange(len(observations)) % 3 - 1
    observations.dependent[observations.bounds[:-1]] = np.where(labels == 1, praise, blame)
    model = fit_polarity(observations, labels, np.ones(len(labels)), 5, iterations)
    words = np.array([praise, blame, new], np.uint32)
    features = model.features(
        Observations(np.arange(4), words, np.full(3, new), np.array([1, 1, 0]))
    )
    good, bad, unknown = features[:, FEATURES.index("pair")]
    assert good > 1 and bad < -1 and unknown == pytest.approx(0, abs=1e-6)
    assert np.isfinite(features).all()


def test_baum_welch_learns_at_which_relation_reviews_turn():
    good, bad, plain, contrast = 10, 20, 1, 2
    words = [[good] * 4, [bad] * 4] * 300 + [[bad, bad, good, good], [good, good, bad, bad]] * 100
    relations = [[plain] * 4] * 600 + [[plain, plain, contrast, plain]] * 200
    words, relations = np.ravel(words).astype(np.uint32), np.ravel(relations)
    labels = np.array([1, 0] * 400)
    observations = Observations(np.arange(0, 3201, 4), words, words, relations)
    stay = fit_polarity(observations, labels, np.ones(800), 3, iterations=5).stay
    assert stay[contrast].max() < stay[plain].min()
