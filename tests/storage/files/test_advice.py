"""A file is read rightly, or refused with its cause and with no advice that would misread it."""

import pickle
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path
from string import Formatter

import pyarrow as pa
import pytest

from storage.files import limits
from storage.files.importing import import_files
from storage.files.writers import fitted_to_cell, write_tables
from storage.reviews import ReviewStore
from yingping.core.errors import YingpingError
from yingping.tabular import questions
from yingping.tabular.questions import UnclearFileError

CASES = Path(__file__).parents[2] / "cases"
TEXTS = [f"{part}很用心，{word}" for part in ("配乐", "美术", "剪辑", "结尾") for word in "好稳妙"]


@pytest.fixture
def imported(workspace):
    def run(path, **options):
        import_files(ReviewStore(workspace), [path], **options)
        return ReviewStore(workspace).read().to_pydict()

    return run


@pytest.fixture
def save(tmp_path):
    def save(lines, name="a.txt"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save


def refusal(imported, path):
    with pytest.raises(UnclearFileError) as raised:
        imported(path)
    return raised.value


@pytest.mark.parametrize(
    ("name", "count", "column", "second"),
    [
        (
            "blank_line_between.txt",
            6,
            "text",
            "后半段节奏太拖了，看得想睡觉\n不过结尾还行\n给三星吧",
        ),
        ("numbered_lines.txt", 8, "text", "后半段节奏太拖了，看得想睡觉\n不过结尾还行\n给三星吧"),
        ("labelled_lines.txt", 8, "text", "后半段节奏太拖了，看得想睡觉"),
        ("labelled_lines.txt", 8, "stars", "2.0"),
        ("backup_long_reviews.xlsx", 8, "film", "《虚构片乙》"),
        (
            "backup_long_reviews.xlsx",
            8,
            "text",
            "后半段节奏太拖了，看得想睡觉。\n这是我今年第2次进电影院，想多说几句。",
        ),
        ("is_star.json", 8, "stars", "None"),
        ("is_star_one_true.json", 8, "stars", "None"),
        ("is_star_one_true.json", 8, "label", "None"),
        ("date_and_clock.csv", 8, "time", "2021-03-11 11:15:30"),
    ],
)
def test_files_that_need_no_question(imported, name, count, column, second):
    stored = imported(CASES / name)
    assert (len(stored["text"]), str(stored[column][1])) == (count, second)


def test_votes_in_thousands(imported):
    assert imported(CASES / "votes_in_thousands.csv")["votes"][:5] == [3, 12_000, 1000, 2500, 10]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wide_comments.csv", "Reshape"),
        ("film_list.csv", "holds no reviews"),
        ("header_one_short.csv", "1 more cell"),
    ],
)
def test_no_flag_is_advised_where_none_would_read_the_file_rightly(imported, name, cause):
    error = refusal(imported, CASES / name)
    assert cause in str(error)
    assert "--" not in error.question() and not error.choices


def test_a_backup_is_asked_for_its_sheet_of_films(imported):
    error = refusal(imported, CASES / "backup_with_books.xlsx")
    (choice,) = error.choices
    assert "--sheet 看过" in str(error)
    assert len(imported(CASES / "backup_with_books.xlsx", **choice.options)["text"]) == 8


def test_the_phone_sites_list_of_long_reviews_is_named(workspace):
    told = []
    path = CASES / "mobile_review_list.html"
    report = import_files(ReviewStore(workspace), [path], tell=told.append)
    assert "list of long reviews' excerpts" in told[0]
    assert (report.added, report.skipped.total()) == (0, 3)


@pytest.mark.parametrize(
    "pattern",
    [
        *("{n}. {text}", "{n}、{text}", "({n}) {text}", "第{n}条评论：{text}", "评论{n}：{text}"),
        *("{text}\n", "{text}\n==========", "--- 第{n}页 ---\n{text}"),
        *("评论：{text}\n时间：2021-03-{n}\n-----", "【用户】观众{n}\n【评论】{text}"),
    ],
)
def test_other_ways_to_set_reviews_apart(imported, save, pattern):
    lines = [pattern.format(n=n, text=text) for n, text in enumerate(TEXTS, 1)]
    assert imported(save(lines))["text"] == TEXTS


