import subprocess
import sys

import pytest

from storage.atomic import replacing, write_json

KILLED_WRITER = """
import os, pathlib, sys
from storage.atomic import replacing
with replacing(pathlib.Path(sys.argv[1])) as partial:
    partial.write_text("half") if partial.suffix else (partial / "inner").mkdir(parents=True)
    os._exit(9)
"""


@pytest.mark.parametrize("name", ["report.html", "model"])
def test_the_next_write_clears_what_a_killed_writer_left(tmp_path, name):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / name], check=False)
    assert any(tmp_path.iterdir())
    (tmp_path / ".partial-notes.txt").touch()
    write_json(tmp_path / "other.json", 1)
    assert {path.name for path in tmp_path.iterdir()} == {"other.json", ".partial-notes.txt"}


def test_a_live_writer_is_left_alone(tmp_path):
    with replacing(tmp_path / "a.json") as partial:
        partial.write_text("slow")
        write_json(tmp_path / "a.json", "quick")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["slow"]
