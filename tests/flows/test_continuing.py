"""Continuing from a trained model. All but the last test run the stages without Prefect."""

import json

import numpy as np
import pandas as pd
import pytest

import yingping
from flows.retrain import retrain
from flows.stages import training
from storage.corrections import Corrections, Entry
from storage.models import ModelRegistry
from storage.shards import read_shard, read_table
from tasks.clean import clean
from tasks.engine.pipeline import Pipeline
from tasks.new_labels import attempt_of, reason_to_wait
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.split import split
from tests import corpus
from yingping.core.errors import YingpingError
from yingping.core.folders import DEMO_REVIEWS
from yingping.core.settings import TrainSettings
from yingping.estimator import fine_tune
from yingping.hmm.features import Features, featurise
from yingping.hmm.polarity import FEATURES
from yingping.model.analysis import analyse
from yingping.model.model import bundled_model
from yingping.summary.corrections import Correction

SLANG = {"praise": ["咕噜", "嗒嗒"], "blame": ["噼啪", "咔嚓"]}


def continued(workspace, start, *overrides):
    pipeline = Pipeline(workspace, workspace.settings([f"train.start_from={start}", *overrides]))
    training(pipeline)
    return pipeline.artifacts, yingping.load(pipeline.artifacts["train"] / "model")


def test_the_hmms_of_the_starting_model_are_refined_and_no_label_reaches_its_own_features(
    workspace,
):
    reviews = corpus.invented_reviews(400)
    stars = np.random.default_rng(0).choice([1, 5], len(reviews)).tolist()
    corpus.store(workspace, [r | {"stars": s} for r, s in zip(reviews, stars, strict=True)])
    pipeline = Pipeline(workspace, workspace.settings(["train.start_from=bundled"]))

    stored = read_shard(Features, corpus.features(pipeline) / "part-00000.parquet")

    base, made = yingping.load(), pipeline.artifacts
    hmm = type(base.hmm).load(made["hmm"].folder)
    assert np.array_equal(hmm.symbol_keys, base.hmm.symbol_keys)
    assert 0 < np.abs(hmm.transitions - base.hmm.transitions).max() < 0.05
    polarity = type(base.polarity).load(made["features"] / "polarity.safetensors")
    partition = read_partition(made["split"])
    pairs = base.reader.pairs(base.reader.parse(texts_of(made["clean"], None)))

    def leak(features):
        """How far the change in a review's features follows its own label, which is random."""
        change = features.polarity - featurise(pairs, hmm, base.polarity).polarity
        odds = np.add.reduceat(change[:, FEATURES.index("pair")], features.bounds[:-1])
        return np.corrcoef(odds[partition.train], partition.labels[partition.train])[0, 1]

    assert leak(stored) < 0.1 < 0.2 < leak(featurise(pairs, hmm, polarity))


def test_a_corrected_verdict_is_learned_whichever_side_its_film_is_on(workspace):
    corpus.store(workspace, corpus.invented_reviews())

    def sides():
        pipeline = Pipeline(workspace, workspace.settings(["train.start_from=current"]))
        cleaned = clean(pipeline)
        ids = read_table(cleaned / "reviews.parquet")["id"].to_numpy()
        return pipeline, ids, read_partition(split(pipeline, cleaned))

    pipeline, ids, before = sides()
    ModelRegistry(workspace).record_attempt(*attempt_of(pipeline))
    assert reason_to_wait(pipeline)
    rows = [np.flatnonzero(side & (before.labels == 1))[0] for side in (before.test, before.train)]
    with Corrections.changing(workspace) as stored:
        for number, grade in enumerate(["bad", "middling"]):
            verdict = Correction("verdict", ids[rows[number]], (grade,))
            stored.entries.append(Entry(number=number, film=None, correction=verdict))

    pipeline, _, after = sides()

    assert not reason_to_wait(pipeline)
    assert after.labels[rows].tolist() == [0, -1] and after.stars[rows[1]] == 3
    met = np.sort([*after.keys[rows], *np.arange(100, dtype=np.uint64)])
    assert after.to_learn(met)[rows].all()


def test_a_few_bad_reviews_among_many_good_ones_do_not_tilt_the_ngrams_to_praise():
    base, texts = bundled_model(), pd.read_csv(DEMO_REVIEWS)["text"].unique()
    # The labels follow the model's own chances, so they have nothing to teach it.
    labels = (np.random.default_rng(0).random(len(texts)) < base.p_positive(texts)).astype(np.int8)
    rows = np.r_[np.flatnonzero(labels == 1)[:200], np.flatnonzero(labels == 0)[:25]]
    others = np.delete(np.array(texts, object), rows).tolist()

    tuned = fine_tune(base, list(texts[rows]), labels[rows], TrainSettings())

    assert np.mean(tuned.ngrams.log_odds(others) - base.ngrams.log_odds(others)) < 0.1
    assert abs(np.mean(tuned.p_positive(others) - base.p_positive(others))) < 0.02


def test_a_named_model_refuses_another_shape(trained, trained_once):
    with pytest.raises(YingpingError, match=r"has train\.width = 12"):
        continued(trained, trained_once[1].model, "train.width=20")


def test_the_schedule_continues_from_the_model_in_use_and_waits_for_labels(
    workspace, prefect_api, cli
):
    corpus.store(workspace, corpus.invented_reviews(480, **SLANG))
    (workspace.root / "yingping.toml").write_text("train.width = 12")
    first = retrain(str(workspace.root), continues=True)
    registry = ModelRegistry(workspace)
    evidence = registry.index().models[first.model.name].evidence
    assert first.is_current and evidence["rival"] == "bundled"
    held_out = [first.summaries["split"][side]["labelled"] for side in ("validation", "test")]
    assert evidence["reviews"] == sum(held_out)
    assert f"{evidence['score']:.1%} right against {evidence['rival_score']:.1%}" in first.decision

    corpus.store(workspace, [{"text": "又看了一遍，还是咕噜", "stars": 5}])
    assert "too few new labels: 1," in retrain(str(workspace.root), continues=True).decision
    assert "too few new labels" in cli("run", "--set", "train.start_from=current")[1]

    corpus.store(workspace, corpus.invented_reviews(200, seed=1))
    second = json.loads(cli("run", "--set", "train.start_from=current", "--json")[1])
    assert second["summaries"]["parse"]["parsed"] == 201
    before, after = yingping.load(first.model), yingping.load(second["model"])
    assert np.isin(before.trained_keys, after.trained_keys).all()
    assert f"for model {first.model.name}" in second["decision"]
    # Each step is taken from the same start, so that steps do not add up.
    assert second["summaries"]["train"]["origin"] == "bundled"
    assert np.array_equal(after.calibration, yingping.load().calibration)
    # It has the bundled model's way with clauses, so a summary need not read texts twice.
    assert after.clauses_of == yingping.load().clauses_of
    own, bundled = (analyse(each, ["画面很美"])["clauses"] for each in (after, yingping.load()))
    assert own != bundled
