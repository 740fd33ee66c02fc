import json
import shutil

import numpy as np
import pandas as pd
import pytest
from parsel import Selector

import yingping
from flows import api
from flows.stages import training
from storage.models import ModelRegistry
from storage.reviews import ReviewStore
from storage.shards import read_shard, read_table
from storage.workspace import BusyError
from tasks.clean import clean
from tasks.engine.pipeline import Pipeline
from tasks.outputs.cleaned import read_partition, texts_of
from tasks.parse import parse
from tasks.trained_model import stored_inputs
from tests import corpus
from tests.corpus import ran
from tests.douban_site import Comment, DoubanSite, Film
from yingping.core.errors import YingpingError
from yingping.hmm.features import Features
from yingping.text.clauses import Clauses

STAGES = [
    "clean",
    "split",
    "parse",
    "pairs",
    "vectors",
    "hmm",
    "features",
    "train",
    "evaluate",
    "report",
]


def artifacts(workspace, *overrides):
    pipeline = Pipeline(workspace, workspace.settings(overrides))
    pipeline.plan(training)
    return pipeline.artifacts


def test_from_a_crawl_to_a_prediction(workspace, prefect_api, cli):
    films = [Film(str(100 + n), f"影片{n}") for n in range(8)]
    for number, review in enumerate(corpus.invented_reviews(160)):
        films[number % 8].comments.append(Comment(number + 1, review["text"], review["stars"]))
    with DoubanSite(films) as site:
        overrides = [word for setting in site.settings for word in ("--set", setting)]
        assert cli("crawl", *(film.id for film in films), *overrides)[0] == 0
    (workspace.root / "yingping.toml").write_text("\n".join(corpus.SMALL))

    first, second = (json.loads(cli("run", "--json")[1]) for _ in range(2))

    assert [(each["name"], each["state"]) for each in first["stages"]] == [
        (s, "ran") for s in STAGES
    ]
    assert {each["state"] for each in second["stages"]} == {"cached"}
    assert second["model"] == first["model"]
    assert first["summaries"]["split"]["by"] == "film"
    _, out, _ = cli("predict", "剧情很精彩", "剧情很糟糕", "--model", first["model"], "--json")
    assert [each["sentiment"] for each in json.loads(out)] == ["positive", "negative"]


def test_the_model_beats_the_majority_class(trained_once):
    scores = trained_once[1].summaries["evaluate"]
    assert scores["model"]["accuracy"] > 0.9 > scores["majority"]["accuracy"]
    assert scores["ngrams"]["n"] == scores["model"]["n"]


def test_a_training_setting_reruns_from_train_and_prefect_shows_the_rest_as_cached(
    trained, prefect
):
    assert ran(api.run(trained.root, ["train.epochs=1"])) == STAGES[7:]
    states, keys = prefect.last_run(trained, tasks=len(STAGES) + 1)
    assert [states[name] for name in STAGES] == ["Cached"] * 7 + ["Completed"] * 3
    assert keys >= {"cleaning", "metrics", "promotion"}


def test_only_and_from(trained):
    only = api.run(trained.root, only="hmm")
    assert [(stage.name, stage.state) for stage in only.stages] == [("hmm", "ran")]
    assert ran(api.run(trained.root, start="evaluate")) == ["evaluate", "report"]
    with pytest.raises(YingpingError, match="train reads hmm"):
        api.run(trained.root, ["hmm.iterations=1"], only="train")
    with pytest.raises(YingpingError, match="no stage hmmm"):
        api.run(trained.root, only="hmmm")


def test_the_same_data_settings_and_seed_give_the_same_model(trained, trained_once):
    result = api.run(trained.root, force=True)
    assert ran(result) == STAGES
    assert result.model.name == trained_once[1].model.name


def test_damaged_and_deleted_outputs_are_rebuilt_and_nothing_after_them(trained, trained_once):
    before = artifacts(trained)
    shard = before["parse"] / "part-00000.parquet"
    shard.write_bytes(shard.read_bytes()[:200])
    shutil.rmtree(before["hmm"].folder)
    (trained.models / trained_once[1].model.name / "network.safetensors").unlink()

    result = api.run(trained.root)

    assert ran(result) == ["parse", "hmm"]
    assert yingping.load(result.model).predict(["很精彩"])


def test_new_reviews_cost_only_their_own_parsing(trained):
    before = read_table(artifacts(trained)["parse"] / "part-00000.parquet")
    corpus.store(trained, [{"text": "新来的评论很精彩", "stars": 5}, {"text": "！！", "stars": 1}])
    pipeline = Pipeline(trained, trained.settings())
    cleaned = clean(pipeline)

    reusing = parse(pipeline, cleaned)

    assert cleaned.summary["dropped"] == {"no_words": 1, "duplicate": 0}
    assert reusing.summary == {"parsed": 1, "reused": len(before)}
    assert pipeline.build(parse, [cleaned], afresh=True).digest == reusing.digest


