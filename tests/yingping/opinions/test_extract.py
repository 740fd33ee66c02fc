import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import yingping
from yingping.core.errors import YingpingError
from yingping.opinions import extract
from yingping.opinions.records import as_written
from yingping.opinions.stars import is_credible

SIGNS = {"positive": "+", "negative": "-"}


def said(text):
    """The opinions that have a written target."""
    found = [each for each in extract([text])[0] if each.target]
    return [f"{SIGNS[each.sentiment]}{each.target} {each.opinion}" for each in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("演员演得并不差", ["+演员 并不差"]),
        ("剧情不算拖沓", ["+剧情 不算拖沓"]),
        ("人物不够立体", ["-人物 不够立体"]),
        ("台词没有想象中那么尴尬", ["+台词 没有想象中那么尴尬"]),
        ("我不喜欢这个结局", ["-结局 不喜欢"]),
        ("结局不是很满意", ["-结局 不是很满意"]),
        ("特效不算好", ["-特效 不算好"]),
        ("特效还行", ["+特效 还行"]),
        ("节奏不慢", ["+节奏 不慢"]),
        ("配乐不好听", ["-配乐 不好听"]),
        ("剧情毫无逻辑", ["-剧情 毫无逻辑"]),
        ("不得不说配乐很棒", ["+配乐 很棒"]),
        ("画面和音效都很好", ["+画面 很好", "+音效 很好"]),
        ("剧情又老套又拖沓", ["-剧情 老套", "-剧情 拖沓"]),
        ("生硬的转场", ["-转场 生硬"]),
        ("画面很美，但是剧情太拖沓", ["+画面 很美", "-剧情 太拖沓"]),
        ("虽然特效一般，但是故事很感人", ["-特效 一般", "+故事 很感人"]),
    ],
)
def test_opinions_follow_the_grammar(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "？！",
        "我昨天和朋友去看了这部电影",
        "导演是张艺谋",
        "剧情好不好看？",
        "如果剧情精彩一点就好了",
    ],
)
def test_a_sentence_with_no_opinion_gives_none(text):
    assert extract([text]) == [[]]


def test_what_is_excepted_from_blame_is_not_blamed():
    texts = ["除了特效一无是处", "除了画面没啥亮点", "特效一无是处", "除了特效差，剧情也烂"]
    found = ({(each.aspect, each.sentiment) for each in own} for own in extract(texts))
    assert [("visuals", "negative") in own for own in found] == [False, False, True, True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("五毛特效", "-visuals"),
        ("毁原著", "-adaptation"),
        ("笑得肚子疼", "+humour"),
        ("笑点很密", "+humour"),
        ("看睡着了", "-pacing"),
        ("哭得稀里哗啦", "+emotion"),
        ("打得真过瘾", "+action"),
        ("三观不正", "-message"),
    ],
)
def test_an_aspect_is_judged_with_or_without_a_target(text, expected):
    assert {SIGNS[each.sentiment] + each.aspect for each in extract([text])[0]} == {expected}


def test_an_opinion_without_a_target_is_its_clause():
    (opinion,) = extract(["周末去的，但是看睡着了！"])[0]
    assert (opinion.target, opinion.target_term, opinion.opinion) == ("", "", "看睡着了")
    assert opinion.target_start == opinion.target_end == opinion.opinion_start == 7
    assert opinion.phrase == "看睡着了"


def test_a_pair_is_shown_as_it_was_written_and_a_target_keeps_its_owner():
    texts = ["达叔演技炸裂", "邓超的演技并不差", "生硬的转场"]
    found = [opinions[0] for opinions in extract(texts)]
    assert [each.phrase for each in found] == texts
    assert [each.target for each in found] == ["达叔演技", "邓超的演技", "转场"]
    assert (found[1].target_term, found[1].aspect) == ("演技", "acting")
    assert as_written("配乐" + "啊" * 20 + "真好", 0, 2, 22, 24) == "配乐…真好"


def test_a_long_review_is_read_to_its_end():
    text = "".join(f"第{n}天我们出发去了车站。" for n in range(60)) + "配乐很棒"
    assert [(each.phrase, each.opinion_end) for each in extract([text])[0]] == [
        ("配乐很棒", len(text))
    ]


def test_stars_set_aside_a_doubtful_opinion_that_goes_against_them():
    is_praise = np.array([True, True, True, True, False, False])
    confidence = np.array([0.6, 0.99, 0.6, 0.6, 0.6, 0.6])
    stars = np.array([1, 1, 5, np.nan, 1, 5])
    assert is_credible(is_praise, confidence, stars).tolist() == [0, 1, 1, 1, 1, 0]


def test_degree_and_terms_for_counting():
    texts = ["节奏非常拖沓", "节奏有点拖沓", "节奏拖沓", "节奏不拖沓"]
    found = [opinions[0] for opinions in extract(texts)]
    assert [each.degree for each in found] == ["strong", "slight", "plain", "plain"]
    assert [each.opinion_term for each in found] == ["拖沓", "拖沓", "拖沓", "不拖沓"]
    fused = [opinions[0] for opinions in extract(["结尾太仓促", "表演真实"])]
    assert [(each.degree, each.opinion_term) for each in fused] == [
        ("strong", "仓促"),
        ("plain", "真实"),
    ]


def test_offsets_point_into_the_text_as_it_was_written():
    text = "😀 哈哈哈哈哈哈！  劇情很精彩"
    (opinion,) = extract([text])[0]
    assert (opinion.target_start, opinion.opinion_end) == (text.index("劇"), len(text))
    assert (opinion.target, opinion.target_term, opinion.aspect) == ("劇情", "剧情", "story")


def test_a_name_takes_the_aspect_of_its_clause():
    (opinion,) = extract(["周星驰演得太好了"])[0]
    assert (opinion.aspect, opinion.target, opinion.sentiment) == ("acting", "周星驰", "positive")
    assert [each.aspect for each in extract(["朱茵好美"])[0]] == ["other"]


PIECES = [
    "剧情",
    "配乐",
    "不",
    "很",
    "没有",
    "精彩",
    "糟糕",
    "的",
    "和",
    "但是",
    "，",
    "。",
    " ",
    "😀",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=3))
def test_a_text_has_the_same_opinions_alone_and_among_others(texts):
    def places(found):
        return [(each.target_start, each.opinion_start, each.sentiment) for each in found]

    for text, found in zip(texts, extract(texts), strict=True):
        assert places(found) == places(extract([text])[0])
        for each in found:
            assert each.target or each.aspect != "other"
            assert each.target == text[each.target_start : each.target_end]
            assert each.opinion and each.opinion == text[each.opinion_start : each.opinion_end]
            assert each.target_end <= each.opinion_start or each.opinion_end <= each.target_start


def test_a_table_of_one_column_is_read_by_its_rows():
    table = pd.DataFrame({"剧情很精彩": ["配乐很差", "周末去看的"]})
    assert extract(table) == extract(["配乐很差", "周末去看的"])


def test_the_library_call_takes_a_model_and_a_grouping():
    (found,) = yingping.opinions.extract(["打斗很精彩"], yingping.load(), {"fights": ["打斗"]})
    assert [each.aspect for each in found] == ["fights"]
    with pytest.raises(YingpingError, match="list of texts"):
        extract("打斗很精彩")
