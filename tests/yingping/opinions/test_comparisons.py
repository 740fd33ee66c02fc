import pytest

from yingping.opinions.comparisons import is_spared, is_yardstick


def term_in(marked):
    """The text, and the offsets of the term that stands in brackets."""
    return marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1


@pytest.mark.parametrize(
    "marked",
    ["远不如《[教父]》", "比不上[原著]", "比[第一部]好多了", "跟[原著]差远了", "没有[电视剧]好看"],
)
def test_what_the_film_is_measured_against_is_a_yardstick(marked):
    assert is_yardstick(*term_in(marked))


@pytest.mark.parametrize(
    "marked",
    [
        "[特效]不如前作",
        "比较差的[剧情]",
        "尴尬无比的[台词]",
        "画面和[配乐]好看",
        "不如前作，[剧情]差",
    ],
)
def test_what_is_itself_judged_is_no_yardstick(marked):
    assert not is_yardstick(*term_in(marked))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("浪费了[黄渤]的演技", True),
        ("要不是[黄渤]我早走了", True),
        ("毁了[原著]", True),
        ("[黄渤]也救不了", True),
        ("[男主]毁了整部戏", False),
        ("全被[男主]毁了", False),
        ("可惜[剧情]太差", False),
        ("浪费时间的[剧情]", False),
    ],
)
def test_what_the_film_wastes_or_is_saved_by_is_spared(marked, expected):
    assert is_spared(*term_in(marked)) == expected