def test_no_training_reviews_features_saw_its_own_label(trained):
    def features():
        pipeline = Pipeline(trained, trained.settings())
        return read_shard(Features, corpus.features(pipeline) / "part-00000.parquet")

    partition, before = read_partition(artifacts(trained)["split"]), features()
    row = np.flatnonzero(partition.train & (partition.labels == 1))[0]
    review = ReviewStore(trained).read().slice(row, 1).to_pylist()[0]
    corpus.store(trained, [review | {"stars": 1}])

    after = features()

    assert read_partition(artifacts(trained)["split"]).labels[row] == 0
    np.testing.assert_array_equal(after.text(row).polarity, before.text(row).polarity)
    assert not np.array_equal(after.polarity, before.polarity)


def test_training_and_prediction_turn_a_text_into_the_same_inputs(trained, tmp_path):
    (tmp_path / "names.txt").write_text("很精彩", encoding="utf-8")
    (tmp_path / "stop.txt").write_text("非常", encoding="utf-8")
    lists = [
        f"text.dictionary={tmp_path / 'names.txt'}",
        f"text.stop_words={tmp_path / 'stop.txt'}",
    ]
    awkward = [
        {"film": f"影片{n}", "text": f"第{n}遍 ＯＫ，劇情很精彩精彩精彩！！👍", "stars": 5}
        for n in range(12)
    ]
    corpus.store(trained, awkward)
    moved = shutil.copytree(api.run(trained.root, lists).model, tmp_path / "elsewhere")
    stored = artifacts(trained, *lists)
    (tmp_path / "names.txt").unlink()
    model, partition = yingping.load(moved), read_partition(stored["split"])

    in_training = stored_inputs(model, stored["clean"], stored["parse"], stored["features"])
    texts = texts_of(stored["clean"], np.ones(len(in_training), bool))
    _, words = model.read(texts)
    in_prediction = model.inputs(words, Clauses.of(texts))

    assert "很精彩" in words.word.distinct
    np.testing.assert_array_equal(in_training.ids, in_prediction.ids)
    held_out = in_training.per_item(~partition.train)
    np.testing.assert_array_equal(in_training.polarity[held_out], in_prediction.polarity[held_out])


def test_a_better_model_is_promoted_and_a_worse_one_is_not(workspace, prefect_api, cli):
    # Here the words mean the opposite of what the bundled model has learned.
    opposite = corpus.invented_reviews(720, films=36, praise=corpus.BLAME, blame=corpus.PRAISE)
    corpus.store(workspace, opposite)
    better = api.run(workspace.root, corpus.SMALL)
    worse = api.run(workspace.root, [*corpus.SMALL, "train.model=mhmm", "train.epochs=1"])

    assert better.is_current and "for the bundled model" in better.decision
    assert not worse.is_current and worse.decision.startswith("Not put in use")
    assert f"yingping models use {worse.model.name}" in worse.decision
    assert "vectors" not in [stage.name for stage in worse.stages]
    small = [f"--set={each}" for each in [*corpus.SMALL, "train.model=mhmm", "train.epochs=1"]]
    assert "yingping run --set train.start_from=current" in cli("run", *small)[1]
    _, _, said = cli("predict", "好")
    assert f"Using the model in {better.model}" in said
    assert f"{worse.model.name}, is not in use" in said

    assert cli("models", "use", worse.model.name)[0] == 0
    assert json.loads(cli("models", "rollback", "--json")[1])["current"] == better.model.name
    assert "in use" in cli("models", "delete", better.model.name)[2]
    cli("models", "rollback")
    assert cli("models", "delete", better.model.name)[0] == 0
    api.run(workspace.root, corpus.SMALL, only="evaluate")
    assert ModelRegistry(workspace).index().current == "bundled"


