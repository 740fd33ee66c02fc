import csv
import gzip
import io
import json
import zipfile
from collections import Counter

import pandas as pd
import pytest
import xlsxwriter
import xlwt

from storage.files import chunks, limits
from storage.files.reader import open_reviews
from yingping.core.errors import YingpingError
from yingping.core.texts import MAX_TEXT_CHARACTERS

TEXTS = [
    "節奏很好，演員也都在狀態。",
    '他說"不錯",可我睡著了',
    "前半段緊湊\n後半段太拖了！",
    "配樂動人，值得再看。",
]
STARS = [5, 1, 3, 4]
REVIEWS = list(zip(TEXTS, STARS, strict=True))
RECORDS = [{"user": f"u{n}", "comment": t, "rating": s} for n, (t, s) in enumerate(REVIEWS)]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def rated(ratings, name="rating"):
    return as_csv([("comment", name), *((f"第{n}条，还可以。", r) for n, r in enumerate(ratings))])


@pytest.fixture
def save(tmp_path):
    def save(content, name="reviews.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def reviews_in(path, **options):
    return [
        (row["text"], row["stars"] if row["label"] is None else "-+"[row["label"]])
        for batch in open_reviews(path, **options)
        for row in batch.reviews.to_pylist()
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_encodings_and_separators(save, encoding, separator):
    content = as_csv([("短評", "評分"), *REVIEWS], delimiter=separator)
    assert reviews_in(save(content.encode(encoding))) == REVIEWS


LAYOUTS = {
    "no header": REVIEWS,
    "title": [["豆瓣短评"], ["导出时间", "2024-01-02"], [], ["Review", "STARS"], *REVIEWS],
    "title that is a column's name": [["短评", ""], ["评论内容", "星级"], *REVIEWS],
    "empty rows": [[], ["text", "score"], *REVIEWS[:2], ["", ""], [], *REVIEWS[2:], []],
    "header again": [["text", "star"], *REVIEWS[:2], ["text", "star"], *REVIEWS[2:]],
    "unknown names": [["col1", "col2"], *REVIEWS],
    "pandas' numbers": [["", "0", "1"], *((n, *r) for n, r in enumerate(REVIEWS))],
    "likes": [["like", "votes", "短评", "评分"], *((2, 4, *r) for r in REVIEWS)],
    "user names": [
        ["评论人", "name", "x", "评价"],
        *(("风中的歌，唱给你听", "阿木", *r) for r in REVIEWS),
    ],
    "comment_ names": [
        ["comment_id", "comment_user", "comment_time", "comment_info", "comment_star"],
        *((1, "阿木", "2020-01-02", *r) for r in REVIEWS),
    ],
    "a shared prefix": [["评论人", "评论内容", "评论等级"], *(("阿木", *r) for r in REVIEWS)],
    "a misleading name": [["comment", "x", "rating"], *((f"user{r[1]}", *r) for r in REVIEWS)],
    "the film's score": [["movie_score", "text", "user_score"], *((8, *r) for r in REVIEWS)],
    "a title and a model's score": [
        ["title", "content", "rating", "score"],
        *((f"标题，第{r[1]}个", *r, 0.93) for r in REVIEWS),
    ],
    "stars and a label": [["label", "text", "rating"], *((int(r[1] > 3), *r) for r in REVIEWS)],
    "no header, names and a film": [(f"user_{r[1]}", "你好，山海", *r) for r in REVIEWS],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save, layout):
    assert reviews_in(save(as_csv(LAYOUTS[layout]))) == REVIEWS


@pytest.mark.parametrize(
    ("name", "ratings", "expected"),
    [
        ("rating", [1, "4.0", "3,5", 0, "", "未评分"], [1, 4, 3.5, None, None, None]),
        ("rating", [10, 50, 35, 0], [1, 5, 3.5, None]),
        ("评分", [2, "8分", 10, 7], [1, 4, 5, 3.5]),
        ("x", ["allstar40 rating", "allstar00", "comment-time"], [4, None, None]),
        ("x", ["4星", "三星半", "５ stars", "8/10", "★★★★☆", "⭐️⭐️"], [4, 3.5, 5, 4, 4, 2]),
        ("推荐", ["力荐", "很差", "2020-01-02 03:04:05"], [5, 1, None]),
        ("star", [2, 4], [2, 4]),
        ("评分(10分制)", [2, 5, 3], [1, 2.5, 1.5]),
        ("rating", [1, 1], [1, 1]),
        ("rating", [5, 99, 1, 3, "好吧"], [5, 1, 3]),
        ("label", [1, 0, ""], ["+", "-", None]),
        ("label", [0, 0], ["-", "-"]),
        ("sentiment", [1, -1, 0], ["+", "-", None]),
        ("情感", ["Positive", "差评", "中性"], ["+", "-", None]),
        ("label", [1, 3, 5], [1, 3, 5]),
        ("label", [True, False], ["+", "-"]),
        ("spoiler", [True, False], [None, None]),
        ("like", [1, 3, 5], [None, None, None]),
        ("votes", [1, 0, 1], [None, None, None]),
    ],
)
def test_rating_scales(save, name, ratings, expected):
    assert [rating for _, rating in reviews_in(save(rated(ratings, name)))] == expected


def test_the_scale_is_judged_on_the_whole_file(save, monkeypatch):
    monkeypatch.setattr(chunks, "ROWS", 3)
    path = save(rated([2, 2, 4, 4, 8, 10]))
    assert [stars for _, stars in reviews_in(path)] == [1, 1, 2, 2, 4, 5]
    assert [len(batch.text) for batch in open_reviews(path)] == [3, 3]


@pytest.mark.parametrize(
    ("content", "flag", "choice", "first"),
    [
        (rated([4, 2, 4]), "--scale 10", {"scale": "10"}, 2),
        (rated([1, 0, 1], "stars"), "--scale label", {"scale": "label"}, "+"),
        (rated([1, 3, 5, 4, 7]), "--scale 5", {"scale": "5"}, 1),
        (rated([1, 2, 0], "label"), "classes.*column none", {"rating_column": "none"}, None),
        (rated([0.3, 0.9], "score"), "--rating-column none", {"rating_column": "none"}, None),
        (rated([8] * 10, "豆瓣评分"), "film's average", {"rating_column": "none"}, None),
        ("好看，真的,0\n" * 9 + "难看，真的,1", "--rating-column 2", {"rating_column": 2}, "-"),
        ("评论，评分\n好看，5", "--separator '，'", {"separator": "，"}, 5),
        ("1 好看\n0 难看\n1 还行", "--separator ' '", {"separator": " "}, "+"),
        (rated([5, 1, 3], "foo"), "--rating-column foo", {"rating_column": "FOO"}, 5),
        (
            "text,star,rating\n好看，真的,5,1\n难看，真的,1,3",
            "--rating-column",
            {"rating_column": 3},
            1,
        ),
        ("comment,review,star\n好看，真的,还行，凑合,5", "--text-column", {"text_column": 2}, 5),
    ],
)
def test_a_doubt_is_refused_with_the_flag_that_settles_it(save, content, flag, choice, first):
    with pytest.raises(YingpingError, match=flag):
        open_reviews(save(content))
    assert reviews_in(save(content), **choice)[0][1] == first


def test_without_ratings_every_row_is_kept_as_it_was(save):
    file = open_reviews(
        save("id,text,rating\n007, 好看 ,2\n008,,4\n,,\n009,难看,2\n"), ratings=False
    )
    (batch,) = file
    assert batch.text.to_pylist() == ["好看", "", "", "难看"]
    assert batch.chunk.rows.to_pydict()["id"] == ["007", "008", "", "009"]
    assert batch.chunk.rows["text"][0].as_py() == " 好看 "
    assert 'text from "text", no rating' in file.describe()


def test_stray_quotes_in_an_unquoted_file_stay_in_their_reviews(save):
    texts = ['"开头有引号', "中间, 没有", '结尾有引号"', '"经典"而已']
    content = "label\ttext_a\n" + "".join(f"1\t{text}\n" for text in texts)
    assert reviews_in(save(content, "a.tsv")) == [(text, "+") for text in texts]


def test_commas_in_a_title_and_reviews_do_not_outvote_the_header(save):
    assert reviews_in(save("短评, 已导出\ntext\tstar\n好看,真的\t5\n")) == [("好看,真的", 5)]


def test_quotes_in_a_lone_column(save):
    assert reviews_in(save('text\n"经典"而已\n还行\n'))[0] == ('"经典"而已', None)
    assert reviews_in(save('text\n"两行\n而已"\n还行\n'))[0] == ("两行\n而已", None)


def test_line_breaks_in_quotes_do_not_hide_that_rows_end_in_a_lone_cr(save):
    rows = [("一\n二\n三", 5), ("", 3), ("还行吧，真的", 2), ("", 1)] * 3
    content = as_csv([("text", "star"), *rows], lineterminator="\r").replace(
        "一\n二\n三,", '"一\n二\n三",'
    )
    assert reviews_in(save(content)) == [row for row in rows if row[0]]


def test_unquoted_separators(save):
    assert reviews_in(save("star,text\n5,好看,真的\n1,难看\n")) == [("好看,真的", 5), ("难看", 1)]
    path = save("text,star\n好看,真的,5\n难看,1\n还行,3\n一般吧,3\n")
    assert reviews_in(path) == [("好看,真的", 5), ("难看", 1), ("还行", 3), ("一般吧", 3)]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_one_review_a_line(save, name):
    lines = ["好看,真的", "一般般,还行", "太长了", "不推荐,别去,浪费时间"]
    assert reviews_in(save("\n".join(lines), name)) == [(line, None) for line in lines]


def test_a_text_file_may_be_a_table(save):
    unicode_text = as_csv([("短评", "评分"), *REVIEWS], delimiter="\t").encode("utf-16")
    assert reviews_in(save(unicode_text, "a.txt")) == REVIEWS
    assert reviews_in(save("好看,真的\n难看,别去\n", "a.txt"))[0] == ("好看,真的", None)


SHAPES = {
    "list": json.dumps(RECORDS, indent=1),
    "lines": "\n\n".join(map(json.dumps, RECORDS)),
    "appended": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "keyed": json.dumps({record["user"]: record for record in RECORDS}),
    "wrapped": json.dumps({"code": 0, "message": "ok", "data": {"total": 4, "items": RECORDS}}),
    "by film": json.dumps({"山海": RECORDS[:1], "远方": RECORDS[1:]}),
    "films": json.dumps([{"title": "山海", "rating": 8.7, "comments": RECORDS}]),
    "nested": json.dumps([{"text": t, "rating": {"max": 5, "value": s}} for t, s in REVIEWS]),
    "selectors": json.dumps([{"text": [t], "star": [str(s)]} for t, s in REVIEWS]),
    "columns": json.dumps({"text": TEXTS, "stars": STARS}),
    **{
        f"pandas {orient}": pd.DataFrame(RECORDS).to_json(orient=orient)
        for orient in ("columns", "index", "split", "values", "table")
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_json_shapes(save, shape):
    assert reviews_in(save(SHAPES[shape], "a.json")) == REVIEWS


def test_json_keys_and_types_may_differ_between_records(save):
    lines = '{"text": "好\\ud83d"}\n{"text": 666, "star": "力荐"}\n{"text": "差", "star": 1}'
    assert reviews_in(save(lines, "a.jsonl")) == [("好�", None), ("666", 5), ("差", 1)]


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    return path


def test_workbooks(tmp_path):
    header = ("短评", "评分")
    sheets = {"说明": [["由脚本导出"]], "甲": [header, *REVIEWS[:2]], "乙": [header, *REVIEWS[2:]]}
    path = workbook(tmp_path / "a.xlsx", sheets)
    assert reviews_in(path) == reviews_in(path, text_column=2) == REVIEWS

    workbook(path, sheets | {"丙": [["text"], ["还行吧"]]})
    with pytest.raises(YingpingError, match="--sheet"):
        open_reviews(path)
    assert reviews_in(path, sheet="乙") == REVIEWS[2:]


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["电影", "短评"])
        sheet.write_column("C4", TEXTS)
        sheet.merge_range("B4:B6", "山海")
    (batch,) = open_reviews(tmp_path / "a.xlsx")
    assert batch.chunk.rows["电影"].to_pylist() == ["山海", "山海", "山海", None]


def test_an_old_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("影评")
    for number, (text, stars) in enumerate([("短评", "评分"), *REVIEWS]):
        sheet.write(number, 0, text)
        sheet.write(number, 1, stars)
    book.save(tmp_path / "a.xls")
    assert reviews_in(tmp_path / "a.xls") == REVIEWS


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


BAD = {
    "empty": ("a.csv", "", "is empty"),
    "user names": ("a.csv", "".join(f"user_{n},4\n" for n in range(30)), "no column that looks"),
    "open quote": ("a.csv", 'text,star\n好,5\n"没完,1\n"有,完",2\n差,1', "line 3"),
    "a bad byte": (
        "a.csv",
        rated([5] * 99).encode() + b"\xff\xfe,1\n" + b"ok,1\n" * 9,
        "not valid",
    ),
    "long text": ("a.txt", "长" * (MAX_TEXT_CHARACTERS + 1), "limit"),
    "long line": ("a.csv", "x" * 2_000_001, "limit"),
    "many columns": ("a.csv", "a," * 3000, "limit"),
    "cut JSON": ("a.json", SHAPES["list"][:-20], "not valid JSON"),
    "deep JSON": ("a.json", "[" * 100_000, "nested"),
    "deep object": ("a.json", '{"text":"好","a":' + '{"a":' * 40 + "1" + "}" * 41, "nested"),
    "cut Parquet": ("a.parquet", b"PAR1 and no more", "damaged"),
    "cut workbook": ("a.xlsx", zipped("a", "b")[:30], "cannot be opened"),
    "zip": ("a.zip", zipped("a.csv", "text"), "unpack"),
    "gzip": ("a.csv.gz", gzip.compress(rated([5]).encode()), "unpack"),
    "picture": ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a kind of file"),
    "bomb": ("a.xlsx", zipped("xl/a.xml", " " * 2_000_000), "limit"),
    "far cell": (
        "a.xlsx",
        zipped("xl/worksheets/a.xml", '<dimension ref="A1:XFD99999"/>'),
        "limit",
    ),
    "page": ("a.xls", "<html><table></table></html>", "web page"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_files_are_refused_with_their_cause(save, monkeypatch, case):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    name, content, message = BAD[case]
    with pytest.raises(YingpingError, match=message):
        reviews_in(save(content, name))


def test_files_that_people_saved(real_data):
    for name, facts in json.loads((real_data / "files/expected.json").read_bytes()).items():
        words = {None: "unrated", "+": "positive", "-": "negative"}
        found = [rating for _, rating in reviews_in(real_data / "files" / name)]
        assert Counter(words.get(r) or f"{r:g}" for r in found) == facts["ratings"], name
        assert len(found) == facts["records"] - facts["empty_text"]


def test_chnsenticorp_is_read_line_for_line(real_data):
    path = real_data / "chnsenticorp/train.tsv"
    lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]
    assert reviews_in(path) == [(line[2:].strip(), "-+"[int(line[0])]) for line in lines]
