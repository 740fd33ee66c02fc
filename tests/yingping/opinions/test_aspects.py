import pytest

from yingping.core.errors import YingpingError
from yingping.opinions.aspects import Aspects
from yingping.text.lexicon import aspect_words

NAMES = """story acting directing characters visuals music pacing dialogue ending
    humour action emotion adaptation message"""


@pytest.mark.parametrize(
    ("target", "aspect"),
    [
        ("剧情", "story"),
        ("故事节奏", "pacing"),
        ("女主演技", "acting"),
        ("特效方面", "visuals"),
        ("片尾曲", "music"),
        ("人物设定", "characters"),
        ("歌", "music"),
        ("陈凯歌", "other"),
        ("ghost", "other"),
        ("主旋律", "other"),
    ],
)
def test_the_last_and_longest_listed_word_decides(target, aspect):
    assert Aspects().of(target) == aspect


def test_changes_add_replace_and_remove_aspects():
    assert Aspects().names == NAMES.split()
    changed = Aspects({"动作": ["打鬥", "场面"], "music": ["BGM"], "ending": []})
    targets = ["打斗", "场面", "画面", "bgm", "配乐", "结局"]
    assert list(map(changed.of, targets)) == ["动作", "动作", "visuals", "music", "other", "other"]
    assert changed.names == [*NAMES.replace("ending", "").split(), "动作"]


def test_the_aspect_found_in_a_clause_stands_unless_the_lists_say_otherwise():
    changed = Aspects({"stars": ["周星驰"], "music": ["bgm"], "humour": []})
    assert changed.of("", "pacing") == "pacing"
    assert changed.of("张译", "acting") == "acting"
    assert changed.of("周星驰", "acting") == "stars"
    assert changed.of("", "humour") == "other"
    assert changed.of("配乐", "music") == "other"


@pytest.mark.parametrize("words", ["配乐", [1], [" "], {"words": ["配乐"]}])
def test_an_aspect_needs_a_list_of_words(words):
    with pytest.raises(YingpingError, match="music needs a list of words"):
        Aspects({"music": words})


def test_no_word_stands_in_two_aspects_or_twice_in_one():
    words = [word for own in aspect_words().values() for word in own]
    assert len(words) == len(set(words)) and Aspects().of("特技") == "visuals"
