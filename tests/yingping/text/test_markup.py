import pytest
from hypothesis import given
from hypothesis import strategies as st

from yingping.text.clauses import clause_spans
from yingping.text.normalise import as_shown, letters_of, normalise

PLAIN = "特效有些粗糙，结尾太仓促"
MARKED = [
    "{}[捂脸]",
    "[吃瓜][冲鸭][冲鸭]{}[绝绝子][张牙舞爪] ",
    "[哭惹R][doge]{}[笑cry][tv_微笑][打call][流下了眼泪]",
    "回复 @王小雨 :{}",
    "回复@王小雨：{}",
    "回复 王小雨 : {}",
    "王小雨 回复 王小雨妈妈：{}",
    "[泣不成声][脱单doge][不失礼貌的微笑]{}",
    '回复<a href="/n/王小雨">@王小雨</a>:{}',
    "//@王小雨:{}",
    "@王小雨 @_Mr.王小雨 {} ＠王小雨",
    "{} #周末看什么[话题]#",
    "#你好，李焕英#{} #电影 #周末去哪儿",
    "#4th PYIFF# {}",
    "{} http://t.cn/A6x0111?from=1",
    "b23.tv/0YyT3NX {} wangxiaoyu@example.com",
    '<div class="review-content"><p>{}&nbsp;</p></div>',
    "<style>p {{ color: red }}</style><!-- 王小雨 -->{}<br/>&lt;br&gt;",
]


@pytest.mark.parametrize("marked", [each.format(PLAIN) for each in MARKED])
def test_markup_changes_no_word_and_no_clause(marked):
    result = normalise(marked)
    assert result.text == normalise(PLAIN).text
    assert marked[result.starts[0] : result.ends[-1]] == PLAIN
    clauses = [normalise(marked[start:end]).text for start, end in clause_spans(marked)]
    assert clauses == ["特效有些粗糙,", "结尾太仓促"]
    assert letters_of(marked) == letters_of(PLAIN) == "特效有些粗糙结尾太仓促"


@pytest.mark.parametrize("marked", [each.format(PLAIN) for each in MARKED])
def test_a_shown_text_names_no_user_and_reads_the_same(marked):
    shown = as_shown(marked)
    assert PLAIN in shown
    assert not any(private in shown for private in ("王小雨", "xiaoyu", "<", "http"))
    assert as_shown(shown) == shown
    assert normalise(shown).text == normalise(marked).text


def test_paragraphs_stay_apart_and_entities_are_read():
    assert as_shown("<p>好看</p><p>Tom &amp; Jerry</p>") == "好看\nTom & Jerry"


@pytest.mark.parametrize(
    "text",
    [
        "比[重庆森林]好看",
        "[重庆森林]的配乐",
        "[狗镇]",
        "[狗镇]真好看",
        "让我想起[狗镇]",
        "冯提尔的水准,[狗镇][白痴]都更好",
        "导演回复观众:谢谢",
        "[3.5/5.0] [b+]",
        "像<ice age>",
        "看晕了@_@",
        "我心中的#1",
        "好看 爽 良心制作",
        "她杀了他 不 她处决了他",
        "没人回复我:唉",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert normalise(text).text == as_shown(text) == text


@pytest.mark.parametrize(
    "spaced", ["不 好看", "没有 想象 中 好看", "一点 也 不 精彩", "剧情 很 烂 ， 不 推荐 。"]
)
def test_text_split_into_words_reads_as_it_was_written(spaced):
    joined = spaced.replace(" ", "")
    assert normalise(spaced).text == normalise(joined).text
    assert len(clause_spans(spaced)) == len(clause_spans(joined))


_PIECES = ["<p>", "&amp;", "&#x4e0d;", "@王", "回复", ":", "#", "[哈]", " ", "不", "好", "ﬁ", "。"]


@given(st.lists(st.sampled_from(_PIECES)).map("".join))
def test_offsets_stay_in_order_and_inside_the_text(text):
    result = normalise(text)
    assert len(result.starts) == len(result.ends) == len(result.text)
    assert list(result.starts) == sorted(result.starts)
    for start, end in [*zip(result.starts, result.ends, strict=True), *clause_spans(text)]:
        assert 0 <= start < end <= len(text)
