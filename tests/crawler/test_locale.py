"""A whole crawl under a real GBK locale, in which file names and pipes are not UTF-8."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.douban_site import Comment, Film

CRAWL = r"""
import sys
from pathlib import Path
from crawler.launch import plan_crawl, run_spider
from storage.reviews import ReviewStore
from storage.workspace import Workspace

place = Workspace(Path(sys.argv[1], "\u5f20\u4e09", "ws"))
report = run_spider(plan_crawl(place, ["7"], overrides=sys.argv[2:]))
print(ReviewStore(place).count(), ascii(report.films[0].title))
"""


def test_reviews_are_stored_in_the_folder_that_was_named(site, tmp_path):
    make = ["localedef", "-f", "GBK", "-i", "zh_CN", tmp_path / "zh_CN.GBK"]
    if not shutil.which("localedef") or subprocess.run(make, capture_output=True).returncode:
        pytest.skip("a GBK locale cannot be made here")
    site.films["7"] = Film("7", "山海🌊", [Comment(1, "好看")])
    home = tmp_path / "home"
    locale = {"LOCPATH": str(tmp_path), "LC_ALL": "zh_CN.GBK", "PYTHONUTF8": "0"}
    command = [sys.executable, "-c", CRAWL, home, *site.settings]
    done = subprocess.run(command, env=os.environ | locale, capture_output=True, timeout=120)

    assert done.stdout.decode().strip() == f"1 {'山海🌊'!a}", done.stderr
    assert [os.fsencode(folder.name) for folder in home.iterdir()] == ["张三".encode("gbk")]
