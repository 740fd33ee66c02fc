"""Files as scrapers and spreadsheets really leave them."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from storage.files.importing import import_files
from storage.files.rated_file import read_rated
from storage.files.reader import open_reviews
from storage.reviews import ReviewStore
from yingping.core.errors import YingpingError

CASES = Path(__file__).parents[2] / "cases"
STARS = {1: 2, 2: 2, 3: 2, 4: 3, 5: 3}
TEXTS = [f"{part}很用心，{word}" for part in ("配乐", "美术", "剪辑", "结尾") for word in "好稳妙"]


@pytest.fixture
def imported(workspace):
    def run(path, **options):
        store, told = ReviewStore(workspace), []
        report = import_files(store, [path], tell=told.append, **options)
        return store.read().to_pydict(), report, " ".join(told)

    return run


@pytest.fixture
def save(tmp_path):
    """Twelve lines from a pattern, under any header."""

    def save(header, pattern, name="a.csv"):
        cells = (
            {"n": n + 1, "text": text, "stars": 1 + n % 5, "day": f"2021-03-{n + 10}"}
            for n, text in enumerate(TEXTS)
        )
        lines = filter(None, [header, *map(pattern.format_map, cells)])
        (tmp_path / name).write_bytes("\n".join(lines).encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("scrapy_lists.json", {"dated": 12, "films": 1}),
        ("scrapy_full_and_short.json", {"dated": 12, "fourth": "喜欢。\n第二段"}),
        ("one_broken_line.json", {"skipped": 1, "told": "line 6: not valid JSON"}),
        ("mongoexport.json", {"dated": 12}),
        ("tabs_unquoted_break.txt", {"fourth": "海浪声", "told": "--film"}),
        ("tabs_leading_quote.txt", {"fourth": '"别回头"这句'}),
        ("bare_cr_in_text.csv", {"fourth": "海浪声", "dated": 12, "films": 1}),
        ("unrated_wording.csv", {"stars": STARS | {None: 1}}),
        ("spoiler_banner.csv", {}),
        ("prefixed_headers.csv", {"dated": 12, "films": 1}),
        ("stars_and_three_class.csv", {"told": 'Left out: "sentiment", "sentiment_label"'}),
        ("maoyan_user_level.csv", {"dated": 12, "stars": {1: 2, 1.5: 2, 2.5: 1, 3: 1, 4: 3, 5: 3}}),
        ("title_and_url_film.csv", {"films": 12}),
        ("headerless_film_id.txt", {"films": 1, "stars": {None: 12}}),
        ("reviews.sqlite3", {"dated": 12}),
    ],
)
def test_each_kind_of_file_imports_with_no_flags(imported, name, facts):
    stored, report, told = imported(CASES / name)
    assert Counter(stored["stars"]) == facts.get("stars", STARS)
    assert sum(map(bool, stored["time"])) == facts.get("dated", 0)
    assert len(set(stored["film"]) - {None}) == facts.get("films", 0)
    assert report.skipped.total() == facts.get("skipped", 0)
    assert facts.get("fourth", "克制") in stored["text"][3]
    assert facts.get("told", "") in told
    assert not any(word in str(stored) for word in ("剧透", "展开", "观众", " 短评"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bilibili_user_level.csv", "an account's.*--rating-column none"),
        ("pprint_dicts.txt", "printed Python"),
        ("mysql_dump.sql", "SQL statements"),
    ],
)
def test_what_is_refused_names_its_cause(imported, name, cause):
    with pytest.raises(YingpingError, match=cause):
        imported(CASES / name)


@pytest.mark.parametrize(
    ("header", "pattern", "flag", "option"),
    [
        ("time,text", "{n}天前,{text}", "--time-column none", {"time_column": "none"}),
        ("", "2012-01-0{stars},{day},{text}", "--time-column", {"time_column": "2"}),
        ("name,text", "雾港,{text}", "--film-column name", {"film_column": "name"}),
        ("", "雾港,{stars},{text}", "--film-column 1", {"film": "雾港"}),
        (
            "url,text",
            "https://book.douban.com/subject/1000000/,{text}",
            "address of a book",
            {"film_column": "none"},
        ),
        ("text,user_start", "{text},{stars}", "--rating-column user_start", {"rating_column": 2}),
        ("", "阿木{n}::{stars}::{text}", "--separator", {"separator": "::"}),
        ("", "阿木{n} {stars} {text}", "--separator", {"separator": " "}),
    ],
)
def test_nothing_that_may_matter_is_left_out_unasked(imported, save, header, pattern, flag, option):
    path = save(header, pattern)
    with pytest.raises(YingpingError, match=flag):
        imported(path)
    assert imported(path, **option)[0]["text"] == TEXTS
    if header:
        assert next(iter(open_reviews(path, ratings=False))).text.to_pylist() == TEXTS


@pytest.mark.parametrize(
    "pattern", ["{{'a': '{text}'}}", "('{text}', {stars})", "<p>{text}</p>", "{day}\n{text}"]
)
def test_plain_text_is_only_for_prose(imported, save, pattern):
    with pytest.raises(YingpingError, match=r"not a table or plain reviews|among its texts"):
        imported(save("", pattern, "a.txt"))


def test_short_and_odd_reviews_are_still_prose(imported, tmp_path):
    lines = ["还行", "推荐", "很差", "666", "[转] 好看", "2019-02-03 看的", "评分：虚高", "<3 好看"]
    (tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8")
    assert imported(tmp_path / "a.txt")[0]["text"] == lines


@pytest.mark.parametrize("cell", ['"他说\\"{text}\\"吧"', '"他说"{text}"吧"', '他说"{text}"吧'])
def test_quotes_inside_a_text_however_they_are_written(imported, save, cell):
    stored = imported(save("star,text", "{stars}," + cell))[0]
    assert stored["text"] == [f'他说"{text}"吧' for text in TEXTS]


def test_a_line_that_cannot_be_placed_stops_the_import(imported, save, workspace):
    path = save("star,text,date", "{stars},{text},{day}")
    path.write_bytes(path.read_bytes() + "\n不知从哪来的一行\n共 12 条\n".encode())
    with pytest.raises(YingpingError, match=r"line 14.*--skip-bad-lines"):
        imported(path)
    assert ReviewStore(workspace).count() == 0
    stored, report, _ = imported(path, skip_bad_lines=True)
    assert (stored["text"], report.skipped.total()) == (TEXTS, 2)


def test_a_total_under_a_table_with_no_header_costs_no_ratings(imported, save):
    path = save("", "{day},{text},{stars}")
    path.write_bytes(path.read_bytes() + b"\nTotal,,33")
    assert imported(path)[0]["stars"] == [1 + n % 5 for n in range(12)]


def test_a_spiders_page_of_lists_is_paired_or_refused(imported, tmp_path):
    page = {"movie": "雾港", "star": ["力荐", "很差"] * 6, "comment": TEXTS}
    (tmp_path / "a.json").write_text(json.dumps(page))
    stored = imported(tmp_path / "a.json")[0]
    assert (stored["stars"], set(stored["film"])) == ([5, 1] * 6, {"雾港"})
    (tmp_path / "a.json").write_text(json.dumps(page | {"star": page["star"][1:]}))
    with pytest.raises(YingpingError, match="cannot be paired"):
        imported(tmp_path / "a.json")
    assert next(iter(open_reviews(tmp_path / "a.json", ratings=False))).text.to_pylist() == TEXTS


def test_a_database_is_only_read_and_its_table_can_be_named(imported, tmp_path):
    folder = tmp_path / "a #?% b"
    folder.mkdir()
    path = Path(shutil.copyfile(CASES / "reviews.sqlite3", folder / "a.db"))
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            'PRAGMA journal_mode = WAL; CREATE TABLE "长""评" AS SELECT \'慢热，后劲大\' AS content'
        )
    before = path.read_bytes()
    with pytest.raises(YingpingError, match="--sheet"):
        imported(path)
    assert imported(path, sheet='长"评')[0]["text"] == ["慢热，后劲大"]
    assert [file.read_bytes() for file in folder.iterdir()] == [before]


def test_a_models_verdicts_are_not_the_reviewers(imported, save):
    path = save("text,p_positive,sentiment,stars", "{text},0.9,positive,4.5")
    stored = imported(path)[0]
    assert set(stored["stars"] + stored["label"]) == {None}


def test_a_refusal_advises_only_flags_that_the_command_has(save):
    for path in (save("text", "{text}"), save("text,x", "{text},{stars}", "b.csv")):
        with pytest.raises(YingpingError, match="--rating-column"):
            read_rated(path, rating_column=None)
        with pytest.raises(YingpingError) as refused:
            read_rated(path, details=True)
        assert "--" not in str(refused.value)


@pytest.mark.parametrize("pattern", ["{day},{text}", "{text},{day}"])
def test_a_time_in_words_is_not_taken_for_the_rest_of_a_text(imported, save, pattern):
    path = save(pattern.format(day="time", text="text"), pattern)
    content = path.read_bytes().decode().replace("2021-03-12", "昨天 20:10")
    path.write_bytes(content.replace("2021-03-14", "03月14日").encode())
    stored, report, _ = imported(path)
    assert (stored["text"], report.unreadable_times) == (TEXTS, 2)


@pytest.mark.parametrize("header", ["star,text", "text,star"])
def test_a_comma_in_every_text_makes_no_column(imported, save, header):
    path = save(header, header.replace("star", "{stars}").replace("text", "第{n}遍,{text}"))
    assert imported(path)[0]["text"] == [f"第{n}遍,{text}" for n, text in enumerate(TEXTS, 1)]


def test_a_column_that_later_rows_add_is_no_part_of_the_text(imported, save):
    stored = imported(save("star,text\n5,早先的一条，没有日期", "{stars},{text},{day}"))[0]
    assert stored["text"][1:] == TEXTS
    assert [bool(time) for time in stored["time"]] == [False] + [True] * 12


def test_a_rule_inside_a_broken_text_is_part_of_it(imported, save):
    stored = imported(save("star,text", "{stars},{text}\n------\n二刷补记"))[0]
    assert stored["text"] == [f"{text}\n------\n二刷补记" for text in TEXTS]


def test_a_piece_of_text_does_not_become_a_film(imported, save):
    path = save("user,text,movie\n阿水,太长,真的\n后面还好,雾港", "阿木{n},{text},雾港")
    stored = imported(path)[0]
    assert (stored["text"], set(stored["film"])) == (["太长,真的\n后面还好", *TEXTS], {"雾港"})


def test_a_row_that_stops_after_its_text_is_unrated_only_if_that_is_a_habit(imported, save):
    pattern = "阿木{n},{text},{stars}"
    with pytest.raises(YingpingError, match="line 2"):
        imported(save("user,text,star\n阿水,太长\n后面还好,真的,4", pattern))
    stored = imported(save("user,text,star\n阿水,太长\n阿火,太吵\n阿土,再说", pattern))[0]
    assert stored["text"] == ["太长", "太吵", "再说", *TEXTS]