def test_a_first_review_with_no_rating_costs_the_others_none(imported, save):
    records = [f"用户：观众{n}\n{'评分：力荐' * bool(n)}\n评论：{t}" for n, t in enumerate(TEXTS)]
    assert imported(save(records))["stars"] == [None, *[5] * 11]


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("好评,中评,差评", "一：{text},二：{text},三：{text}", "Reshape"),
        ("电影,热评一,热评二", "片{n},一：{text},二：{text}", "Reshape"),
        ("电影,好评,差评", "片{n},一：{text},二：{text}", "Reshape"),
        ("电影名,评分,短评", "片{n},9.3,{text}", "holds no reviews"),
        ("title,rating,quote", "片{n},9.{n},{text}", "holds no reviews"),
    ],
)
def test_other_wide_tables_and_film_lists_get_no_flag(imported, save, header, row, cause):
    rows = [row.format(n=n, text=text) for n, text in enumerate(TEXTS)]
    error = refusal(imported, save([header, *rows], "a.csv"))
    assert cause in str(error) and not error.choices


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["电影,短评", *(f"{f'片{n}' * (n % 4 == 0)},{t}" for n, t in enumerate(TEXTS))], "Fill"),
        (["《雾港》", *TEXTS[:6], "《远山》", *TEXTS[6:]], "among its texts"),
        ([f"★★★☆☆{text}" for text in TEXTS], "among its texts"),
        ([f"【力荐】{text}" for text in TEXTS], "among its texts"),
    ],
)
def test_films_and_ratings_are_neither_lost_nor_stored_as_text(imported, save, lines, cause):
    error = refusal(imported, save(lines))
    assert cause in str(error) and not error.choices


def test_one_odd_cell_costs_a_file_with_no_header_only_its_row(imported, save):
    rows = [f"{text},{1 + n % 5 if n else '#REF!'}" for n, text in enumerate(TEXTS)]
    assert imported(save(["sep=,", *rows], "a.csv"))["stars"] == [1 + n % 5 for n in range(1, 12)]


def test_an_empty_line_between_pages_joins_no_reviews(imported, save):
    assert imported(save([*TEXTS[:4], "", *TEXTS[4:8], "", *TEXTS[8:]]))["text"] == TEXTS


def test_a_missing_field_never_gives_a_review_its_neighbours_rating(imported, save):
    records = [f"评分：{1 + n % 5}星\n评论：{text}" for n, text in enumerate(TEXTS)]
    assert not refusal(imported, save(["评论：没有打分", *records])).choices
    stored = imported(save([records[0], "评论：没有打分", *records[1:]]))
    assert stored["stars"][:3] == [1, None, 2]


def test_a_refusal_is_a_question_whose_choices_settle_it(imported, save):
    path = save(["text,rating", "好看，真的,4", "难看，真的,2"], "a.csv")
    error = pickle.loads(pickle.dumps(refusal(imported, path)))
    assert (error.key, error.values["column"]) == ("which_scale", '"rating"')
    assert "几分制" in error.question("zh")
    assert [choice.label("zh") for choice in error.choices] == [
        "1 到 5 星",
        "2 到 10 分",
        "不读取评分",
    ]
    assert "--scale 10 for 2 to 10 points" in str(error)
    assert imported(path, **error.choices[1].options)["stars"] == [2, 1]


def test_every_question_has_both_languages_and_names_no_flag():
    wording = tomllib.loads(Path(questions.__file__).with_suffix(".toml").read_text("utf-8"))
    for key, phrases in wording.items():
        en, zh = ({part[1] for part in Formatter().parse(phrases[each])} for each in ("en", "zh"))
        assert zh - {None} <= en, key
        assert "--" not in phrases["en"] + phrases["zh"], key


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE reviews (comment); INSERT INTO reviews VALUES ('慢热，后劲大');" + script
        )
    return path


def test_gbk_text_matters_only_in_the_table_that_is_read(imported, tmp_path):
    gbk = f"CAST(x'{'北京'.encode('gbk').hex()}' AS TEXT)"
    path = database(tmp_path / "a.db", f"CREATE TABLE places AS SELECT {gbk} AS city")
    assert imported(path)["text"] == ["慢热，后劲大"]
    with pytest.raises(YingpingError, match="UTF-8"):
        imported(database(tmp_path / "b.db", f"INSERT INTO reviews VALUES ({gbk})"))


def test_a_generated_column_is_not_computed(imported, tmp_path):
    script = "ALTER TABLE reviews ADD COLUMN filler AS (hex(zeroblob(75000000)))"
    assert imported(database(tmp_path / "a.db", script))["text"] == ["慢热，后劲大"]


def test_a_huge_value_in_a_database_is_refused(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DATABASE_VALUE_BYTES", 10_000)
    with pytest.raises(YingpingError, match="limit"):
        imported(database(tmp_path / "a.db", "INSERT INTO reviews VALUES (zeroblob(20000))"))


def test_a_sheets_cell_counts_an_emoji_as_two(imported, tmp_path):
    with pytest.raises(YingpingError, match="too long"):
        write_tables(tmp_path / "a.xlsx", [pa.table({"text": ["😀" * 20_000]})])
    fitted = fitted_to_cell("好" + "😀" * 20_000)
    assert fitted == "好" + "😀" * 16_382 + "…"
    write_tables(tmp_path / "a.xlsx", [pa.table({"text": [fitted]})])
    assert imported(tmp_path / "a.xlsx")["text"] == [fitted]
