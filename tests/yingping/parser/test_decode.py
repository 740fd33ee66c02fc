from itertools import product

import numpy as np
import pytest

from tests.yingping.parser.trees import is_tree
from yingping.parser.decode import best_trees


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5])
def test_the_decoder_finds_what_enumeration_finds(length):
    trees = np.array([t for t in product(range(length + 1), repeat=length) if is_tree(t)])
    scores = np.random.default_rng(length).normal(size=(200, length, length + 1)).astype("f4")
    totals = scores[:, np.arange(length), trees].sum(axis=2)
    assert best_trees(scores).tolist() == trees[totals.argmax(axis=1)].tolist()


@pytest.mark.parametrize("levels", [1, 2, 1000])
def test_long_sentences_and_tied_scores_give_trees(levels):
    scores = np.random.default_rng(0).integers(0, levels, (20, 48, 49)).astype("f4")
    assert all(map(is_tree, best_trees(scores).tolist()))


def test_padding_changes_no_tree():
    chance = np.random.default_rng(0)
    scores, lengths = chance.normal(size=(200, 9, 10)).astype("f4"), chance.integers(1, 10, 200)
    for own, length, heads in zip(scores, lengths, best_trees(scores, lengths), strict=True):
        assert heads[:length].tolist() == best_trees(own[None, :length, : length + 1])[0].tolist()
