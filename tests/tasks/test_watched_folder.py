import csv
import io
import plistlib
import random
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from storage.briefs import BriefRecord
from storage.files.file_versions import state_of
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tasks.briefing import watched_folder
from tests.douban_site import comments_page, make_film
from tests.stored_before import store_as_format_1
from yingping.render.wording import Wording

TIME_FORMS = {"seconds": "%Y-%m-%d %H:%M:%S", "minutes": "%Y/%m/%d %H:%M", "days": "%Y-%m-%d"}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(watched_folder, "_SETTLING_SECONDS", 0)


def reviews(count, day=1):
    """Every fourth is a stock phrase that others write too."""
    start = datetime(2024, 5, day, 8)
    return [
        (
            "好看" if n % 4 == 3 else f"五月{day}日第{n}位观众写下了自己的看法。",
            5 if n % 4 == 3 else 1 + n % 5,
            start + timedelta(seconds=23 * n + 1),
        )
        for n in range(count)
    ]


def as_csv(rows, times="seconds"):
    text = io.StringIO()
    csv.writer(text).writerow(["time", "star", "text"][not times :])
    for words, stars, time in rows:
        csv.writer(text).writerow(
            [*([time.strftime(TIME_FORMS[times])] if times else []), stars, words]
        )
    return text.getvalue().encode()


class Inbox:
    def __init__(self, root):
        self.folder, self.workspace = root / "inbox", Workspace(root / "workspace")
        self.folder.mkdir(parents=True)
        self.store = ReviewStore(self.workspace)

    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)

    def brief(self, language="en"):
        words = Wording(language)
        return watched_folder.import_folder(self.workspace, str(self.folder), words)

    def put(self, rows, times="seconds", name="山海/a.csv"):
        self.write(name, as_csv(rows, times))
        return self.brief()

    def column(self, name):
        return Counter(self.store.read()[name].to_pylist())

    def holds(self, rows):
        stored = self.store.read().to_pylist()
        return Counter((r["text"], r["stars"]) for r in stored) == Counter(r[:2] for r in rows)


@pytest.fixture
def inbox(tmp_path):
    return Inbox(tmp_path)


ROWS = reviews(40)
EDITS = {
    "ratings corrected": [(text, 6 - stars, time) for text, stars, time in ROWS[:10]] + ROWS[10:],
    "texts corrected": [
        (f"改{t}" if n % 9 == 0 else t, s, at) for n, (t, s, at) in enumerate(ROWS)
    ],
    "times moved": [(text, stars, time + timedelta(hours=20)) for text, stars, time in ROWS],
    "first rows deleted": ROWS[5:],
    "most rows deleted": ROWS[:5],
    "a text corrected and rows added": [
        (f"改{t}" if n == 5 else t, s, at) for n, (t, s, at) in enumerate(ROWS + reviews(8, day=2))
    ],
    "sorted": sorted(ROWS),
}


@pytest.mark.parametrize("times", ["days", None])
@pytest.mark.parametrize("edit", EDITS)
def test_the_store_follows_a_file_and_the_old_version_can_be_restored(inbox, edit, times):
    inbox.put(ROWS, times)
    before = inbox.store.read()
    inbox.put(EDITS[edit], times)
    assert inbox.holds(EDITS[edit])
    if len(inbox.store.additions()) == 2:
        inbox.store.remove(2)
    assert not inbox.brief()
    assert inbox.store.read() == before


@pytest.mark.parametrize("times", ["seconds", "days", None])
def test_rows_that_leave_the_middle_as_others_come_are_deleted_only_if_their_times_show_it(
    inbox, times
):
    inbox.put(ROWS, times)
    later = ROWS[:10] + ROWS[15:] + reviews(8, day=2)
    inbox.put(later, times)
    assert inbox.holds(later if times == "seconds" else ROWS + reviews(8, day=2))


