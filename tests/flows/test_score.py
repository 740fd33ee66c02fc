import json

import pyarrow.parquet as pq
import pytest

import yingping
from flows import api
from storage.reviews import ReviewStore
from tasks import score
from tasks.engine.pipeline import Pipeline
from tests import corpus


def test_only_new_reviews_are_scored_and_each_model_keeps_its_own(trained, trained_once, prefect):
    def counts(model):
        result = api.score(trained.root, model=model)
        return result["state"], result["scored"], result["reused"]

    own = trained_once[1].model.name
    assert counts(own) == ("ran", 240, 0)
    assert prefect.last_run(trained, tasks=1)[0] == {"score": "Completed"}
    assert counts("bundled") == ("ran", 240, 0)
    assert counts(own) == ("cached", 0, 240)
    corpus.store(trained, [{"text": "配乐很棒", "film": film} for film in "甲乙"])
    assert counts(own) == ("ran", 1, 240)
    with trained.lock("score"):
        assert counts(own) == ("cached", 0, 241)


def test_a_stopped_run_keeps_its_shards_and_reuse_changes_no_score(workspace, monkeypatch):
    for module in ("tasks.score", "storage.shards"):
        monkeypatch.setattr(f"{module}.ROWS_PER_SHARD", 10)
    reviews = corpus.invented_reviews(35)
    scored, score_shard = [], score.score_shard

    def stop_at_the_third(model, waiting, done):
        scored.append(pq.read_metadata(waiting).num_rows)
        if len(scored) == 3:
            raise KeyboardInterrupt
        score_shard(model, waiting, done)

    def build(afresh=False):
        artifact = Pipeline.ready(workspace, ["run.workers=1"]).build(score.score, (), afresh)
        return pq.read_table(sorted(artifact.folder.glob("part-*"))).to_pydict()

    monkeypatch.setattr(score, "score_shard", stop_at_the_third)
    corpus.store(workspace, reviews[:25])
    with pytest.raises(KeyboardInterrupt):
        build()
    build()
    corpus.store(workspace, reviews[25:])
    reusing = build()

    assert scored == [10, 10, 5, 5, 5, 5]
    afresh = build(afresh=True)
    assert reusing.pop("p_positive") == pytest.approx(afresh.pop("p_positive"), abs=1e-4)
    afresh["p_stars"] = [pytest.approx(each, abs=1e-3) for each in afresh["p_stars"]]
    for clause in (clause for own in afresh["clauses"] for clause in own):
        clause["p_sides"] = pytest.approx(clause["p_sides"], abs=1e-3)
    assert reusing == afresh


def test_a_stopped_runs_new_rows_do_not_pass_for_a_whole_shard(workspace, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    def build(afresh=False):
        return Pipeline.ready(workspace, ()).build(score.score, (), afresh)

    corpus.store(workspace, corpus.invented_reviews(8))
    build()
    corpus.store(workspace, corpus.invented_reviews(10))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("storage.artifacts.file_digests", stop)
        build()
    assert pq.read_metadata(build(afresh=True).folder / "part-00000.parquet").num_rows == 10


def test_export_adds_what_the_library_gives_and_still_imports_back(workspace, cli, tmp_path):
    texts = ["画面很美，但是剧情太拖沓", "周末去看的", "=1+1 配乐很棒"]
    corpus.store(workspace, [{"text": text, "stars": 3} for text in texts])
    assert cli("export", tmp_path / "scored.jsonl", "--scores")[0] == 0
    rows = list(map(json.loads, (tmp_path / "scored.jsonl").read_bytes().splitlines()))

    model = yingping.load()
    for row, verdict, opinions in zip(
        rows, model.predict(texts), yingping.opinions.extract(texts, model), strict=True
    ):
        assert row["p_positive"] == pytest.approx(verdict.p_positive, abs=1e-4)
        assert (row["sentiment"], row["trained_on"]) == (verdict.sentiment, False)
        assert json.loads(row["opinions"]) == list(map(vars, opinions))
    assert cli("export", tmp_path / "scored.csv", "--scores")[0] == 0
    before = ReviewStore(workspace).snapshot().fingerprint()
    assert json.loads(cli("import", tmp_path / "scored.csv", "--json")[1])["added"] == 0
    assert ReviewStore(workspace).snapshot().fingerprint() == before
