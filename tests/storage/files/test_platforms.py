import hashlib
import json
import shutil
from collections import Counter
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from storage.files.importing import export_tables, import_files
from storage.files.writers import write_tables
from storage.reviews import ReviewStore
from storage.reviews.parts import Notes, conform
from storage.workspace import Workspace
from tests.douban_site import comments_page, make_film
from tests.stored_before import store_as_format_1

RELEASED = Path(__file__).parents[2] / "released/format-2/reviews"


@pytest.fixture
def add(store, tmp_path):
    def add(name, header="text,star", rest="5", **options):
        """Imports two reviews that no other file has, and returns the platforms in the store."""
        rows = [f"在{name}里写下的第{n}条评论。,{rest}" for n in "一二"]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join([header, *rows]), "utf-8")
        import_files(store, [tmp_path / name], **options)
        return platforms(store)

    return add


def platforms(store):
    return Counter(store.read()["platform"].to_pylist())


@pytest.mark.parametrize("spelling", ["豆瓣", "Douban", " 豆瓣电影", "movie.douban.com"])
def test_a_site_has_one_name(add, spelling):
    assert add("a.csv", platform=spelling) == {"douban": 2}


@pytest.mark.parametrize(
    ("column", "cell", "platform"),
    [
        ("平台", "猫眼", "maoyan"),
        ("platform", "Letterboxd", "letterboxd"),
        ("来源", "微博", "weibo"),
        ("user_url", "https://www.douban.com/people/1/", "douban"),
        ("avatar", "https://img.meituan.net/a.jpg", "maoyan"),
        ("platform", "iOS", "files like a.csv"),
        ("source", "iPhone客户端", "files like a.csv"),
        ("url", "https://douban.com.example.com/1", "files like a.csv"),
    ],
)
def test_a_column_or_an_address_gives_the_platform(add, column, cell, platform):
    assert add("a.csv", f"text,star,{column}", f"5,{cell}") == {platform: 2}


def test_files_with_the_same_columns_are_one_source_under_a_lasting_name(add, store):
    add("a.csv")
    add("b.csv", ",".join(["Text", "star", ""]), "5,1")
    store.remove(1)
    add("c.csv")
    assert add("d/a.csv", "评论,星级") == {"files like a.csv": 4, "files like a.csv (2)": 2}


@pytest.mark.parametrize(
    ("name", "header", "rest", "sources"),
    [
        ("b.csv", "text,star,time,city", "5,2024-05-02,北京", 1),
        ("b.csv", "text,star", "5", 1),
        ("b.csv", "text,star,time,city", "4.5,2024-05-02,北京", 2),
        ("猫眼.csv", "text,star,time,city", "5,2024-05-02,北京", 2),
        ("b.csv", "text,star,time,city,user", "5,2024-05-02,北京,阿木", 2),
    ],
)
def test_a_column_more_or_fewer_makes_no_new_source(add, name, header, rest, sources):
    add("a.csv", "text,star,time", "5,2024-05-01")
    assert len(add(name, header, rest)) == sources


@pytest.mark.parametrize(
    ("name", "differences", "sources"),
    [
        ("june.csv", {}, 1),
        ("douban_2.csv", {}, 1),
        ("山海_猫眼.csv", {}, 2),
        ("b.csv", {"time": datetime(2024, 6, 1, 9, 30)}, 2),
        ("b.csv", {"stars": 4.5}, 2),
        ("b.csv", {"stars": None, "label": 1}, 2),
        ("b.csv", {"votes": 3}, 2),
    ],
)
def test_an_earlier_releases_sites_are_told_apart(store, workspace, name, differences, sources):
    row = {"film": "山海", "text": "配乐动人", "stars": 4, "time": datetime(2024, 5, 1)}
    store_as_format_1(workspace, "may.csv", [row])
    store_as_format_1(workspace, name, [row | {"text": "结尾仓促"} | differences])
    assert len(platforms(store)) == sources


