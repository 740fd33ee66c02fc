import tempfile
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from storage.files.importing import export_tables, import_files, join_films
from storage.files.writers import write_tables
from storage.reviews import ReviewStore
from storage.reviews.parts import Notes
from storage.reviews.store import CrawlLog
from storage.workspace import Workspace
from tests.douban_site import BLOCKS, comments_page, make_film, review_page, reviews_page
from yingping.core.errors import YingpingError


def save(path, content, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content, encoding=encoding)
    return path


def test_rows_are_counted_and_no_user_is_stored(store, tmp_path, workspace):
    path = save(
        tmp_path / "a.csv",
        "id,电影ID,电影名,短评,评分,时间,有用数\n"
        "alice,7,山海,好看,5,2020/1/2,3\n"
        "alice,7,山海,再看一遍还是好,4,昨天,\n"
        "bob,7,山海,好看,5,2020/1/2,3\n"
        "bob,7,山海,,1,,\n"
        ",,,,,,\n"
        "bob,7,山海,还行吧,#REF!,,\n",
    )
    report = import_files(store, [path])
    assert (report.read, report.added, report.duplicates, report.unreadable_times) == (5, 3, 0, 1)
    assert report.skipped == {"empty text": 1, "unreadable rating": 1}
    first = store.read().to_pylist()[0]
    assert (first["film"], first["time"], first["votes"]) == ("7", datetime(2020, 1, 2), 3)
    assert store.snapshot().titles == {"7": "山海"}
    assert "alice" not in str(store.read().to_pylist())
    assert import_files(store, [path]).added == 0


def test_what_was_removed_can_be_imported_again(store):
    store.append(pa.table({"id": ["short-1"], "text": ["好看"], "stars": [4], "listing": ["h"]}))
    before = store.read()
    store.remove(1)
    import_files(store, [store.removed_folder])
    assert store.read() == before


def test_one_refused_file_stores_nothing(store, tmp_path, workspace):
    good = save(tmp_path / "a.csv", "text,star\n好看,5\n")
    with pytest.raises(YingpingError, match="does not exist"):
        import_files(store, [good, tmp_path / "b.csv"])
    assert list(workspace.reviews.iterdir()) == []


def test_day_and_month_are_told_apart_by_the_file_or_the_user(store, tmp_path):
    path = save(tmp_path / "a.csv", "text,date\n好看,03/04/2020\n")
    with pytest.raises(YingpingError, match="--date-order dmy"):
        import_files(store, [path])
    import_files(store, [path], date_order="dmy")
    save(path, "text,date\n好看,03/04/2020\n难看,25/12/2020\n")
    assert import_files(store, [path]).duplicates == 1
    assert store.read()["time"].to_pylist() == [datetime(2020, 4, 3), datetime(2020, 12, 25)]


def test_an_export_saved_again_with_the_day_first_keeps_its_dates(store, tmp_path):
    header = "id,film,text,stars,label,time,votes,kind,source\n"
    rows = "short-1,7,好,4,,03/04/2020,,,\nshort-2,7,差,2,,25/12/2020,,,\n"
    import_files(store, [save(tmp_path / "a.csv", header + rows)])
    first = store.read().to_pylist()[0]
    assert (first["id"], first["stars"], first["time"]) == ("short-1", 4, datetime(2020, 4, 3))


def test_a_folder_of_saved_pages(store, tmp_path):
    film, folder, told = make_film(7, 6, long_reviews=2), tmp_path / "pages", []
    save(folder / "a.html", comments_page(film, film.comments[:3]), "gb18030")
    save(folder / "a_files/frame.html", "<html></html>")
    save(folder / "b.htm", BLOCKS["browser check"].body)
    save(folder / "c.html", reviews_page(film, film.long_reviews))
    save(folder / "d.html", review_page(film, film.long_reviews[1]))
    single_file = EmailMessage()
    single_file.add_related(comments_page(film, film.comments[4:], listing="h"), subtype="html")
    (folder / "e.mhtml").write_bytes(single_file.as_bytes())

    report = import_files(store, [folder], tell=told.append)

    assert report.skipped == {"block page": 1, "excerpt, not the whole review": 2}
    assert any("b.htm is a block page" in message for message in told)
    stored = store.read().to_pydict()
    reviews = [*film.comments[:3], film.long_reviews[1], *film.comments[4:]]
    assert stored["text"] == [review.text for review in reviews]
    assert stored["listing"] == ["all"] * 3 + [None, "h", "h"]
    assert (set(stored["film"]), store.snapshot().titles) == ({"7"}, {"7": "影片7"})
    with pytest.raises(YingpingError, match=r"block page \(a browser check\)"):
        import_files(store, [folder / "b.htm"])


AWKWARD = st.text("好,;\t\"'=-\n\r 1_x", min_size=1, max_size=6).filter(str.strip)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
@settings(max_examples=12)
@given(written=st.lists(AWKWARD, min_size=3, max_size=3))
@example(written=["=1+1", "'=1", "nan"])
@example(written=["007", "text", "_x000D_\r\n\ufeff😀"])
def test_an_export_imports_back_unchanged(suffix, written):
    rows = {
        "id": ["short-1", "long-1", None],
        "film": ["7", None, "007"],
        "text": written,
        "stars": [2.0, 4.0, None],
        "label": [None, None, 0],
        "time": [datetime(2020, 1, 2, 3, 4, 5), datetime(2020, 1, 2), None],
        "votes": [0, 1234, None],
        "kind": ["short", "long", None],
        "source": ["crawl", "-a.html", None],
        "listing": ["h", None, None],
        "platform": ["douban", "=a site", None],
    }
    with tempfile.TemporaryDirectory() as folder:
        store, other = (ReviewStore(Workspace(Path(folder) / name)) for name in "ab")
        store.add_import([pa.table(rows)], Notes(titles={"7": "山海"}))
        path = Path(folder) / f"out{suffix}"
        write_tables(path, export_tables(store))
        import_files(other, [path])
        assert other.read().to_pylist() == store.read().to_pylist()
        assert other.snapshot().fingerprint() == store.snapshot().fingerprint()
        again = import_files(store, [path])
        assert (again.added, again.updated) == (0, 0)


