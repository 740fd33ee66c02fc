"""Reads the user's login cookie. No message here may quote its value."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from storage.files.text_file import TextFile
from storage.settings import CrawlSettings
from yingping.core.errors import YingpingError
from yingping.core.folders import expand_home
from yingping.core.hosts import is_loopback

VARIABLE = "YINGPING_COOKIE"
# Only the login, its form token and the browser id are kept. Other cookies are not needed.
_WANTED = ("dbcl2", "ck", "bid")
_VALUE = r"""(\\?"[\w:+/=.%-]+\\?"|[\w:+/=.%-]+)"""


def load_cookies(settings: CrawlSettings, workspace: Path) -> dict[str, str]:
    """Read the cookie file, or else the environment. A visitor has no cookies."""
    pasted = os.environ.get(VARIABLE, "")
    if settings.cookie_file:
        try:
            file = TextFile.open(workspace / expand_home(settings.cookie_file))
            pasted = "".join(file.lines())
        except (OSError, RuntimeError, YingpingError):
            raise YingpingError(
                "The cookie file cannot be read. Give the path of a text file that holds the "
                "cookie, not the cookie itself. In yingping.toml, a relative crawl.cookie_file "
                "starts at the workspace."
            ) from None
    elif not pasted.strip():
        return {}
    if not _may_receive_cookie(settings.base_url):
        raise YingpingError(
            "The cookie is sent only to douban.com over https, or to this machine, and "
            f"crawl.base_url is neither. Unset {VARIABLE} and crawl.cookie_file, or change it."
        )
    return parse_cookies(pasted)


def parse_cookies(pasted: str) -> dict[str, str]:
    """Read a Cookie header, a curl command, cookies.txt, a JSON export, or dbcl2's bare value."""
    if bare := re.fullmatch(r"""[\s'"]*(\d+:[\w+/=-]+)[\s'"]*""", pasted, re.ASCII):
        return {"dbcl2": f'"{bare[1]}"'}
    # Exports list every site's cookies, a line or an object each, with the domain before the name.
    pasted = re.sub(r'\{[^{}]*"domain"\s*:\s*"(?![^"]*douban\.com")[^{}]*\}', "", pasted)
    pasted = re.sub(r"(?m)^(?!\S*douban\.com\t)\S+\t(TRUE|FALSE)\t.*$", "", pasted)
    cookies = {}
    for name in _WANTED:
        spellings = (
            rf"""(?<![\w-]){name}(?: ?= ?|\t|: ){_VALUE}""",
            rf'''"{name}"\s*:\s*"{_VALUE}"''',
            rf'''"name"\s*:\s*"{name}"[^{{}}]*?"value"\s*:\s*"{_VALUE}"''',
        )
        matches = (re.search(spelling, pasted, re.ASCII) for spelling in spellings)
        if match := next(filter(None, matches), None):
            cookies[name] = match[1].replace("\\", "")
    if "dbcl2" not in cookies:
        raise YingpingError(
            "The cookie has no dbcl2, which is Douban's login. Log in with your browser and copy "
            f"the whole Cookie header again, or unset {VARIABLE} and crawl.cookie_file to crawl "
            "as a visitor."
        )
    return cookies


def _may_receive_cookie(url: str) -> bool:
    address = urlsplit(url)
    douban = f".{address.hostname}".endswith(".douban.com")
    return (douban and address.scheme == "https") or is_loopback(address.hostname)
