import numpy as np
import pytest
from sklearn import metrics as reference

from yingping.evaluation import metrics


def test_scores_agree_with_scikit_learn():
    chance = np.random.default_rng(0)
    p = chance.random(500).round(1)
    labels = (chance.random(500) < p).astype(int)
    scores = metrics.score(labels, p)
    assert scores["auc"] == pytest.approx(reference.roc_auc_score(labels, p))
    assert scores["macro_f1"] == pytest.approx(
        reference.f1_score(labels, p >= 0.5, average="macro")
    )
    for name in ("accuracy", "precision", "recall", "f1", "balanced_accuracy"):
        assert scores[name] == pytest.approx(getattr(reference, f"{name}_score")(labels, p >= 0.5))


def test_ece_of_a_case_worked_by_hand():
    # Two reviews at 0.95 on average, half of them positive; one at 0.2, negative.
    scores = metrics.score(np.array([1, 0, 0]), np.array([1.0, 0.9, 0.2]))
    assert scores["ece"] == pytest.approx((2 * 0.45 + 0.2) / 3)


def test_one_class_has_no_auc():
    assert metrics.score(np.array([1, 1]), np.array([0.9, 0.1]))["auc"] is None


def test_resampling_films_gives_wider_intervals_when_films_differ():
    labels, films = np.arange(400) % 2, np.arange(400) // 40
    p = np.where(films < 7, labels, 1 - labels).astype(float)
    by_film, by_review = (
        metrics.intervals(labels, [p], groups)["accuracy"] for groups in (films, np.arange(400))
    )
    assert by_film[0] < by_review[0] < 0.7 < by_review[1] < by_film[1]