def test_people_who_wrote_the_same_words_are_each_counted(store, tmp_path, workspace):
    rows = "".join(f"{user},好看,5\n" for user in ("alice", "bob", "alice", "carol"))
    path = save(tmp_path / "a.csv", "user,text,star\n" + rows)
    store.append(pa.table({"text": ["好看"], "stars": [5], "source": ["a.csv"]}))
    assert [import_files(store, [path]).added for _ in range(2)] == [2, 0]
    ids = store.read()["id"].to_pylist()
    assert ids == [ids[0], f"{ids[0]}-2", f"{ids[0]}-3"]
    assert b"alice" not in b"".join(f.read_bytes() for f in workspace.root.rglob("*.*"))

    write_tables(tmp_path / "out.csv", export_tables(store))
    other = ReviewStore(Workspace(tmp_path / "other"))
    assert import_files(other, [tmp_path / "out.csv"]).added == 3
    import_files(other, [path], film="山海", same_films=["7=山海"])
    assert import_files(other, [path], film="7").added == 0


def test_two_stored_films_are_joined_under_a_douban_id_and_a_typo_is_refused(store):
    films = ["1292052", "2046", "山海", "E=mc2"]
    store.append(pa.table({"text": [f"{film}好看" for film in films], "film": films}))
    with pytest.raises(YingpingError, match="No stored film is called '山河'"):
        import_files(store, [], same_films=["山海=山河"])
    import_files(store, [], same_films=["山海=1292052"])
    join_films(store, "2046", "山海")
    join_films(store, "E=mc2", "1292052")
    assert store.read()["film"].to_pylist() == ["1292052"] * 4
    store.append(pa.table({"text": ["好", "差", "行"], "film": ["远航", "远航", "远·航"]}))
    join_films(store, "远·航", "远航")
    assert store.read()["film"].to_pylist()[4:] == ["远航"] * 3


def test_a_file_that_is_read_more_fully_updates_its_reviews(store, tmp_path):
    earlier = ["这篇影评可能有剧透\n 慢热 (展开)", "好看", "被截断"]
    store.append(pa.table({"text": earlier, "source": ["a.csv"] * 3}))
    content = "text,star\n这篇影评可能有剧透 慢热,3\n好看,5\n被截断\r的后半,1\n新来的,2\n"
    report = import_files(store, [save(tmp_path / "a.csv", content)], film="7")
    assert (report.added, report.updated) == (1, 3)
    for name, film in (("a.csv", "7"), ("a.csv", None), ("copy.csv", "7")):
        assert import_files(store, [save(tmp_path / name, content)], film=film).added == 0
    stored = store.read().to_pydict()
    assert stored["text"] == ["慢热", "好看", "被截断\n的后半", "新来的"]
    assert (stored["stars"], set(stored["film"])) == ([3, 5, 1, 2], {"7"})
    assert import_files(store, [tmp_path / "a.csv"], film="8").added == 4


def test_another_file_of_the_same_name_adds_its_own_stock_phrases(store, tmp_path):
    import_files(store, [save(tmp_path / "a.csv", "text\n好看\n配乐动人\n结尾仓促\n")])
    path = save(tmp_path / "a.csv", "text\n好看\n笑点太旧\n美术用心\n")
    assert import_files(store, [path], film="7").added == 3


def test_a_removed_crawl_comes_back_with_what_it_knew_of_its_films(store):
    shares = {"7": {"h": 0.5, "m": 0.3, "l": 0.2}}
    crawl = CrawlLog(store, Notes(titles={"7": "山海"}, shares=shares, people={"7": ["阿木"]}))
    crawl.add(pa.table({"id": ["short-1"], "film": ["7"], "text": ["好看"]}))
    store.add_import([], Notes(aliases={"山与海": "7"}))
    before = store.snapshot()
    store.remove(1)
    store.remove(2)
    import_files(store, [store.removed_folder])
    for fact in ("titles", "shares", "aliases", "people"):
        assert getattr(store.snapshot(), fact) == getattr(before, fact) != {}


def test_a_books_page_is_not_a_films(store, tmp_path):
    film = make_film(7, 3)
    page = comments_page(film, film.comments)
    saved_from = "<!-- saved from url=(0043)https://book.douban.com/subject/7/comments/ -->"
    book = save(tmp_path / "book.html", saved_from + page.replace("movie.douban", "book.douban"))
    with pytest.raises(YingpingError, match="page of a book"):
        import_files(store, [book])
    report = import_files(store, [book, save(tmp_path / "film.html", page)])
    assert (report.added, report.skipped) == (3, {"page of a book": 1})


def test_an_export_with_scores_imports_as_its_reviews(store, tmp_path):
    store.append(pa.table({"text": ["好看", "太长"], "stars": [5, None]}))
    (table,) = export_tables(store)
    scores = {"p_positive": [0.9, 0.2], "sentiment": ["positive", "negative"]}
    scores |= {"stars_by_words": [4.5, 2.0], "opinions": ['[{"aspect": "plot"}]', "[]"]}
    write_tables(tmp_path / "a.csv", [pa.table(table.to_pydict() | scores)])
    report = import_files(store, [tmp_path / "a.csv"])
    assert (report.added, report.duplicates, report.updated) == (0, 2, 0)
