"""What a release stored must open, whole, ever after. Never remake the files in released/.

format-3 is a workspace of 0.4.0, with what that release's commands gave on it. Its artifacts and
pages are left out, and the folder that it stood in is written as /home/analyst.
"""

import json
import os
import shutil
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

import yingping
from storage.briefs import BriefRecord
from storage.reviews import ReviewStore
from tasks.briefing.delivery import VARIABLE
from tests.release import Webhook
from yingping.model.analysis import analyse

FORMATS = sorted((Path(__file__).parent / "released").iterdir())
WHOLE = FORMATS[2]
MODEL, REVIEWS = "89d382ccf242", 512
STATED = [0.46, 0.04, 0.5]


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_released_model_gives_the_verdicts_that_it_gave(stored):
    verdicts = json.loads((stored / "verdicts.json").read_bytes())
    (description,) = stored.rglob("model.json")
    chances = yingping.load(description.parent).p_positive(list(verdicts))
    assert chances == pytest.approx(list(verdicts.values()), abs=1e-4)


def test_another_model_gives_the_verdicts_and_the_bundled_one_the_clauses():
    texts = ["画面很美，但是剧情太拖沓", "演技炸裂，结局仓促"]
    own, bundled = (analyse(yingping.load(each), texts) for each in (FORMATS[1] / "model", None))
    assert own["p_positive"] != bundled["p_positive"]
    assert own.select(["clauses", "opinions"]) == bundled.select(["clauses", "opinions"])


@pytest.mark.parametrize("stored", FORMATS[:2], ids=lambda folder: folder.name)
def test_released_reviews_open_whole(stored, workspace):
    shutil.copytree(stored / "reviews", workspace.root / "reviews")
    reviews = ReviewStore(workspace).read().to_pandas()
    assert (len(reviews), reviews.film.nunique(), reviews.text.nunique()) == (240, 12, 240)
    assert set(reviews.stars.dropna()) == {1, 2, 3, 4, 5}


@pytest.fixture
def ask(workspace, cli):
    """Runs a command on a copy of the released workspace, as on another machine."""
    shutil.copytree(WHOLE / "workspace", workspace.root)

    def run(*arguments):
        code, out, said = cli(*arguments, "--json")
        assert code == 0, said
        return json.loads(out)

    return run


def test_a_released_workspace_gives_the_summary_that_it_gave(ask):
    films = ask("summary")
    for now, then in zip(films, json.loads((WHOLE / "summary.json").read_bytes()), strict=True):
        if now["sampling"] == "stated":
            # Douban's own shares, which the crawl stored, now take the place of the sample's.
            assert [now["by_stars"][grade][0] for grade in then.pop("by_stars")] == STATED
        assert {key: now[key] for key in then} == then
    # The nickname is in the settings, and the name in the crawled cast.
    (person,) = films[2]["people"]
    assert (person["name"], person["terms"], person["reviews"]) == ("林远舟", ["舟哥"], 30)
    assert ask("report")["model"] == MODEL


def test_a_released_registry_lists_its_model_and_rolls_back(ask):
    listed = ask("models")
    own = listed["models"][1]
    assert listed["current"] == own["id"] == MODEL
    assert own["validation"]["n"] > 0 and "too little evidence" in own["decision"]
    assert ask("models", "rollback")["current"] == "bundled"


def test_a_released_workspace_exports_what_it_exported(ask, tmp_path):
    ask("export", tmp_path / "now.csv")
    now, then = map(pd.read_csv, (tmp_path / "now.csv", WHOLE / "exported.csv"))
    pd.testing.assert_frame_equal(now[then.columns], then)
    assert [each["kind"] for each in ask("remove")] == ["import", "crawl", "import", "import"]


def test_importing_a_released_workspaces_files_again_doubles_nothing(ask, workspace):
    inbox = workspace.root / "inbox"
    for arguments, rows in (
        ([WHOLE / "reviews.csv"], 240),
        ([inbox / "山海" / "五月.csv", "--film", "山海"], 120),
        ([WHOLE / "exported.csv"], REVIEWS),
    ):
        report = ask("import", *arguments)
        assert (report["added"], report["duplicates"]) == (0, rows)
    assert ReviewStore(workspace).count() == REVIEWS


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_brief_goes_on_from_a_released_record(ask, workspace, monkeypatch, has_moved):
    record = BriefRecord.load(workspace)
    (waiting,) = record.waiting.values()
    if not has_moved:
        states, record.files = record.files, {}
        for name, (size, modified) in states.items():
            file = workspace.root / name.removeprefix("/home/analyst/workspace/")
            os.utime(file, ns=(modified, modified))
            record.files[str(file)] = (size, file.stat().st_mtime_ns)
        record.save(workspace)
    next_day = record.marks[""][-1].time + timedelta(days=1)
    monkeypatch.setattr("flows.briefing.beijing_now", lambda: next_day)
    # Otherwise the alert that was sent would be held back for its age alone.
    monkeypatch.setattr("tasks.briefing.novelty.ALERT_DAYS", 100_000)

    with Webhook() as hook:
        monkeypatch.setenv(VARIABLE, hook.address)
        brief = ask("brief")

    sent = "\n".join(each["message"] for each in hook.received)
    assert waiting.body in sent and sent.count("Opinion turned") == 1
    assert not BriefRecord.load(workspace).waiting and brief["problems"] == []
    assert {film["collected_since"] for film in brief["films"]} == {0}
    assert ReviewStore(workspace).count() == REVIEWS
    # Each watched file is read once more, for its columns, and adds nothing.
    assert (len(ask("remove")), ReviewStore(workspace).count()) == (6, REVIEWS)