def test_a_few_labels_adapt_the_bundled_model(workspace, prefect_api):
    slang = corpus.invented_reviews(200, praise=["咕噜", "嗒嗒"], blame=["噼啪", "咔嚓"])
    corpus.store(workspace, slang)

    result = api.run(workspace.root, ["train.start_from=bundled"])

    assert ran(result) == [stage for stage in STAGES if stage != "vectors"]
    assert result.summaries["evaluate"]["model"]["accuracy"] > 0.85
    good, bad = yingping.load(result.model).p_positive(["太精彩了", "烂片，浪费时间"])
    assert good > 0.5 > bad

    page = Selector(result.report.read_text(encoding="utf-8"))
    assert f"{result.model.name} was adapted from another" in page.css(".lead::text").get()
    assert "HMM is that of the model it started from" in page.css("#transitions").get()
    cells = page.css(".confusion td[class]::text").getall()
    assert sum(map(int, cells)) == result.summaries["evaluate"]["model"]["n"]
    assert len(page.css("svg")) == 5 and len(page.css("#comparison tbody tr")) == 3
    # The figures must be this run's, not those that the bundled model came with.
    figures = json.loads(result.report.with_suffix(".json").read_bytes())
    assert 0 < figures["reviews"] <= result.summaries["split"]["train"]["reviews"]
    assert figures["history"] != yingping.load().record["history"]


def test_a_model_trains_further_on_the_store_that_it_came_from(workspace, prefect_api):
    corpus.store(workspace, corpus.invented_reviews())
    first = api.run(workspace.root, corpus.SMALL)
    slang = corpus.invented_reviews(200, seed=1, praise=["咕噜", "嗒嗒"], blame=["噼啪", "咔嚓"])
    corpus.store(workspace, slang)

    result = api.run(workspace.root, [f"train.start_from={first.model}"])

    before, after = yingping.load(first.model), yingping.load(result.model)
    assert result.summaries["evaluate"]["model"]["accuracy"] > 0.85
    assert after.record["settings"]["start_from"] and after.lexicon.words == before.lexicon.words
    assert len(after.polarity.keys[0]) > len(before.polarity.keys[0])
    assert not after.network.words.weight.equal(before.network.words.weight)
    assert after.record["history"][0]["epoch"] == 0


def test_doubtful_ratings_never_judge(workspace, prefect_api):
    reviews = corpus.invented_reviews()
    doubtful = [each | {"source": "noisy.csv", "stars": 5} for each in reviews[:110]]
    corpus.store(workspace, doubtful + reviews[110:])

    result = api.run(workspace.root, [*corpus.SMALL, 'train.doubtful=["noisy.csv"]'])

    (partition,) = map(pd.read_parquet, workspace.root.glob("artifacts/split/*/sides.parquet"))
    held = partition[(partition.side == "validation") & (partition.label >= 0)]
    assert result.summaries["split"]["by"] == "film" and held.is_doubtful.any()
    assert result.summaries["train"]["validation"]["n"] == (~held.is_doubtful).sum()
    with pytest.raises(YingpingError, match=r"names nosy\.csv"):
        api.run(workspace.root, [*corpus.SMALL, 'train.doubtful=["nosy.csv"]'])


def test_a_busy_workspace_is_refused(trained):
    with trained.lock("run"), pytest.raises(BusyError, match="busy with another run"):
        api.run(trained.root)


def test_prune_keeps_what_is_needed(trained, cli):
    api.run(trained.root, ["train.epochs=1"])
    unused = artifacts(trained, "train.epochs=1")["train"].folder
    api.run(trained.root)
    kept = sorted([*trained.reviews.rglob("*"), *trained.models.rglob("*")])

    assert str(unused) in json.loads(cli("prune", "--dry-run", "--json")[1])["removed"]
    with trained.lock("run"):
        assert "busy" in cli("prune")[2]
    assert unused.exists()
    assert cli("prune")[0] == 0

    assert not unused.exists()
    assert ran(api.run(trained.root)) == []
    assert sorted([*trained.reviews.rglob("*"), *trained.models.rglob("*")]) == kept


def test_compare_trains_each_classifier_as_a_cached_task(trained):
    quick = ["train.epochs=1", "train.learning_rate=0.02"]
    first = api.compare(trained.root, quick)
    second = api.compare(trained.root, quick, ["word2vec", "svm"], seeds=2)

    results = first["classifiers"]
    assert len(results) == 9
    assert results["default"]["auc"] > 0.9
    assert [each["name"] for each in second["stages"] if each["state"] == "ran"] == [
        "compare-word2vec-1",
        "compare",
    ]
    assert len(second["classifiers"]["word2vec"]["accuracy_by_seed"]) == 2
    assert "| Mean word2vec, SVM |" in (trained.reports / "comparison.md").read_text()


def test_a_model_of_one_film_is_not_put_in_use_however_it_scores_there(workspace, prefect_api):
    opposite = corpus.invented_reviews(400, films=1, praise=corpus.BLAME, blame=corpus.PRAISE)
    corpus.store(workspace, opposite)
    result = api.run(workspace.root, corpus.SMALL)
    assert result.summaries["evaluate"]["model"]["accuracy"] > 0.9
    assert not result.is_current and "too little evidence" in result.decision
