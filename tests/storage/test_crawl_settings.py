import pytest

from storage.settings import CrawlSettings
from storage.settings_file import load_settings
from yingping.core.errors import YingpingError


def test_the_defaults_are_polite():
    settings = CrawlSettings()
    assert (settings.delay, settings.max_requests, settings.cookie_file) == (5, 200, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_watched_films_in_a_file_saved_on_windows(tmp_path, encoding):
    text = (
        '# 我关注的电影\r\n[crawl]\r\nfilms = [7, "https://m.douban.com/movie/subject/8/", "7"]\r\n'
    )
    (tmp_path / "yingping.toml").write_bytes(text.encode(encoding))
    assert load_settings(tmp_path / "yingping.toml").crawl.films == ("7", "8")


@pytest.mark.parametrize(
    "override", ["crawl.films=山海", "crawl.base_url=file:///x", "crawl.delay=-1"]
)
def test_a_bad_value_is_named(tmp_path, override):
    with pytest.raises(YingpingError, match=override.partition("=")[0]):
        load_settings(tmp_path / "yingping.toml", [override])
