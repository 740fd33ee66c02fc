import pytest
from hypothesis import given
from hypothesis import strategies as st

from yingping.text.normalise import fold, normalise


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("好看好看好看", "好看"),
        ("太棒了！！！！", "太棒了!"),
        ("哈哈哈哈哈", "哈哈"),
        ("👍👍👍", "👍"),
        ("ＯＫ，Ｇｏｏｄ", "ok,good"),
        ("這部電影很難看", "这部电影很难看"),
        ("  上句 \r\n\r\n 下句\u200b ", "上句\n下句"),
        ("   ", ""),
    ],
)
def test_one_spelling(typed, expected):
    assert normalise(typed).text == expected


@pytest.mark.parametrize(
    "text", ["谢谢", "星星", "2000", "100分", "1111年", "2020", "★★★★", "banana"]
)
def test_repeats_that_mean_something_stay(text):
    assert normalise(text).text == text


@given(st.text() | st.text("好看哈 \n電ﬁ…！a1\u200b"))
def test_each_character_points_at_what_it_came_from(text):
    result = normalise(text)
    assert len(result.starts) == len(result.ends) == len(result.text)
    assert list(result.starts) == sorted(result.starts)
    for char, start, end in zip(result.text, result.starts, result.ends, strict=True):
        assert char in fold(text[start:end]) or char >= "㐀"


def test_emoji_are_words_and_punctuation_is_not():
    assert normalise("👍").has_words()
    assert not normalise("。。。！？ ~").has_words()
