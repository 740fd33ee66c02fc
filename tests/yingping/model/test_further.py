import numpy as np
import pytest

import yingping
from tests import corpus
from yingping.core.keys import text_keys
from yingping.core.progress import no_progress
from yingping.core.settings import FeatureSettings
from yingping.corpus.partition import Partition
from yingping.hmm.polarity import FEATURES
from yingping.model.training import adapt
from yingping.model.training.further import holds_its_reviews, start_anew


def all_training(texts, labels):
    ones, never = np.ones(len(texts)), np.zeros(len(texts), bool)
    films = np.full(len(texts), None)
    return Partition(
        films, text_keys(texts), labels, ones * np.nan, ones, never, ~never, never, never, never
    )


@pytest.mark.parametrize(("held", "expected"), [(100, True), (95, True), (50, False), (0, False)])
def test_a_model_starts_anew_only_where_little_of_its_data_is_missing(held, expected):
    model, texts = yingping.load(), [f"第{n}条" for n in range(300)]
    model.trained_keys = np.sort(text_keys(texts[:100]))
    there = texts[100 - held :]
    assert holds_its_reviews(model, all_training(there, np.zeros(len(there), int))) is expected


def test_starting_anew_hides_each_label_from_its_own_features_and_rehearses_clauses():
    model, texts = yingping.load(), [each["text"] for each in corpus.invented_reviews(400)]
    labels = np.random.default_rng(0).integers(2, size=len(texts))

    made = start_anew(model, texts, all_training(texts, labels), FeatureSettings(), no_progress)

    def leak(inputs):
        odds = np.add.reduceat(inputs.polarity[:, FEATURES.index("pair")], inputs.bounds[:-1])
        return np.corrcoef(odds, labels)[0, 1]

    assert leak(made.inputs) < 0.1 < 0.2 < leak(model.read_inputs(texts)[1])
    rehearsed = np.flatnonzero(made.soft.clauses.lengths)
    own = yingping.load().judge([texts[row] for row in rehearsed]).clauses.p_sides
    assert np.mean(made.soft.clauses.sides.argmax(axis=1) == own.argmax(axis=1)) > 0.8
    assert not made.soft.is_known.any()


def test_adapting_neither_validates_on_met_texts_nor_shows_their_polarity(monkeypatch):
    model, texts = yingping.load(), [each["text"] for each in corpus.invented_reviews(60)]
    model.trained_keys = np.sort(text_keys(model.read(texts[:30])[0]))
    given = []
    monkeypatch.setattr(adapt, "train_model", lambda _, made, *rest: given.append(made))

    adapt.adapt(model, texts, np.arange(60) % 2)

    (made,) = given
    assert made.partition.validation.sum() == made.partition.validation[30:].sum() == 10
    assert [made.inputs.text(row).polarity.any() for row in range(60)] == [False] * 30 + [True] * 30
