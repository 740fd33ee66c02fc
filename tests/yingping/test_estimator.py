from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from tests import corpus
from yingping.estimator import SentimentClassifier

PLAIN = ["非常好看，太精彩了", "太难看了，烂片"]
SMALL_MODEL = Path(__file__).parents[1] / "released/format-1/model"


def labelled(count, **words):
    reviews = pd.DataFrame(corpus.invented_reviews(count, **words)).query("stars < 3 or stars > 3")
    return reviews["text"], reviews["stars"] > 3


def test_it_predicts_with_no_fit():
    classifier = SentimentClassifier()
    assert classifier.predict(PLAIN).tolist() == [1, 0]
    assert classifier.score(pd.DataFrame({"text": PLAIN}), [1, 0]) == 1
    assert classifier.predict_proba([None]).tolist() == [[0.5, 0.5]]


def test_fit_learns_new_words_and_leaves_the_bundled_model_alone():
    slang = {"praise": ["冰箱", "窗帘"], "blame": ["台灯", "沙发"]}
    texts, is_praise = labelled(200, **slang)
    labels = np.where(is_praise, "好评", "差评")
    before = SentimentClassifier().predict_proba(texts)
    fitted = SentimentClassifier(pos_label="好评").fit(texts[40:], labels[40:])

    assert fitted.score(texts[:40], labels[:40]) > 0.9
    assert np.array_equal(SentimentClassifier().predict_proba(texts), before)
    assert clone(fitted).classes_.tolist() == [0, 1]


def test_the_label_of_praise_is_found_whichever_way_the_labels_sort():
    texts, is_praise = labelled(30)
    fitted = SentimentClassifier(epochs=1).fit(texts, np.where(is_praise, "好评", "差评"))
    assert fitted.classes_.tolist() == ["好评", "差评"]
    assert fitted.predict(PLAIN).tolist() == ["好评", "差评"]
    assert fitted.predict_proba(PLAIN)[0, 0] > 0.5


def test_cross_validation():
    classifier = SentimentClassifier(epochs=1)
    scores = cross_val_score(
        classifier, *labelled(40), cv=2, scoring="roc_auc", error_score="raise"
    )
    assert scores.min() > 0.9


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([1, 3, 5], "3 classes"),
        ([1, 1, 1], "1 classes"),
        (["a", None, "b"], "missing"),
        ([0, 1], "inconsistent"),
    ],
)
def test_unusable_labels_are_refused(labels, cause):
    with pytest.raises(ValueError, match=cause):
        SentimentClassifier().fit(["好看", "难看", "一般"], labels)
