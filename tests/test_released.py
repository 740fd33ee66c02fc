"""What a release stored must open, whole, ever after. Never remake the files in released/."""

import json
import shutil
from pathlib import Path

import pytest

import yingping
from storage.reviews import ReviewStore

FORMATS = sorted((Path(__file__).parent / "released").iterdir())


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_released_model_gives_the_verdicts_that_it_gave(stored):
    verdicts = json.loads((stored / "verdicts.json").read_bytes())
    chances = yingping.load(stored / "model").p_positive(list(verdicts))
    assert chances == pytest.approx(list(verdicts.values()), abs=1e-4)


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_released_reviews_open_whole(stored, workspace):
    shutil.copytree(stored / "reviews", workspace.root / "reviews")
    reviews = ReviewStore(workspace).read().to_pandas()
    assert (len(reviews), reviews.film.nunique(), reviews.text.nunique()) == (240, 12, 240)
    assert set(reviews.stars.dropna()) == {1, 2, 3, 4, 5}
