import random
from datetime import datetime, timedelta

import pytest

from tests.scored import filler, film, record

PASTED = [
    "剧情糟糕，完全是在浪费观众的时间和金钱，千万别去",
    "年度最差没有之一，从头到尾不知道在讲什么",
]


def honest(count=400):
    grades = [(5, "真好"), (4, "精彩"), (3, ""), (1, "糟糕")]
    return [
        {"text": text + grades[at % 4][1], "stars": grades[at % 4][0]}
        for at, text in enumerate(filler(count))
    ]


def edited(text, chance):
    at = chance.randrange(len(text))
    return chance.choice(["", "唉 "]) + text[:at] + "啊" + text[at + 1 :] + chance.choice("！。😡")


def test_near_copies_count_once_in_shares_and_aspects_and_are_listed_with_their_times():
    chance, start = random.Random(0), datetime(2026, 3, 1, 20)
    texts = [PASTED[0]] * 20 + [edited(PASTED[at % 2], chance) for at in range(280)]
    copies = [
        {"text": text, "stars": 1, "p_positive": 0.01, "time": start + timedelta(minutes=at)}
        for at, text in enumerate(texts)
    ]
    before, after = record(film(honest())), record(film(copies[::-1] + honest()))
    for kind in ("by_stars", "by_words"):
        for grade, (estimate, _, _) in before[kind].items():
            assert after[kind][grade][0] == pytest.approx(estimate, abs=0.01)
    assert (after["reviews"], after["counted"], before["repeats"]) == (700, 402, [])
    assert [each["copies"] for each in after["repeats"]] == [160, 140]
    first = {"text": PASTED[0], "first": "2026-03-01 20:00:00", "last": "2026-03-02 00:58:00"}
    assert first.items() <= after["repeats"][0].items()
    assert {"aspect": "story", "praise": 0, "blame": 1} in after["aspects"]
    assert "300 reviews are copies or near copies of 2 texts" in after["sentences"][1]


@pytest.mark.parametrize(
    ("text", "count", "is_pasted"),
    [
        ("好看", 200, False),
        ("好看", 500, True),
        ("垃圾电影别去看", 60, True),
        ("值得一看！！！！！！！！！！", 200, False),
        ("哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈哈", 200, False),
        ("非常好看的一部电影", 5, False),
        ("非常好看的一部电影", 200, True),
        (PASTED[0], 2, False),
        (PASTED[0], 3, True),
    ],
)
def test_a_shorter_text_needs_more_copies(text, count, is_pasted):
    found = film([text] * count + filler(50)).film.repeats
    assert [each["copies"] for each in found] == [count] * is_pasted


def test_reviews_that_only_share_a_quoted_line_are_not_copies():
    own = [
        "我妈看到一半就哭得停不下来了",
        "这句台词放在结尾实在是太刻意了",
        "摄影和配乐都比上一部用心得多",
    ]
    assert film([f"人生就像一盒巧克力，{text}" for text in own]).film.repeats == []


@pytest.mark.parametrize("text", ["垃圾", "垃圾[捂脸]！", "。。。"])
def test_a_short_text_is_pasted_on_the_day_that_it_floods_and_not_on_others(text):
    days = [datetime(2026, 3, 1 + at % 5) for at in range(400)]
    usual = [each | {"time": day} for each, day in zip(honest(), days, strict=True)]
    usual += [{"text": text, "time": day} for day in days[:4]]
    found = film(usual + [{"text": text, "stars": 1, "time": days[4]}] * 100).film
    assert [each["copies"] for each in found.repeats] == [100] and found.counted == 405
