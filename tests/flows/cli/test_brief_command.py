import csv
import json
import logging
import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from crawler.checkpoint import Checkpoint, Plan
from crawler.job import CrawlJob
from flows import api
from storage.briefs import beijing_now, note_crawl
from storage.reviews import ReviewStore
from storage.reviews.parts import Notes, conform
from storage.workspace import Workspace
from tasks.briefing.delivery import VARIABLE
from tests import corpus
from tests.release import DAYS, SECRET, TURNING_DAY, Webhook, turning_release
from yingping.core.folders import DEMO_REVIEWS

MARKUP = '=1+1 <at user_id="all"></at> @all 太糟糕了，难看 https://a.test'


@pytest.fixture(scope="module")
def scored_once(tmp_path_factory):
    place = Workspace(tmp_path_factory.mktemp("release"))
    reviews = [each | {"votes": 0} for each in turning_release()]
    reviews[-1] |= {"text": MARKUP, "votes": 9}
    corpus.store(place, [*reviews, *(each | {"film": "=对手!A1"} for each in reviews[:60])])
    assert len(api.summary(place.root)) == 2
    return place


@pytest.fixture
def release(scored_once, workspace):
    shutil.copytree(scored_once.root, workspace.root)
    return workspace


@pytest.fixture
def brief(cli):
    def run(*arguments, status=0):
        code, out, said = cli("brief", "--json", *arguments)
        assert code == status, said
        assert SECRET not in out + said
        return json.loads(out)

    return run


@pytest.fixture
def hook(monkeypatch):
    with Webhook() as hook:
        monkeypatch.setenv(VARIABLE, hook.address)
        yield hook


def test_a_brief_has_its_alert_a_page_and_a_workbook(release, brief):
    made = brief()
    (alert,) = made["alerts"]
    assert (alert["film"], alert["kind"], alert["day"]) == ("山海", "turn", TURNING_DAY)
    assert "20% are good" in alert["message"] and "against 80%" in alert["message"]
    stems = [f"brief-{beijing_now().date()}", "brief-latest"]
    files = list(map(Path, made["files"]))
    assert [file.name for file in files] == [s + end for end in (".html", ".xlsx") for s in stems]
    page = files[1].read_text("utf-8")
    assert "Opinion turned for the worse" in page and "<at " not in page

    book = CalamineWorkbook.from_path(files[3])
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
    assert list(sheets) == [
        *("Films", "Alerts", "Days", "Points", "Aspects"),
        *("Themes", "People", "Opinions", "Quotations"),
    ]
    gaps = {row[2]: row[4] for row in sheets["Points"] if row[0] == "山海"}
    assert gaps["Praise"] > 0 > gaps["Blame"]
    assert [row[:3] for row in sheets["Films"][1:]] == [
        ["山海", "山海", 120],
        ["=对手!A1"] * 2 + [60],
    ]
    assert [row[2:7] for row in sheets["Days"][3:5]] == [[30, 0, 24, 0, 6], [30, 0, 6, 0, 24]]
    story = next(row for row in sheets["Aspects"] if row[:2] == ["山海", "story"])
    blamed = {row[-1] for row in sheets["Opinions"] if row[:3] == ["山海", "story", "Blame"]}
    assert story[4] == len(blamed) > 0
    with zipfile.ZipFile(files[3]) as packed:
        parts = {name: packed.read(name).decode() for name in packed.namelist()}
    assert sum(name.startswith("xl/charts/chart") for name in parts) == 5
    assert not any("<f>" in part or "<c:f>对手" in part for part in parts.values())


def test_a_replay_sees_no_later_review_and_leaves_the_latest_brief(release, brief):
    brief()
    made = brief("--as-of", DAYS[2], "--language", "zh")
    assert made["alerts"] == []
    assert [film["reviews"] for film in made["films"]] == [90, 60]
    assert [Path(file).stem for file in made["files"]] == [f"brief-as-of-{DAYS[2]}"] * 2
    assert CalamineWorkbook.from_path(made["files"][1]).sheet_names[0] == "影片"

    made = brief("--as-of", TURNING_DAY, "--film", "山海")
    assert [alert["kind"] for alert in made["alerts"]] == ["turn"]
    assert {Path(file).parent.name for file in made["files"]} == {"山海"}
    assert brief("--as-of", "2020-01-01")["notices"] == ["There are no reviews yet."]


def test_written_since_is_told_from_collected_since(release, brief):
    brief()
    old = turning_release()[:3]
    late = [each | {"time": datetime.fromisoformat(DAYS[1])} for each in old[:2]]
    corpus.store(release, [*late, old[2] | {"time": datetime(2100, 1, 1)}])
    for _ in range(2):
        made = brief()
        assert made["day"] == TURNING_DAY
        assert (made["films"][0]["collected_since"], made["films"][0]["written_since"]) == (3, 1)


@pytest.mark.parametrize(("rated_before", "bases"), [(False, ["words"]), (True, [])])
def test_unrated_reviews_are_compared_only_with_their_like(release, brief, rated_before, bases):
    reviews = turning_release("无星")
    for review in reviews[90 * rated_before :]:
        review["stars"] = None
    corpus.store(release, reviews)
    alerts = brief("--film", "无星")["alerts"]
    assert [alert["evidence"]["basis"] for alert in alerts] == bases


