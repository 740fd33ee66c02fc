import json
from datetime import date, datetime

import pytest

from flows.stages import Reading, summarising
from storage.reviews import ReviewStore
from storage.summaries import read_summaries
from tasks.engine.pipeline import Pipeline
from tests import corpus
from tests.release import turning_release
from tests.scored import filler

JIBE = "画面非常精彩，配乐非常精彩，真是谢谢导演"


@pytest.fixture
def film(cli, workspace):
    corpus.store(workspace, [*turning_release(), {"film": "山海", "text": JIBE, "stars": None}])
    corpus.store(workspace, turning_release("对手")[:40])

    def summary(name="山海"):
        (record,) = json.loads(cli("summary", "--film", name, "--json")[1])
        return record | {"themes": {each["name"]: each for each in record["themes"]}}

    return summary


def test_corrections_hold_for_one_film_outlast_new_reviews_and_can_be_undone(cli, film, workspace):
    before, rival = film(), film("对手")
    first, second, third, fourth = list(before["themes"])[:4]
    options = ["--hide", first, "--merge", f"{second}={third}", "--rename", f"{fourth}=新名"]
    assert cli("correct", "--film", "山海", *options, "--add-theme", "致谢=谢谢，感谢")[0] == 0
    assert cli("correct", "--film", "山海", "--shares", "９０，8%，2")[0] == 0
    corpus.store(workspace, [{"film": "山海", "text": "感谢", "stars": 3}])

    after = film()
    assert not {first, second, fourth} & set(after["themes"]) and film("对手") == rival
    assert after["themes"]["新名"]["reviews"] == before["themes"][fourth]["reviews"]
    sizes = [before["themes"][name]["reviews"] for name in (second, third)]
    assert max(sizes) < after["themes"][third]["reviews"] <= sum(sizes)
    assert (after["themes"]["致谢"]["reviews"], after["by_stars"]["good"][0]) == (2, 0.9)

    listed = json.loads(cli("correct", "--undo", 1, "--json")[1])
    assert [each["number"] for each in listed] == [2, 3, 4, 5] and first in film()["themes"]


def add(workspace, counts, day=1):
    texts = [text for text, count in counts.items() for _ in range(count)]
    texts = map("。".join, zip(texts, filler(len(texts), day), strict=True))
    when = datetime(2024, 5, day)
    corpus.store(workspace, [{"film": "雾港", "text": t, "stars": 2, "time": when} for t in texts])


def topics(cli, *options):
    (record,) = json.loads(cli("summary", "--json", *options)[1])
    named = {each["name"]: each["reviews"] for each in record["themes"] + record["people"]}
    return named, {each["text"]: each["reviews"] for each in record["points"]}


def test_a_correction_follows_its_topic_when_other_words_come_to_name_it(cli, workspace):
    add(workspace, {"看了动作": 5, "看了配音": 5})
    assert cli("correct", "--hide", "动作", "--rename", "配音=声音")[0] == 0
    later = ["打斗", "打戏", "动作戏", "武打", "口音", "方言", "声优", "粤语"]
    add(workspace, {f"看了{word}": 6 for word in later}, 2)
    named, _ = topics(cli)
    assert named["声音"] == 29 and not {"动作", *later} & set(named)


def test_a_review_is_taken_out_of_one_point_for_good(cli, workspace):
    add(workspace, {"剧情拖沓": 5, "情节拖沓，画面糟糕": 1, "画面糟糕": 3})
    assert topics(cli)[1] == {"剧情拖沓": 6, "画面糟糕": 4}
    code, out = cli("correct", "--exclude", "剧情拖沓=情节")[:2]
    assert code == 0 and "“情节拖沓，画面糟糕" in out and "no longer counts under “剧情拖沓”" in out
    add(workspace, {"剧情拖沓": 2}, 2)
    assert topics(cli)[1] == {"剧情拖沓": 7, "画面糟糕": 4}
    for unclear in ("剧情拖沓=情节", "画面糟糕=糟糕", "剧情拖沓", "画面=情节"):
        assert cli("correct", "--exclude", unclear)[0] != 0
    assert cli("correct", "--undo", 1)[0] == 0
    assert topics(cli)[1] == {"剧情拖沓": 8, "画面糟糕": 4}


def test_a_review_stays_out_when_its_point_has_other_words(cli, workspace):
    add(workspace, {"剧情拖沓": 5, "情节拖沓，画面糟糕": 1, "画面糟糕": 3})
    assert cli("correct", "--rename", "剧情拖沓=太慢")[0] == 0
    assert cli("correct", "--exclude", "太慢=情节")[0] == 0
    assert cli("correct", "--undo", 1)[0] == 0
    assert topics(cli)[1] == {"剧情拖沓": 5, "画面糟糕": 4}


def test_a_review_is_taken_out_of_no_other_point_when_a_sentence_is_taken_back(cli, workspace):
    add(workspace, {"剧情拖沓": 5, "情节拖沓": 1})
    assert cli("correct", "--add-point", "故事太冗长=blame")[0] == 0
    assert cli("correct", "--exclude", "故事太冗长=情节")[0] == 0
    assert topics(cli)[1] == {"故事太冗长": 5}
    assert cli("correct", "--undo", 1)[0] == 0
    assert topics(cli)[1] == {"剧情拖沓": 6}


