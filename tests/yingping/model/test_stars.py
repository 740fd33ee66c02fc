import numpy as np
import pytest

from tasks.clean import clean
from tasks.engine.pipeline import Pipeline
from tasks.outputs.cleaned import read_partition
from tasks.split import split
from tests import corpus
from yingping.model.stars import UNCALIBRATED, calibrate_stars, star_chances


def test_calibration_finds_each_ratings_share_and_keeps_a_choice_that_it_cannot_see():
    stars = np.repeat([1.0, 2, 3, 4, 5], [300, 100, 200, 1000, 3000])
    scores, even = np.zeros((len(stars), 5)), np.full(len(stars), 0.5)

    fitted = calibrate_stars(scores, even, stars, UNCALIBRATED)

    three = 200 / len(stars)
    wanted = np.array([0.75, 0.25, 0, 0.25, 0.75]) * (1 - three) / 2 + [0, 0, three, 0, 0]
    assert star_chances(scores, even, fitted)[0] == pytest.approx(wanted, abs=0.01)
    rows = stars != 3
    assert (calibrate_stars(scores[rows], even[rows], stars[rows], fitted)[0] == fitted[0]).all()


def test_a_split_by_text_leaves_three_stars_to_calibrate_on(workspace):
    corpus.store(workspace, corpus.invented_reviews(600, films=1))
    pipeline = Pipeline(workspace, workspace.settings())
    partition = read_partition(split(pipeline, clean(pipeline)))
    assert 0 < partition.middling_validation.sum() < 0.25 * np.sum(partition.stars == 3)
