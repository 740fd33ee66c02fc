import math

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from yingping.core.settings import HmmSettings
from yingping.hmm.baum_welch import BatchedHMM, fit_hmm, from_labels
from yingping.hmm.mhmm import Hmm
from yingping.hmm.observations import Observations, choose_symbols, symbols_of

RELATIONS = ["?", "Agt", "Exp", "Desc", "Root"]


def test_formula_2_against_a_case_worked_by_hand():
    hmm = Hmm(
        ["Agt", "Exp"],
        symbol_keys=np.zeros(0, np.uint32),
        start=np.array([0.99, 0.01]),
        transitions=np.array([[0.7, 0.3], [0.4, 0.6]]),
        emissions=np.array([[0.5, 0.5], [0.25, 0.75]]),
        frequency=np.array([0.6, 0.4]),
    )
    # β ∝ (0.5 × 0.6, 0.25 × 0.4), so β = (0.75, 0.25).
    # Aᵀβ = (0.7 × 0.75 + 0.4 × 0.25, 0.3 × 0.75 + 0.6 × 0.25) = (0.625, 0.375).
    # γ = (0.625 × 0.6, 0.375 × 0.4) = (0.375, 0.15).
    first = np.array([0])
    assert hmm.gamma(first)[0] == pytest.approx([0.375, 0.15])
    share = 1 / (1 + math.exp(0.15 - 0.375))
    assert hmm.paper_vectors(first)[0] == pytest.approx([share, 1 - share])


def test_baum_welchs_objective_never_falls(observations):
    _, objective = fit_hmm(observations, RELATIONS, HmmSettings(iterations=15))
    assert len(objective) == 15
    assert np.diff(objective).min() > -1e-8
    assert objective[-1] > objective[0]


def test_the_batched_e_step_agrees_with_hmmlearns(observations, monkeypatch):
    monkeypatch.setattr("yingping.hmm.baum_welch._PAIRS_PER_BATCH", 700)
    keys = choose_symbols(observations, 3, 100)
    symbols = symbols_of(observations, keys, 5)
    ours, reference = (
        from_labels(kind, symbols, observations, (5, 5 + len(keys)))
        .set_params(n_iter=4)
        .fit(symbols[:, None], observations.lengths)
        for kind in (BatchedHMM, CategoricalHMM)
    )
    for name in ("startprob_", "transmat_", "emissionprob_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(reference, name), atol=1e-10)


def test_without_baum_welch_the_parsers_labels_stand(observations):
    hmm, _ = fit_hmm(observations, RELATIONS, HmmSettings(iterations=0))
    counts = np.bincount(observations.relation) + 1
    assert hmm.frequency == pytest.approx(counts / counts.sum())


def test_an_unseen_pair_backs_off_to_a_word_and_then_to_its_relation(observations, tmp_path):
    fit_hmm(observations, RELATIONS, HmmSettings())[0].save(tmp_path)
    hmm = Hmm.load(tmp_path)
    common, new = 2, 123_456
    dependent, head = np.array([[common, common, new, new, new], [common, new, common, new, new]])
    symbols = hmm.symbols(
        Observations(np.array([0, 5]), dependent, head, np.array([3, 3, 3, 3, 0]))
    )
    assert len(set(symbols)) == 5
    assert symbols[3:].tolist() == [3, 0]
    assert np.isfinite(hmm.spread_vectors(slice(None))).all()
    assert hmm.paper_vectors(symbols).sum(axis=1) == pytest.approx(1)


def test_texts_without_pairs_give_a_model_all_the_same(observations):
    hmm, _ = fit_hmm(observations.where(observations.head == 0), RELATIONS, HmmSettings())
    assert np.isfinite(hmm.spread_vectors(slice(None))).all()
