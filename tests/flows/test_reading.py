"""The reading graph: score, summarise, detect and render."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from flows import api
from flows.reporting import write_report
from flows.stages import Reading, reading, summarising
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tasks.outputs.frames import load_summary
from tests import corpus
from tests.release import DAYS, TURNING_DAY, turning_release


@pytest.fixture
def release(workspace):
    corpus.store(workspace, turning_release() + turning_release("对手")[:60])
    return workspace


def counts(workspace, **asked):
    made = summarising(Pipeline.ready(workspace, ()), Reading(**asked)).summary
    return made["summarised"], made["reused"]


def test_only_a_film_that_changed_is_summarised_again(release):
    assert counts(release) == (2, 0)
    before = api.summary(release.root)
    corpus.store(release, [{"film": "对手", "text": "配乐很棒", "stars": 4}])
    assert counts(release) == (1, 1)
    assert api.summary(release.root)[0] == before[0]
    assert counts(release, films=["山海"]) == (0, 1)


def test_a_notebook_can_count_every_figure_from_the_mentions(release):
    records, tables = api.summary(release.root), load_summary(release.root)
    rows = tables["mentions"].merge(tables["topics"][["film", "topic", "kind", "name"]])
    for record in records:
        assert record["themes"]
        for theme in record["themes"]:
            own = rows.query(
                "film == @record['film'] and name == @theme['name'] and kind == 'theme'"
            )
            assert (own.review.nunique(), sum(own.side == "blame")) == (
                theme["reviews"],
                theme["blame"],
            )


def test_each_stage_says_why_it_runs_and_can_be_rerun_alone(release, prefect):
    def stale():
        plans = Pipeline.ready(release, ["report.language=zh"]).plan(reading)
        return {each.name: each.reasons for each in plans if each.reasons}

    write_report(release.root)
    assert stale() == {"render": ["the setting report.language changed from en to zh"]}
    result = api.run(release.root, only="summarise")
    assert [(each.name, each.state) for each in result.stages] == [("summarise", "ran")]
    assert result.summaries["summarise"]["summarised"] == 2


def test_readers_wait_for_no_lock_and_two_builders_both_succeed(release):
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(api.summary, [release.root] * 2)
    with release.lock("score"), release.lock("summarise"):
        assert api.summary(release.root) == first == second


def test_a_replay_is_what_the_reviews_up_to_its_day_would_give(release, tmp_path, cli):
    earlier = Workspace(tmp_path / "earlier")
    corpus.store(earlier, turning_release()[:90] + turning_release("对手")[:60])
    corpus.store(release, [{"film": "无日期", "text": "好看"}])
    pages = []
    for place in (release, earlier):
        made = json.loads(cli("brief", "--as-of", DAYS[2], "--json", "--workspace", place.root)[1])
        pages.append((place.reports / "briefs" / f"brief-as-of-{DAYS[2]}.html").read_text("utf-8"))
        assert [film["reviews"] for film in made["films"]] == [90, 60]
    assert pages[0] == pages[1]


def test_texts_with_nothing_known_raise_no_turn(workspace, cli):
    unrated = [each | {"stars": None} for each in turning_release()[90:]]
    days = [datetime.fromisoformat(day) for day in DAYS]
    corpus.store(workspace, [each | {"time": day} for day in days[:3] for each in unrated])
    corpus.store(
        workspace, [{"film": "山海", "text": "。" * n, "time": days[3]} for n in range(1, 41)]
    )
    made = json.loads(cli("brief", "--json")[1])
    assert made["day"] == TURNING_DAY and "turn" not in [each["kind"] for each in made["alerts"]]


def test_no_users_name_reaches_a_report(workspace):
    texts = [f"回复@小明同学{n}:<b>剧情</b>很精彩 @小明同学{n}" for n in range(6)]
    corpus.store(workspace, [{"text": text} for text in texts])
    page = write_report(workspace.root)["file"].read_text("utf-8")
    assert "剧情很精彩" in page and "小明" not in page
    assert "小明" in ReviewStore(workspace).read()["text"][0].as_py()
