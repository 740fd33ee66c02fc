import json

import pandas as pd
import pytest

import yingping
from storage.reviews import ReviewStore
from tasks.choosing_films import choose_films
from tests import corpus
from yingping import YingpingError

TEXTS = {
    "特效非常精彩": 5,
    "特效太棒了，达叔演技炸裂": 5,
    "剧情太无聊了": 1,
    "阿达很好，达叔再见": 4,
}
REVIEWS = [{"film": "雾港", "text": text, "stars": stars} for text, stars in TEXTS.items()]


def test_the_command_and_the_library_give_one_summary(cli, workspace):
    corpus.store(workspace, [*REVIEWS, {"film": "别的", "text": "还行", "stars": 3}])
    nicknames = 'summary.nicknames=[["老吴", "达叔"]]'
    code, out, _ = cli("summary", "--film", "雾港", "--json", "--set", nicknames)
    [record] = json.loads(out)
    assert code == 0 and (record["film"], record["reviews"]) == ("雾港", 4)
    assert record["by_stars"]["good"][0] == 0.75 and len(record["by_words"]["middling"]) == 3
    assert {"name": "特效", "reviews": 2, "praise": 2}.items() <= record["themes"][0].items()
    assert {"name": "老吴", "terms": ["达叔"], "reviews": 2}.items() <= record["people"][0].items()
    assert yingping.summarise(pd.DataFrame(REVIEWS), nicknames={"老吴": ["达叔"]}) == [record]

    code, out, _ = cli("summary", "--language", "zh")
    assert out.startswith("雾港：4 条评论。\n按星级，好评 75%") and "别的：1 条评论。" in out
    code, _, error = cli("summary", "--set", 'summary.themes=["票价"]')
    assert code == 1 and "give a list of words for each" in error


def test_the_library_keeps_a_title_that_stands_beside_an_id():
    [record] = yingping.summarise({"text": ["好看"], "movie_id": [1292052], "movie_name": ["雾港"]})
    assert (record["film"], record["title"]) == ("1292052", "雾港")


@pytest.mark.parametrize(
    ("reviews", "message"),
    [
        ("好看", "not one string"),
        ({"text": ["好看"] * 2, "stars": [5, "很多"]}, "rating"),
    ],
)
def test_the_library_names_what_it_cannot_read(reviews, message):
    with pytest.raises(YingpingError, match=message):
        yingping.summarise(reviews)


@pytest.fixture
def store(workspace):
    keys = ["1292052", "1917", "雾港 Harbour", "雾港2", "白鹭洲"]
    corpus.store(workspace, [{"film": key, "text": "好看", "stars": 5} for key in keys])
    return ReviewStore(workspace).snapshot()


def test_films_are_chosen_by_any_address_or_title_each_once(store):
    asked = [
        "https://m.douban.com/movie/subject/1292052/?from=x",
        "１９１７",
        "harbour",
        "《白鹭洲》",
    ]
    asked += ["https://www.douban.com/doubanapp/dispatch?uri=/movie/1292052", "雾港2"]
    assert choose_films(store, asked) == ["1292052", "1917", "雾港 Harbour", "白鹭洲", "雾港2"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("https://movie.douban.com/subject/129205/", "No stored review is of"),
        ("129205", "No stored review is of"),
        ("https://book.douban.com/subject/1292052/", "No stored review is of"),
        ("", "No stored review is of"),
        ("雾港", "could be any of"),
    ],
)
def test_part_of_an_id_or_of_two_titles_chooses_nothing(store, asked, message):
    with pytest.raises(YingpingError, match=message):
        choose_films(store, [asked])
