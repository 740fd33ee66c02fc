import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scored import film, record
from yingping.core.sides import BLAME, PRAISE
from yingping.render.terminal import sections
from yingping.render.wording import Wording


def reviews(counts, **facts):
    return [{"text": text, **facts} for text, count in counts.items() for _ in range(count)]


def test_a_headline_needs_more_than_a_few_opinions_and_a_clear_lead():
    counts = {"结局糟糕": 7, "结局精彩": 5, "剧情糟糕": 46, "剧情精彩": 50, "画面真好": 4}
    found = film(reviews(counts | {"演技糟糕": 20, "演技真好": 2}))
    assert (found.film.praised, found.film.blamed, found.film.divided) == (
        [],
        ["acting"],
        ["story"],
    )
    assert "Blame leads on acting (2 for, 20 against)." in record(found)["sentences"]
    assert "褒贬不一：剧情（50 赞，46 批）。" in record(found, "zh")["sentences"]


def test_people_talk_most_of_what_most_reviews_mention():
    found = record(film(reviews({"导演来了": 12, "灯塔真好": 5, "那座灯塔": 5})))
    assert "People talk most of 导演 (directing), 灯塔." in found["sentences"]


def test_praise_in_a_one_star_review_is_neither_counted_for_an_aspect_nor_quoted():
    jibes = reviews({"特效真好，画面真好": 9}, stars=1, votes=900)
    jibes += reviews({"特效真好（狗头）": 1, "特效真好？": 1}, stars=5, votes=900)
    jibes += reviews({"特效真好啊真好": 1}, p_positive=0.55, votes=900)
    found = film([*jibes, {"text": "2、但是海上那场戏的特效精彩，值了", "stars": 4}])
    assert not found.aspects
    assert [each["text"] for each in found.shown("theme")[0].quoted("praise")] == [
        "海上那场戏的特效精彩"
    ]


def test_a_quotation_is_a_whole_clause_without_its_links_and_marks_its_term():
    texts = [
        "啊" * 200 + "配乐糟糕" + "呀" * 200,
        "虽然配乐糟糕",
        "好吧，但是这配乐真差！",
        "配乐糟糕吗？",
    ]
    [quotation] = film(texts).shown("theme")[0].quoted("blame")
    assert quotation["text"] == "这配乐真差"
    assert quotation["text"][quotation["term_start"] : quotation["term_end"]] == "配乐"


def test_a_themes_stars_are_set_against_the_films():
    found = film(reviews({"特效真好": 5}, stars=5) + reviews({"好": 15}, stars=1))
    assert found.shown("theme")[0].stars_gap == pytest.approx(3)


PIECES = ["达叔", "剧情糟糕", "《", "》", "，", "。", " ", "\n", "😀", "Tom", "·", "ﬃ", "哈哈哈哈"]


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=1, max_size=6),
    st.sampled_from([None, 1, 3]),
)
def test_any_reviews_have_a_summary_whose_mentions_lie_inside_them(texts, stars):
    found = film([{"text": text, "stars": stars} for text in texts], themes={"笑": ["😀", "，"]})
    json.dumps(record(found), allow_nan=False)
    assert all(len({*map(len, rows)}) == 1 for rows in sections(found, Wording("zh")))
    own = found.mentions
    assert (own.passage_start <= own.start).all() and (own.start < own.end).all()
    assert (own.passage_end <= [len(texts[row]) for row in own.review]).all()
    for topic in found.topics:
        rows = own.of_topic(topic.topic)
        counts = len(set(rows.review)), len(rows.on(PRAISE)), len(rows.on(BLAME))
        assert (topic.reviews, topic.praise, topic.blame) == counts
