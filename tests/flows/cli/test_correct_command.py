import json

import pytest

from storage.reviews import ReviewStore
from tests import corpus
from tests.release import turning_release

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
        "praise or blame": ["--add-point", "节奏太慢=slow"],
        "Give one review": ["--verdict", "精彩=bad"],
        "no correction 7": ["--undo", 7],
    }
    for message, options in mistakes.items():
        code, _, said = cli("correct", "--film", "山海", *options)
        assert code == 1 and message in said
    assert "--film" in cli("correct", "--shares", "80,15,5")[2]
    assert json.loads(cli("correct", "--json")[1]) == [] and ReviewStore(workspace).count() == 161
