import numpy as np
import pytest

from tests import corpus
from yingping.core.errors import YingpingError
from yingping.hmm.symbol_names import names_from_pairs
from yingping.hmm.tables import HmmTables
from yingping.model.model import bundled_model


@pytest.fixture(scope="module")
def tables():
    return HmmTables()


def test_names_found_from_words_are_those_of_real_pairs(tables):
    model = bundled_model()
    texts = [review["text"] for review in corpus.invented_reviews(100)]
    true = names_from_pairs(model.hmm, [model.reader.pairs(model.reader.parse(texts))])
    met = [(a, b) for a, b in zip(true, tables.symbols, strict=True) if "→" in a]
    assert len(met) > 40
    assert all(a == b or b.startswith("#") for a, b in met)
    assert tables.symbols.is_unique
    assert tables.symbols.str.startswith("#").mean() < 0.1


def test_formula_2_can_be_worked_from_the_labelled_tables(tables):
    vector, pi = tables.vector("剧情", "拖沓"), tables.pi["pi"]
    joint = tables.B[vector.attrs["symbol"]] * pi
    gamma = (tables.A.T @ (joint / joint.sum())) * pi
    assert vector.attrs["symbol"] == "剧情→拖沓"
    assert np.allclose(vector["gamma"], gamma)
    assert np.allclose(tables.gamma.loc["剧情→拖沓"], gamma)
    assert np.allclose(vector["mhmm"], np.exp(gamma) / np.exp(gamma).sum())
    assert vector.equals(tables.vector("劇情", "拖沓"))


def test_a_new_pair_backs_off(tables):
    assert tables.vector("剧情", "甲乙丙丁").attrs["symbol"] == "剧情→*"
    assert tables.vector("甲乙丙丁", "戊己庚辛", "Exp").attrs["symbol"] == "(Exp)"
    with pytest.raises(YingpingError, match="Give the pair's relation"):
        tables.vector("甲乙丙丁", "戊己庚辛")


def test_a_relation_goes_by_any_of_its_names(tables):
    most = tables.emitted("mDegr", 5)
    assert most.tolist() == tables.B.loc["mDegr"].nlargest(5).tolist()
    assert most.equals(tables.emitted("程度标记", 5))
    with pytest.raises(YingpingError, match="no relation"):
        tables.emitted("剧情")


def test_a_texts_features_stand_beside_its_pairs(tables):
    found = tables.features("剧情太拖沓").set_index("dependent")
    assert found.loc["剧情", "symbol"] == "剧情→拖沓"
    assert found.loc["剧情", "polarity_pair"] < 0
    assert tables.features("").empty
