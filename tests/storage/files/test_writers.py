import csv
import errno
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest

from storage.files.reader import open_reviews
from storage.files.writers import write_tables
from yingping.core.errors import YingpingError

FORMULAS = ["=1+1", "+好看", "-差", "@某人", "\t=1", " =1", "<r><f>1</f></r>"]
TABLE = pa.table({"=text": FORMULAS, "change": [-1.5] * len(FORMULAS)})


def test_csv_opens_as_chinese_and_holds_no_formula(tmp_path):
    write_tables(tmp_path / "a.csv", [TABLE])
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert list(texts) == ["'=text", *(f"'{text}" for text in FORMULAS[:-1]), FORMULAS[-1]]
    assert numbers[1] == "-1.5"


def test_xlsx_holds_text_and_no_formula(tmp_path):
    assert write_tables(tmp_path / "a.xlsx", [TABLE, TABLE]) == 2 * len(TABLE)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    (batch,) = open_reviews(tmp_path / "a.xlsx", text_column=1, ratings=False)
    assert batch.rows == pa.concat_tables([TABLE, TABLE])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
def test_a_failed_write_leaves_the_old_file(tmp_path, suffix):
    def failing():
        yield TABLE
        raise YingpingError("half way")

    target = tmp_path / f"a{suffix}"
    target.write_text("old")
    with pytest.raises(YingpingError, match="half way"):
        write_tables(target, failing())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "message"), [("a.xlsx", "at most 32,767"), ("a.doc", ".csv")])
def test_what_cannot_be_written_whole_is_refused(tmp_path, name, message):
    with pytest.raises(YingpingError, match=message):
        write_tables(tmp_path / name, [pa.table({"text": ["长" * 40_000]})])


FULL_DISK = """
import contextlib, pathlib, resource, signal, sys, uuid
import pyarrow as pa
from storage.files import writers
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
for rows, room in [(1, 300), (1, 2_000), (1, 4_000), (900, 50_000), (900, -1)]:
    if room < 0:
        # There is room for the pieces, and none for the workbook.
        full = pathlib.Path(sys.argv[1]).with_name("full")
        full.symlink_to("/dev/full")
        writers.replacing = lambda path: contextlib.nullcontext(full)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        table = pa.table({"text": [uuid.uuid4().hex for _ in range(rows)]})
        writers.write_tables(sys.argv[1], [table])
    except OSError as error:
        print(error.errno)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_workbook_on_a_full_disk_is_one_plain_error(tmp_path):
    command = [sys.executable, "-B", "-c", FULL_DISK, tmp_path / "a.xlsx"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.stdout.split(), ended.stderr) == (
        [str(errno.EFBIG)] * 4 + [str(errno.ENOSPC)],
        "",
    )
    assert [file.name for file in tmp_path.iterdir()] == ["full"]
