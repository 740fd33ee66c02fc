import pytest
from hypothesis import given
from hypothesis import strategies as st

import yingping
from yingping.errors import YingpingError
from yingping.opinions import extract
from yingping.reader import Reader


def said(text):
    signs = {"positive": "+", "negative": "-"}
    return [f"{signs[each.sentiment]}{each.target} {each.opinion}" for each in extract([text])[0]]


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
    assert said(text) == []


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


def test_a_name_is_a_target_outside_the_aspects():
    (opinion,) = extract(["周星驰演得太好了"])[0]
    assert (opinion.aspect, opinion.target, opinion.sentiment) == ("other", "周星驰", "positive")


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
            assert each.target and each.target == text[each.target_start : each.target_end]
            assert each.opinion and each.opinion == text[each.opinion_start : each.opinion_end]
            assert each.target_end <= each.opinion_start or each.opinion_end <= each.target_start


def test_a_models_light_parser_is_not_used_for_opinions():
    model = yingping.load()
    texts = [
        "虽然前半段的铺垫略显冗长，但导演对细节的把控和两位主演的表演都相当出色",
        "生硬的转场加上莫名其妙的台词，白白浪费了这么好的题材和漂亮的摄影",
    ]
    light, full = model.reader.parse(texts), Reader().parse(texts)
    assert light.relation.tolist() != full.relation.tolist()
    assert extract(texts, model) == extract(texts)


def test_the_library_call_takes_a_model_and_a_grouping():
    (found,) = yingping.opinions.extract(["打斗很精彩"], yingping.load(), {"action": ["打斗"]})
    assert [each.aspect for each in found] == ["action"]
    with pytest.raises(YingpingError, match="list of texts"):
        extract("打斗很精彩")