def test_files_with_no_header_are_one_source_if_their_columns_stand_alike(store, tmp_path):
    for name, row in {
        "a": "{0},5,2024-05-01",
        "b": "2024-05-01,5,{0}",
        "c": "{0},1,2024-05-02",
    }.items():
        lines = (row.format(f"在{name}里写下的第{n}条评论。") for n in range(9))
        (tmp_path / f"{name}.csv").write_text("\n".join(lines), "utf-8")
        import_files(store, [tmp_path / f"{name}.csv"], scale="5")
    assert platforms(store) == {"files like a.csv": 18, "files like b.csv": 9}


def test_a_named_platform_replaces_an_unnamed_one_and_stays(add, store):
    add("a.csv")
    before = store.snapshot().fingerprint()
    for name in ("maoyan", "douban", "maoyan"):
        assert add("a.csv", platform=name) == {name: 2}
    assert add("a.csv") == {"maoyan": 2}
    assert store.snapshot().fingerprint() != before


def test_a_saved_page_is_doubans_and_gives_the_true_shares(store, tmp_path):
    film = make_film(7, 3)
    stars = "".join(f'<span class="rating_per">{n}%</span>' for n in (32.0, 48.7, 17.2, 1.7, 0.4))
    page = comments_page(film, film.comments).replace("</body>", f"{stars}</body>")
    (tmp_path / "a.html").write_text(page, "utf-8")
    import_files(store, [tmp_path / "a.html"], platform="maoyan")
    assert platforms(store) == {"douban": 3}
    assert store.snapshot().shares == {"7": {"h": 0.807, "m": 0.172, "l": 0.021}}


def test_reviews_stored_with_no_platform_join_the_next_file_of_their_kind(add, store, workspace):
    shutil.copytree(RELEASED, workspace.reviews)
    old = store.read()
    film, (name,) = old["film"][0].as_py(), platforms(store)
    count = old["film"].to_pylist().count(film)
    assert name.startswith("files like ") and old["time"].null_count == len(old)

    add("m.csv", film=film, platform="maoyan")
    assert add("dated.csv", "text,star,time", "5,2024-05-01", film=film)[name] == len(old)
    assert add("next.csv", film=film)["files like next.csv"] == count + 2


def test_the_next_file_goes_on_from_an_export_of_another_workspace(add, store, tmp_path):
    (tmp_path / "first.csv").write_text("text,star\n配乐动人,4\n", "utf-8")
    other = ReviewStore(Workspace(tmp_path / "other"))
    import_files(other, [tmp_path / "first.csv"])
    write_tables(tmp_path / "out.csv", export_tables(other))
    import_files(store, [tmp_path / "out.csv"])
    assert platforms(store) == {"files like first.csv": 1}
    assert add("second.csv") == {"files like second.csv": 3}


def test_the_order_of_an_earlier_releases_crawl_is_known(store):
    for number, order in enumerate(["new_score", "time"]):
        notes = Notes()
        notes.progress = {"plan": {"site": f"https://movie.douban.com {order}"}}
        rows = pa.table({"id": [f"short-{number}", "short-9"], "text": ["好看"] * 2})
        store.add_crawled(None, conform(rows), notes)
    assert store.snapshot().in_newest_first.tolist() == [False, True, True]
    assert platforms(store) == {"douban": 3}


def test_a_source_of_format_2_opens_and_goes_on(add, store, workspace):
    rows = conform(pa.table({"text": ["配乐动人"], "platform": ["files like first.csv"]}))
    columns = hashlib.sha256(b"star\ntext").hexdigest()[:16]
    notes = json.dumps({"format": 2, "platforms": {columns: "files like first.csv"}})
    workspace.reviews.mkdir(parents=True)
    rows = rows.drop_columns("writer").replace_schema_metadata({"yingping": notes})
    pq.write_table(rows, workspace.reviews / "000001-import-1.parquet")
    assert add("next.csv") == {"files like first.csv": 3}
