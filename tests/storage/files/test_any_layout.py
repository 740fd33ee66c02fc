"""Known reviews, saved in many ways, import as exactly those reviews or are refused."""

import csv
import json
import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pandas as pd

from storage.files.importer import Importer
from storage.files.reader import open_reviews
from storage.reviews.parts import Notes
from storage.reviews.unnamed_sources import UnnamedSources
from yingping.core.errors import YingpingError
from yingping.tabular.choosing import Options

CLAUSES = [
    *("灯塔那场戏很克制", "配乐一响就哭了", "转折全靠巧合", "后半段泄了气", "美术很用心"),
    *("小演员眼神动人", "剪辑太乱", "想再看一遍", "结尾收得漂亮", "笑点太旧"),
]
AWKWARD = [
    *("{},{}", "{}\n{}", "{}\r{}", "{}\n\n{}", '"{}"{}', '{}"{}"', '"{}，{}', '{}，{}"'),
    *("{}\n{},真的", "{},真的\n{}", "{};{}", "{}|{}", "{}\n{}\n就这样"),
]
NAMES = {
    "text": ["comment", "短评", "评论内容", "content", "review_text", "commentInfo"],
    "stars": ["star", "评分", "rating", "user_score", "星级", "star_num"],
    "film": ["movie", "电影名称", "film", "movieName"],
    "time": ["time", "评论时间", "created_at", "commenttime"],
    "user": ["user", "昵称", "nickName", "author"],
    "city": ["city", "地区", "ip_location"],
    "level": ["userLevel", "用户等级"],
    "votes": ["votes", "有用数", "like_count"],
}
SPELLINGS = [
    lambda stars: stars or "",
    lambda stars: stars * 10,
    lambda stars: f"allstar{stars}0 rating" if stars else "comment-time",
    lambda stars: ["尚未打分", "很差", "较差", "还行", "推荐", "力荐"][stars],
    lambda stars: f"{stars}星" if stars else "no rating",
]


def invent(chance):
    """Rows as a scraper holds them, and the reviews that they are."""
    spell, films = (
        chance.choice(SPELLINGS),
        chance.choice([["雾港", "远山"], ["1292052", "3541415"]]),
    )
    rows, reviews = [], []
    for number in range(count := chance.randrange(12, 30)):
        pattern = chance.choice(AWKWARD) if chance.random() < 0.15 else "{}，{}"
        text = pattern.format(*chance.sample(CLAUSES, 2))
        stars = 1 + number * 3 % 5 if number % 11 != 7 else 0
        time = datetime(2021, 3, 13, 20, 10, 7) + timedelta(hours=31 * number)
        film = films[2 * number // count]
        rows.append(
            {"text": text, "stars": spell(stars), "film": film, "time": str(time)}
            | {"user": f"观众{number}", "city": chance.choice(["北京", "上海", "广东", ""])}
            | {"level": chance.randint(1, 5), "votes": chance.randrange(900)}
        )
        text = text.replace("\r", "\n")
        reviews.append({"text": text, "stars": stars or None, "film": film, "time": time})
    return rows, reviews


def as_csv(path, names, rows, chance):
    with path.open("w", encoding=chance.choice(["utf-8", "utf-8-sig"]), newline="") as file:
        csv.writer(
            file,
            delimiter=chance.choice(",,\t;"),
            quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            lineterminator=chance.choice(["\r\n", "\n", "\r\r\n"]),
        ).writerows([names, *rows] if names else rows)


def as_joined(path, names, rows, chance):
    separator, end = chance.choice(",\t"), chance.choice(["\r\n", "\n"])
    lines = (separator.join(map(str, row)) + end for row in ([names, *rows] if names else rows))
    path.write_bytes("".join(lines).encode())


def as_listed_cells(path, names, rows, chance):
    as_csv(path, names, [[[cell] if cell != "" else [] for cell in row] for row in rows], chance)


def as_json(path, names, rows, chance):
    wrap = chance.choice(
        [
            lambda cell: cell,
            lambda cell: [f"\n {cell} "] if cell != "" else [],
            lambda cell: {"$numberInt": str(cell)} if isinstance(cell, int) else cell,
        ]
    )
    records = [dict(zip(names, map(wrap, row), strict=True)) for row in rows]
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    wrapped = json.dumps({"code": 0, "data": {"items": records}}, indent=1)
    content = chance.choice(["\n".join(lines), "[\n" + ",\n".join(lines), wrapped])
    path.write_text(content, encoding="utf-8")


def as_database(path, names, rows, chance):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA synchronous = OFF")
        pd.DataFrame(rows, columns=names).to_sql("短评", database, index=chance.random() < 0.5)


def outcome(seed, folder):
    chance = random.Random(seed)
    rows, reviews = invent(chance)
    write, suffix = chance.choice(
        [
            *((as_csv, ".csv"), (as_joined, ".csv"), (as_joined, ".txt"), (as_json, ".json")),
            *((as_listed_cells, ".csv"), (as_database, ".db")),
        ]
    )
    headed = write not in (as_csv, as_joined) or chance.random() < 0.7
    optional = [role for role in NAMES if role != "text" and (headed or role != "level")]
    roles = ["text", *chance.sample(optional, chance.randint(1, len(optional)))]
    chance.shuffle(roles)
    names = [chance.choice(NAMES[role]) for role in roles] if headed else None
    path = folder / f"{seed}{suffix}"
    write(path, names, [[row[role] for role in roles] for row in rows], chance)
    try:
        file = open_reviews(path, details=True)
        (table,) = Importer(Options(), Notes()).read(file, UnnamedSources([]))
    except YingpingError:
        return "refused" if headed else "refused, with no header"
    expected = [{key: r[key] if key in roles else None for key in r} for r in reviews]
    assert table.select(list(reviews[0])).to_pylist() == expected, path
    return "read"


def test_every_layout_gives_its_reviews_or_a_refusal(tmp_path):
    outcomes = [outcome(seed, tmp_path) for seed in range(200)]
    assert outcomes.count("refused") <= 2
    assert outcomes.count("read") >= 175