def test_a_point_goes_with_its_last_review(cli, workspace):
    add(workspace, {"剧情拖沓": 5, "画面糟糕，甲": 1, "画面糟糕，乙": 1, "画面糟糕，丙": 1})
    options = (part for mark in "甲乙丙" for part in ("--exclude", f"画面糟糕=，{mark}"))
    assert cli("correct", *options)[0] == 0
    assert topics(cli)[1] == {"剧情拖沓": 5}


def test_what_is_added_later_is_not_touched_by_an_earlier_correction(cli, workspace):
    add(workspace, {"剧情拖沓": 6, "看了配音": 5, "看了画面": 5, "看了画风": 4, "看了海报": 3})
    assert cli("correct", "--hide", "配音", "--hide", "剧情拖沓")[0] == 0
    added = [
        "--add-theme",
        "声音=配音",
        "--add-theme",
        "画面=海报",
        "--add-point",
        "剧情拖沓=blame",
    ]
    assert cli("correct", *added)[0] == 0
    named, points = topics(cli)
    assert (named["声音"], named["画面"], points["剧情拖沓"]) == (5, 12, 6)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("add-theme 甲=海报; rename 甲=乙; add-theme 乙=配音", {"乙": 8, "画面": 9}),
        ("add-theme 甲=海报; merge 甲=画面; add-theme 画面=配音", {"画面": 17}),
        ("add-theme 甲=海报; rename 甲=乙; add-theme 甲=配音", {"乙": 8, "画面": 9}),
        ("add-theme 甲=海报; hide 甲; add-theme 甲=配音", {"甲": 8, "画面": 9}),
        ("add-theme 甲=画风; hide 甲; undo 1", {"画面": 9, "配音": 5, "海报": 3}),
        ("merge 配音=画面; add-theme 画面=海报; undo 1", {"画面": 12, "配音": 5}),
    ],
)
def test_corrections_build_on_each_other(cli, workspace, steps, expected):
    add(workspace, {"看了配音": 5, "看了画面": 5, "看了画风": 4, "看了海报": 3})
    for option, value in map(str.split, steps.split(";")):
        assert cli("correct", f"--{option}", value)[0] == 0
    (record,) = json.loads(cli("summary", "--json")[1])
    assert sorted((t["name"], t["reviews"]) for t in record["themes"]) == sorted(expected.items())


def test_a_key_tells_a_theme_from_a_point_of_the_same_words(cli, workspace):
    add(workspace, {"剧情拖沓": 6})
    assert cli("correct", "--add-theme", "剧情拖沓=")[0] == 0
    assert cli("correct", "--hide", "theme:剧情拖沓")[0] == 0
    named, points = topics(cli)
    assert "剧情拖沓" not in named and points == {"剧情拖沓": 6}


def test_a_replay_hides_a_point_that_it_words_otherwise_and_knows_no_later_shares(cli, workspace):
    def replayed():
        made = summarising(Pipeline.ready(workspace, ()), Reading(as_of=date(2024, 5, 1)))
        return read_summaries(made.folder)[0]

    add(workspace, {"故事真是拖沓": 5})
    add(workspace, {"剧情拖沓": 30}, 2)
    assert list(topics(cli)[1]) == ["剧情拖沓"]
    assert [each.name for each in replayed().points("blame")] == ["故事真是拖沓"]
    assert cli("correct", "--hide", "剧情拖沓", "--shares", "80,15,5")[0] == 0
    assert not replayed().points("blame") and replayed().film.sampling == "plain"


def test_a_corrected_verdict_holds_in_the_summary_and_the_export(cli, film, tmp_path):
    before = film()
    assert cli("correct", "--film", "山海", "--verdict", "谢谢导演=bad")[0] == 0
    was, now = before["themes"]["画面"], film()["themes"]["画面"]
    assert (now["reviews"], now["praise"]) == (was["reviews"], was["praise"] - 1)
    cli("export", tmp_path / "all.jsonl", "--scores")
    rows = map(json.loads, (tmp_path / "all.jsonl").read_bytes().splitlines())
    assert next(row for row in rows if row["text"] == JIBE)["sentiment"] == "negative"


def test_a_mistaken_correction_is_named_and_stores_nothing(cli, film, workspace):
    mistakes = {
        "sum of 100": ["--shares", "0.8,0.1,0.1"],
        "no theme, person or point": ["--hide", "画面", "--hide", "不存在"],
        "Choose another topic": ["--merge", "画面=画面"],
        "already one called": ["--rename", "画面=配乐"],
        "praise or blame": ["--add-point", "节奏太慢=slow"],
        "Give one review": ["--verdict", "精彩=bad"],
        "no correction 7": ["--undo", 7],
    }
    for message, options in mistakes.items():
        code, _, said = cli("correct", "--film", "山海", *options)
        assert code == 1 and message in said
    assert "--film" in cli("correct", "--shares", "80,15,5")[2]
    assert json.loads(cli("correct", "--json")[1]) == [] and ReviewStore(workspace).count() == 161