@pytest.mark.parametrize("times", ["seconds", "days", None])
def test_an_export_of_one_size_keeps_all_that_it_drops(inbox, times):
    rows = [row for row in reviews(80) if row[0] != "好看"]
    for shown in (rows[:40], rows[:40:2] + rows[40:]):
        assert not inbox.put(shown, times)
    assert inbox.holds(rows)


def test_each_film_of_an_export_rolls_by_itself(inbox):
    days = {"山海": (1, 9), "雾港": (5, 6)}
    lines = {
        film: [f"{film},{film}{t},{s},{at}" for day in own for t, s, at in reviews(20, day)]
        for film, own in days.items()
    }
    for shown in (lines["山海"] + lines["雾港"][:20], lines["山海"] + lines["雾港"][10:]):
        inbox.write("a.csv", "\n".join(["film,text,star,time", *shown]).encode())
        assert not inbox.brief()
    assert inbox.column("film") == {"山海": 40, "雾港": 40}


def test_a_file_that_excel_saved_without_seconds_changes_nothing(inbox):
    inbox.put(ROWS)
    before = inbox.store.snapshot().fingerprint()
    inbox.put(ROWS, "minutes")
    inbox.put(ROWS[30:], "minutes", "山海/a copy.csv")
    assert inbox.store.snapshot().fingerprint() == before


@pytest.mark.parametrize("times", ["seconds", None])
def test_an_export_that_moves_on_keeps_its_old_reviews(inbox, times):
    # With no dates, the 好看 that leave an export cannot be told from those that enter it.
    days = [reviews(12 if times else 3, day) for day in range(1, 8)]
    for window in ([0], [1], [1, 2, 3, 4], [2, 3, 4, 5], [], [6]):
        assert not inbox.put([row for day in window for row in days[day]], times)
    assert inbox.holds([row for day in days for row in day])


def test_an_export_of_the_most_liked_keeps_those_that_drop_out(inbox):
    rows = [row for row in reviews(60) if row[0] != "好看"]
    inbox.put(rows[::2] + rows[1:30:2])
    assert not inbox.put(rows[:10] + rows[17:])
    assert inbox.holds(rows)


def test_a_lone_stock_phrase_replaces_no_export(inbox):
    inbox.put(ROWS, None)
    assert not inbox.put([ROWS[3]], None)
    assert inbox.store.count() >= len(ROWS)


def test_one_shared_text_does_not_join_two_films(inbox):
    inbox.put(ROWS, None)
    shutil.rmtree(inbox.folder / "山海")
    inbox.put(ROWS[:1], None, "雾港/b.csv")
    assert inbox.column("film") == {"山海": 40, "雾港": 1}


@pytest.mark.parametrize("folder", ["山海", "山海经"])
def test_a_file_that_is_both_renamed_and_corrected_is_followed(inbox, folder):
    inbox.put(ROWS)
    shutil.rmtree(inbox.folder / "山海")
    inbox.put(EDITS["ratings corrected"], "minutes", f"{folder}/b.csv")
    assert inbox.holds(EDITS["ratings corrected"])
    assert inbox.column("film") == {folder: 40}


def test_a_renamed_subfolder_takes_all_its_reviews_along(inbox):
    inbox.put(reviews(8, day=2))
    inbox.put(ROWS)
    inbox.put(reviews(8, day=3), name="山海/deleted.csv")
    (inbox.folder / "山海/deleted.csv").unlink()
    for old, new in (("山海", "山海经"), ("山海经", "山海"), ("山海", "7")):
        (inbox.folder / old).rename(inbox.folder / new)
        inbox.brief()
        assert inbox.column("film") == {new: 56}


def test_a_file_that_is_moved_to_another_film_goes_alone(inbox):
    inbox.put(ROWS)
    inbox.put(reviews(8, day=2), name="山海/b.csv")
    (inbox.folder / "雾港").mkdir()
    (inbox.folder / "山海/a.csv").rename(inbox.folder / "雾港/c.csv")
    inbox.brief()
    assert inbox.column("film") == {"山海": 8, "雾港": 40}


