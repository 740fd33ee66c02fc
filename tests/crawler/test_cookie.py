import json

import pytest

from crawler.cookie import VARIABLE, load_cookies, parse_cookies
from storage.settings import CrawlSettings
from yingping.core.errors import YingpingError

LOGIN = '"12:s3c/r+et"'
EXPORT = [
    {"domain": ".other.invalid", "name": "ck", "value": "theirs"},
    {"domain": ".douban.com", "name": "dbcl2", "path": "/", "value": LOGIN},
]


@pytest.mark.parametrize(
    "pasted",
    [
        f'll="1"; dbcl2={LOGIN}; _ga=GA1.2',
        f"Cookie: dbcl2={LOGIN};\r\n",
        f"'dbcl2={LOGIN}'",
        f"curl 'https://movie.douban.com/' \\\n -b 'a=b; dbcl2={LOGIN}' -H 'accept: */*'",
        f".other.invalid\tTRUE\t/\tFALSE\t0\tck\tno\n#HttpOnly_.douban.com\tTRUE\t/\tFALSE\t0\tdbcl2\t{LOGIN}",
        json.dumps(EXPORT, indent=1),
        json.dumps({"dbcl2": LOGIN}),
        LOGIN,
        LOGIN.strip('"') + "\n",
    ],
)
def test_only_the_login_is_taken_from_a_paste(pasted):
    assert parse_cookies(pasted) == {"dbcl2": LOGIN}


def test_a_file_saved_by_notepad_is_read_from_the_workspace(tmp_path):
    (tmp_path / "cookie.txt").write_text(f"dbcl2={LOGIN}\r\n", encoding="utf-16")
    assert load_cookies(CrawlSettings(cookie_file="cookie.txt"), tmp_path) == {"dbcl2": LOGIN}


@pytest.mark.parametrize(
    ("pasted", "settings", "message"),
    [
        ("bid=s3c", {}, "no dbcl2"),
        ("", {"cookie_file": f"dbcl2={LOGIN}"}, "not the cookie itself"),
        (LOGIN, {"base_url": "http://movie.douban.com"}, "only to douban.com over https"),
        (LOGIN, {"base_url": "https://douban.com.other.invalid"}, "only to douban.com"),
    ],
)
def test_refusals_never_quote_the_cookie(tmp_path, monkeypatch, pasted, settings, message):
    monkeypatch.setenv(VARIABLE, pasted)
    with pytest.raises(YingpingError, match=message) as caught:
        load_cookies(CrawlSettings(**settings), tmp_path)
    assert "s3c" not in str(caught.value)
