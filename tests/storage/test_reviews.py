import tempfile
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.reviews import ReviewStore
from storage.reviews import parts as review_parts
from storage.reviews.parts import SCHEMA, Notes
from storage.reviews.store import CrawlLog
from storage.workspace import BusyError, Workspace
from yingping.core.errors import YingpingError


def texts(*written, **columns):
    return pa.table({"text": list(written), **columns})


def test_an_empty_store(store, workspace):
    assert (store.count(), store.read()) == (0, SCHEMA.empty_table())
    assert not workspace.root.exists()


ROW = st.tuples(
    st.sampled_from("1234"), st.sampled_from("甲乙"), st.sampled_from([None, "all", "h"])
)


@settings(max_examples=25)
@given(st.lists(st.lists(ROW, min_size=1, max_size=5), min_size=1, max_size=4))
def test_reading_agrees_with_a_dictionary(imports):
    expected = {}
    with tempfile.TemporaryDirectory() as folder:
        store = ReviewStore(Workspace(Path(folder)))
        for rows in imports:
            before = (store.read(), store.snapshot().fingerprint())
            names = ("id", "text", "listing")
            added = store.append(
                pa.Table.from_pylist([dict(zip(names, r, strict=True)) for r in rows])
            )
            assert added.added == len({row[0] for row in rows} - expected.keys())
            for review, text, listing in rows:
                earlier = expected.get(review, (None, None))[1]
                expected[review] = (text, "all" if earlier == "all" else listing or earlier)
            assert (store.read() == before[0]) == (store.snapshot().fingerprint() == before[1])
        read = store.read().to_pylist()
    assert [(r["id"], (r["text"], r["listing"])) for r in read] == list(expected.items())


def test_the_same_data_again_changes_nothing(store, tmp_path):
    first = store.append(texts("甲", "乙", source=["a.csv"] * 2))
    fingerprint = store.snapshot().fingerprint()
    again = store.append(texts("甲", "乙", source=["copy.csv"] * 2))
    assert (again.number, again.added, again.duplicates) == (first.number, 0, 2)
    assert (store.snapshot().fingerprint(), len(store.additions())) == (fingerprint, 1)

    elsewhere = ReviewStore(Workspace(tmp_path / "elsewhere"))
    for text in "甲乙":
        elsewhere.append(texts(text, source=["a.csv"]))
    assert elsewhere.snapshot().fingerprint() == fingerprint


def test_remove_keeps_what_another_import_brought(store):
    store.append(texts("甲", "乙"))
    store.append(texts("乙"))
    assert store.remove(1) == 1
    assert store.read()["text"].to_pylist() == ["乙"]
    store.remove(2)
    assert store.append(texts("丙")).number == 3, "a number is not used twice"
    with pytest.raises(YingpingError, match="no import or crawl 2"):
        store.remove(2)


def test_a_reading_is_not_disturbed_by_a_crawl_or_a_removal(store, workspace):
    store.append(texts("甲"))
    crawl = CrawlLog(store, Notes())
    crawl.add(texts("乙"))
    reading = store.snapshot()
    with workspace.lock("run"):
        crawl.add(texts("丙"))
    store.remove(1)
    assert reading.table["text"].to_pylist() == ["甲", "乙"]
    assert len(list(workspace.reviews.iterdir())) == 1, "a crawl's pages share a file"
    with workspace.lock("crawl"), pytest.raises(BusyError):
        store.remove(crawl.number)


def test_declared_films_are_one_film_until_the_declaration_is_removed(store):
    store.append(texts("甲", "乙", "丙", film=["山海", "7", None]))
    before = store.snapshot().fingerprint()
    declared = store.add_import([], Notes(aliases={"山海": "7"}))
    assert store.read()["film"].to_pylist() == ["7", "7", None]
    assert store.snapshot().titles == {"7": "山海"}
    assert store.snapshot().fingerprint() != before
    store.remove(declared.number)
    assert store.snapshot().fingerprint() == before


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b.replace(b"needle", b"noodle", 1)])
def test_a_damaged_part_is_named_and_can_be_removed(store, workspace, damage):
    store.append(texts("甲"))
    store.append(texts("needle"))
    part = workspace.reviews / "000002-import-2.parquet"
    part.write_bytes(damage(part.read_bytes()))
    with pytest.raises(YingpingError, match=rf"{part.name}.*yingping remove 2"):
        store.read()
    store.remove(2)
    assert store.count() == 1


def test_a_newer_format_is_refused(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(review_parts, "FORMAT", review_parts.FORMAT + 1)
        store.append(texts("甲"))
    with pytest.raises(YingpingError, match="newer yingping"):
        store.count()


@pytest.mark.parametrize("declared_after", [0, 1, 2])
def test_a_review_under_both_keys_of_a_film_is_one_review(store, declared_after):
    imports = [texts("甲", "乙", film=["山海"] * 2), texts("甲", "丙", film=["7"] * 2)]
    for table in imports[:declared_after]:
        store.append(table)
    declared = store.add_import([], Notes(aliases={"山海": "7"}))
    assert [store.append(table).added for table in imports[declared_after:]] == [2, 1][
        declared_after:
    ]
    assert store.read()["text"].to_pylist() == ["甲", "乙", "丙"]
    assert [(again.added, again.updated) for again in map(store.append, imports)] == [(0, 0)] * 2
    store.remove(declared.number)
    assert store.count() == 4


def test_a_crawled_review_outlives_its_copy_under_the_title(store):
    store.append(texts("甲", film=["山海"]))
    store.append(texts("甲", "甲", id=["short-1", "short-2"], film=["7"] * 2, votes=[3, 4]))
    store.add_import([], Notes(aliases={"山海": "7"}))
    assert store.read().select(["id", "votes"]).to_pydict() == {
        "id": ["short-1", "short-2"],
        "votes": [3, 4],
    }


def test_when_each_review_was_first_collected(store):
    assert len(store.snapshot().collected) == 0
    store.add_import([texts("甲", "乙")], Notes(started="2020-01-01 10:00:00+08:00"))
    store.add_import([], Notes(titles={"7": "山海"}))
    store.add_import([texts("丙", "甲")], Notes(started="2020-01-02 10:00:00+00:00"))
    days = [(time.day, time.hour) for time in store.snapshot().collected.to_pylist()]
    assert days == [(1, 10), (1, 10), (2, 18)]


def test_a_films_people_are_gathered_from_every_part(store):
    store.add_import([texts("甲")], Notes(people={"山海": ["阿木", "阿水"]}))
    store.add_import([], Notes(people={"7": ["阿水", "阿火"]}, aliases={"山海": "7"}))
    assert store.snapshot().people == {"7": ["阿木", "阿水", "阿火"]}