def test_a_misfiled_export_is_moved_over_the_right_films_last_one(inbox):
    inbox.put(reviews(8, day=2), name="雾港/a.csv")
    inbox.put(reviews(8, day=3), name="山海/b.csv")
    inbox.put(ROWS)
    (inbox.folder / "山海/a.csv").replace(inbox.folder / "雾港/a.csv")
    assert not inbox.brief() and not inbox.brief()
    assert inbox.column("film") == {"山海": 8, "雾港": 48}


def test_a_half_written_file_leaves_no_trace(tmp_path):
    whole = as_csv(ROWS[:12][::-1])
    for cut in range(0, len(whole), 71):
        inbox = Inbox(tmp_path / str(cut))
        inbox.write("a.csv", whole[:cut])
        inbox.brief()
        inbox.write("a.csv", whole)
        inbox.brief()
        assert inbox.holds(ROWS[:12]), cut


def test_a_review_stays_while_another_file_has_it(inbox):
    inbox.put(ROWS)
    inbox.put(ROWS[:20], name="山海/b.csv")
    (notice,) = inbox.put(ROWS[10:])
    assert "10 of its reviews" in notice and "remove 3" in notice
    assert inbox.holds(ROWS)
    inbox.put(ROWS[5:20], name="山海/b.csv")
    assert inbox.holds(ROWS[5:])


def test_every_file_is_imported_or_named(inbox):
    film = make_film(7, 3)
    page = comments_page(film, film.comments).encode()
    archive = plistlib.dumps(
        {"WebMainResource": {"WebResourceData": page}}, fmt=plistlib.FMT_BINARY
    )
    inbox.write("a.webarchive", archive)
    inbox.write("b.webarchive", archive[:40])
    inbox.write("csv_files/a.csv", as_csv([*ROWS[:4], ("", 5, ROWS[0][2])]))
    for name in ("notes.docx", "a_files/logo.png", ".DS_Store", "~$a.xlsx"):
        inbox.write(name, b"\0")
    for language in ("en", "zh"):
        notices = " ".join(inbox.brief(language))
        assert all(name in notices for name in ("notes.docx", "b.webarchive", "csv_files/a.csv"))
        assert "logo" not in notices and "a.xlsx" not in notices
    assert not re.search(r"[a-z]+ [a-z]+", notices), "a Chinese brief quotes no English"
    assert (inbox.store.count(), len(inbox.store.additions())) == (7, 2)