def test_a_change_from_popular_to_newest_comments_is_no_turn(release, brief):
    reviews = [each | {"id": f"c{n}"} for n, each in enumerate(turning_release("100"))]
    for order, own in (("new_score", reviews[:90]), ("time", reviews[90:])):
        settings = release.settings([f"crawl.sort={order}"]).crawl
        plan = Plan.of(CrawlJob(workspace="", settings=settings, films=["100"], run=order))
        notes = Notes(progress=Checkpoint(plan=plan).model_dump(mode="json"))
        ReviewStore(release).add_crawled(None, conform(pa.Table.from_pylist(own)), notes)
    made = brief("--film", "100")
    assert made["alerts"] == [] and made["films"][0]["written"] == 30


def test_reviews_with_no_dates_get_a_brief_that_says_so(release, brief):
    corpus.store(release, [each | {"time": None} for each in turning_release("无日期")])
    made = brief("--film", "无日期")
    assert made["alerts"] == [] and "No review has a date" in made["notices"][0]


def test_an_alert_is_sent_once_and_as_text(release, brief, hook):
    brief("--no-send")
    assert not hook.received
    brief()
    brief("--as-of", TURNING_DAY, "--film", "山海")
    (sent,) = hook.received
    assert sent["title"] == f"yingping alert: a turn in opinion, {TURNING_DAY}"
    assert sent["message"].startswith("山海: Opinion turned") and "太糟糕了" in sent["message"]
    assert not any(sign in sent["message"] for sign in ("<", "@", "://"))


def test_a_failed_delivery_waits_for_the_address_that_failed(release, brief, caplog):
    caplog.set_level(logging.DEBUG)
    with Webhook() as working, Webhook() as failing:
        (release.root / "alerts.txt").write_text(f"{failing.address}\n{working.address}\n")
        (release.root / "yingping.toml").write_text('brief.address_file = "alerts.txt"')
        failing.status = 500
        made = brief(status=1)
        assert "address 1" in made["problems"][0] and len(made["files"]) == 4
        failing.status = 200
        # Even a brief that does not raise the alert again sends it.
        assert not brief("--as-of", DAYS[0])["problems"]
        assert len(working.received) == len(failing.received) == 1
    assert SECRET not in caplog.text
    assert not any(SECRET in file.read_text("utf-8") for file in release.root.glob("briefs/*"))


def test_a_test_alert_needs_no_reviews_and_fails_when_it_is_refused(workspace, cli, brief, hook):
    code, out, _ = cli("brief", "--test-alert", "--language", "zh")
    assert (code, out.strip()) == (0, "所有地址都已接收测试消息。")
    assert cli("brief", "--test-alert", "--no-send")[0] == 2
    assert [sent["title"] for sent in hook.received] == ["yingping 测试消息"]
    hook.status = 500
    assert "拒收" in brief("--test-alert", "--language", "zh", status=1)["problems"][0]
    assert not (workspace.root / "briefs").exists()


def test_a_mistaken_address_is_never_quoted(release, cli, brief, monkeypatch):
    monkeypatch.setenv(VARIABLE, f"http://127.0.0.1/{SECRET}")
    assert "json://HOST" in brief(status=1)["problems"][0]
    code, out, said = cli("settings", "--set", f"brief.address_file=json://127.0.0.1/{SECRET}")
    assert code == 1 and "secret" in said and SECRET not in out + said


def test_the_watched_folder_is_imported_once_despite_a_bad_file(release, brief, cli):
    (release.root / "yingping.toml").write_text('[brief]\nfolder = "inbox"', "utf-8")
    assert "is not there" in brief()["notices"][0]
    (release.root / "inbox" / "新片").mkdir(parents=True)
    (release.root / "inbox" / "broken.xlsx").write_bytes(b"PK\x03\x04\x00")
    with (release.root / "inbox/新片/a.csv").open("w", encoding="gbk", newline="") as file:
        rows = [(each["text"], each["stars"]) for each in turning_release()[:5]]
        csv.writer(file).writerows([("评论", "星级"), *rows])

    made = brief()
    assert "broken.xlsx" in made["notices"][0]
    assert (made["films"][2]["film"], made["films"][2]["collected_since"]) == ("新片", 5)
    (release.root / "inbox" / "broken.xlsx").unlink()
    cli("remove", 2)
    brief()
    assert ReviewStore(release).count() == 180


def test_a_blocked_first_crawl_still_gives_a_brief(workspace, cli, brief):
    code, _, said = cli("brief")
    assert code == 1 and "no reviews" in said
    note_crawl(workspace, "Douban answered 403.", is_blocked=True)
    assert "was blocked" in Path(brief()["files"][0]).read_text("utf-8")


def test_a_film_in_the_settings_may_have_no_reviews_yet(release, cli, brief):
    made = brief("--set", 'brief.films=["未映", "山海"]')
    assert [film["film"] for film in made["films"]] == ["山海"] and "未映" in made["notices"][0]
    assert cli("brief", "--film", "未映")[0] == 1


def test_one_cause_is_one_turn_and_one_complaint_and_no_slide(cli, brief):
    assert cli("import", str(DEMO_REVIEWS), "--platform", "invented")[0] == 0
    told = brief()
    assert [alert["kind"] for alert in told["alerts"]] == ["turn", "complaint", "copies"]
    assert not any("slid" in said for film in told["films"] for said in film["changes"])
    assert "invented and model-written" in told["notices"][0]
