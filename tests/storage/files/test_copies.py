import random
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from storage.files.importing import import_files
from tests.stored_before import store_as_format_1
from yingping.core.errors import YingpingError

SAME_SHORT_TEXT = Path(__file__).parents[2] / "cases/same_short_text.csv"


@pytest.fixture
def add(store, tmp_path):
    def add(texts, name="a.csv", time=None, **options):
        rows = [f"{text},5,{time or ''}" for text in texts]
        (tmp_path / name).write_text("\n".join(["text,star,time", *rows]), "utf-8")
        return import_files(store, [tmp_path / name], **options).added

    return add


def page(number):
    return [
        f"这是第{number}页上第{n}位观众写下的长长的看法" if n % 3 else "好看" for n in range(20)
    ]


def test_the_same_short_text_is_several_people(store):
    assert [import_files(store, [SAME_SHORT_TEXT]).added for _ in range(2)] == [10, 0]


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_file_that_was_fetched_twice_counts_once(add, is_sorted):
    rows = (page(1) + page(2)) * 2
    assert add(sorted(rows) if is_sorted else rows) == 40


def test_pages_that_overlap_or_repeat_count_once(add):
    assert add(page(1) + page(1)[-4:] + page(2) + page(3) * 30) == 60
    assert add(["好看", "不错", "一般", "难看", "还行", "好看"] * 2, "b.csv", film="7") == 6


@pytest.mark.parametrize("time", [None, "2024-05-01", "2024-05-01 10:00:07"])
@pytest.mark.parametrize(
    "text", ["垃圾", "垃圾电影别去看", "这部电影真的太差了大家千万不要去电影院里看它"]
)
def test_a_flood_is_kept_whole_and_not_doubled(add, store, text, time):
    others = [f"第{n}位观众自己写下的一条看法" for n in range(100)]
    rows = random.Random(0).sample([text] * 500 + others, 600)
    assert [add(rows, name, time) for name in ("a.csv", "a.csv", "b.csv")] == [600, 0, 0]
    assert add([text] * 500, "c.csv", time) == 0


def test_a_flood_that_takes_a_few_texts_in_turn_is_kept(add):
    assert add(page(1) + [f"垃圾电影别去看{'！' * (n % 5)}" for n in range(100)]) == 120


def test_short_texts_are_doubled_by_no_overlap_and_lost_to_no_other_file(add, store):
    assert add(page(1)) == 20
    assert add(page(2), "b.csv") == 20
    assert add(page(2) + page(1) + page(3), "c.csv") == 20
    assert add(page(2)[5:], "d.csv") == 0


@pytest.mark.parametrize(
    ("pinned", "votes"), [("这是被置顶在每一页最上面的一条长长的短评", 0), ("神作", 3200)]
)
def test_a_review_that_is_pinned_to_every_page_is_no_flood(store, tmp_path, pinned, votes):
    pages = ([f"{pinned},{votes}", *(f"{text},0" for text in page(n)[n % 2 :])] for n in range(8))
    (tmp_path / "a.csv").write_text("text,votes\n" + "\n".join(map("\n".join, pages)), "utf-8")
    import_files(store, [tmp_path / "a.csv"])
    assert (store.read()["text"].to_pylist().count(pinned), store.count()) == (1, 157)


@pytest.mark.parametrize(
    ("columns", "second", "shuffled"),
    [
        ("text", slice(60, 200), ""),
        ("text", slice(60, 200), "a"),
        ("text", slice(60, 200), "b"),
        ("text", slice(30, 90), "ab"),
        ("text", slice(0, 200), "ab"),
        ("text", slice(120, 200), "ab"),
        ("text,date", slice(60, 200), "ab"),
        ("text,user", slice(60, 200), "ab"),
    ],
)
def test_files_that_overlap_in_any_order_count_each_person_once(
    store, tmp_path, columns, second, shuffled
):
    chance = random.Random(1)
    rows = []
    for n in range(200):
        is_short = chance.random() < 0.3 and n % 60 not in (0, 59)
        text = chance.choice(["好看", "不错"]) if is_short else f"第{n}位观众自己写下的一条看法"
        cells = {"text": text, "date": f"2024-05-{1 + n // 20}", "user": f"观众{n}"}
        rows.append(",".join(cells[name] for name in columns.split(",")))
    for name, own in (("a", rows[:120]), ("b", rows[second])):
        own = chance.sample(own, len(own)) if name in shuffled else own
        (tmp_path / f"{name}.csv").write_text("\n".join([columns, *own]), "utf-8")
        import_files(store, [tmp_path / f"{name}.csv"])
    assert store.count() == max(120, second.stop)


def test_files_that_overlap_share_only_the_short_texts_of_the_overlap(add):
    assert add(page(1) + page(2)) == 40
    assert add(page(2)[1:] + page(3)[1:], "b.csv") == 19


@pytest.mark.parametrize("time", [None, "2024-05-01", "2024-05-01 10:30"])
def test_a_copy_with_corrected_ratings_updates_them(add, store, tmp_path, time):
    add(page(1), time=time)
    corrected = (tmp_path / "a.csv").read_text("utf-8").replace(",5,", ",1,", 8)
    (tmp_path / "b.csv").write_text(corrected, "utf-8")
    import_files(store, [tmp_path / "b.csv"])
    assert Counter(store.read()["stars"].to_pylist()) == {1: 8, 5: 12}


def test_emoji_that_excel_saved_as_question_marks_double_nothing(add):
    assert add([f"{text}😂" for text in page(1)]) == 20
    assert add([f"{text}??" for text in page(1)], "b.csv") == 0


def test_two_sites_keep_their_own_reviews(add, store):
    add([*page(1)], platform="douban")
    assert add([*page(2), page(1)[1]], "b.csv", platform="maoyan") == 21
    assert add(page(2), "renamed.csv", platform="taopiaopiao") == 0
    platforms = Counter(store.read()["platform"].to_pylist())
    assert platforms == {"douban": 20, "taopiaopiao": 20, "maoyan": 1}


def test_an_earlier_releases_file_gains_only_what_was_dropped(add, store, workspace):
    rows = [{"text": text, "stars": 5, "time": datetime(2024, 5, 1)} for text in page(1)]
    store_as_format_1(workspace, "a.csv", rows)
    assert store.count() == 14
    assert [add(page(1), time="2024-05-01 10:30") for _ in range(2)] == [6, 0]


def test_a_film_that_no_review_would_get_is_refused(store, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("电影ID,电影名,text\n1292052,山海,配乐动人\n", "utf-8")
    with pytest.raises(YingpingError, match="--film-column none"):
        import_files(store, [path], film="雾港")
    assert [import_files(store, [path], film=film).added for film in ("山海", "1292052")] == [1, 0]


def test_a_later_export_updates_a_rating_that_its_writer_changed(store, tmp_path):
    for name, stars in (("a.csv", 5), ("b.csv", 1)):
        (tmp_path / name).write_text(f"text,star,time\n好看,{stars},2024-05-01 10:00:07", "utf-8")
        import_files(store, [tmp_path / name])
    assert store.read()["stars"].to_pylist() == [1]