def test_rows_in_a_live_databases_log_are_seen(inbox):
    with closing(sqlite3.connect(inbox.folder / "a.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE reviews (text, star)")
        for stop in (10, 20):
            rows = [row[:2] for row in ROWS[stop - 10 : stop]]
            database.executemany("INSERT INTO reviews VALUES (?, ?)", rows)
            assert not inbox.brief()
            assert inbox.holds(ROWS[:stop])


def test_a_subfolder_may_name_the_platform(inbox):
    inbox.put(ROWS, name="猫眼/山海/a.csv")
    inbox.put(reviews(8, day=2), name="山海/豆瓣/a.csv")
    assert inbox.column("platform") == {"maoyan": 40, "douban": 8}
    assert inbox.column("film") == {"山海": 48}


@pytest.mark.parametrize("folder", ["山海", "山海经"])
def test_a_file_that_an_earlier_release_imported_is_followed(inbox, folder):
    inbox.write("山海/a.csv", as_csv(ROWS))
    rows = [{"text": t, "stars": stars, "time": at, "film": "山海"} for t, stars, at in ROWS]
    store_as_format_1(inbox.workspace, "a.csv", rows)
    path = inbox.folder / "山海/a.csv"
    BriefRecord(files={str(path): state_of(path)}).save(inbox.workspace)
    for _ in range(2):
        assert not inbox.brief()
        assert inbox.holds(ROWS) and len(inbox.store.additions()) == 2

    shutil.rmtree(path.parent)
    edited = EDITS["ratings corrected"][:-3]
    inbox.put(edited, "minutes", f"{folder}/a.csv")
    inbox.put(reviews(8, day=2), name=f"{folder}/b.csv")
    assert inbox.holds(edited + reviews(8, day=2))
    assert (inbox.column("film"), len(inbox.column("platform"))) == ({folder: 45}, 1)


def test_an_earlier_releases_files_are_parted_by_their_columns_unless_undone(inbox):
    record = BriefRecord()
    for day, (name, header) in enumerate({"a": "text", "b": "短评", "c": "text"}.items(), 1):
        own, path = reviews(8, day), inbox.folder / f"{name}.csv"
        inbox.write(path.name, as_csv(own).replace(b"text", header.encode()))
        rows = [{"text": text, "stars": stars, "time": at} for text, stars, at in own]
        store_as_format_1(inbox.workspace, path.name, rows)
        record.files[str(path)] = state_of(path)
    record.save(inbox.workspace)
    inbox.store.remove(3)
    inbox.brief()
    assert inbox.column("platform") == {"files like a.csv": 8, "files like b.csv": 8}


def test_an_earlier_releases_files_of_one_name_are_not_each_others_versions(inbox):
    record = BriefRecord()
    for film in ("山海", "雾港"):
        inbox.write(f"{film}/a.csv", as_csv(ROWS))
        rows = [{"text": t, "stars": stars, "time": at, "film": film} for t, stars, at in ROWS]
        store_as_format_1(inbox.workspace, "a.csv", rows)
        record.files[str(inbox.folder / film / "a.csv")] = state_of(inbox.folder / film / "a.csv")
    record.save(inbox.workspace)
    assert not inbox.brief()
    assert inbox.column("film") == {"山海": 40, "雾港": 40}


def test_an_earlier_releases_subfolder_may_get_its_name_back(inbox):
    inbox.write("山海/a.csv", as_csv(ROWS))
    rows = [{"text": t, "stars": stars, "time": at, "film": "山海"} for t, stars, at in ROWS]
    store_as_format_1(inbox.workspace, "a.csv", rows)
    path = inbox.folder / "山海/a.csv"
    BriefRecord(files={str(path): state_of(path)}).save(inbox.workspace)
    for old, new in (("山海", "山海经"), ("山海经", "山海")):
        (inbox.folder / old).rename(inbox.folder / new)
        inbox.brief()
        assert inbox.column("film") == {new: 40}


@pytest.mark.parametrize("seed", [*range(8), 13])
def test_each_review_is_stored_once_in_any_order_and_any_pieces(inbox, seed):
    chance = random.Random(seed)
    times = chance.choice(["seconds", "days"])
    pieces, complete = [], []
    for film in ("山海", "雾港"):
        for day in (1, 2, 3):
            rows = reviews(24, day)
            complete += rows
            cuts = [0, *sorted(chance.sample(range(4, 24, 4), chance.randrange(3))), 24]
            pieces += [(film, rows[a:b]) for a, b in pairwise(cuts)]
            if chance.random() < 0.4:
                pieces.append((film, rows))
    chance.shuffle(pieces)
    exported = {}
    for number, (film, rows) in enumerate(pieces):
        name = f"{film}/{number}.csv"
        # A daily export is replaced only by other reviews, since fewer of the same are deletions.
        if chance.random() < 0.4 and not set(rows) & exported.get(film, set()):
            name, exported[film] = f"{film}/export.csv", set(rows)
        whole = as_csv(chance.sample(rows, len(rows)), times)
        if chance.random() < 0.2:
            inbox.write(name, whole[: chance.randrange(len(whole))])
            inbox.brief()
        inbox.write(name, whole)
        if "export" in name or chance.random() < 0.6:
            inbox.brief()
    inbox.brief()
    assert inbox.holds(complete)
