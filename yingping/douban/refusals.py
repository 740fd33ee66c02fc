"""Why an answer is not the page that was asked for.

Ask only once a page has failed to parse: a review can quote any of these words.
"""

import re
from enum import Enum
from urllib.parse import urlsplit

from parsel import Selector

_SCRIPTED_TARGET = re.compile(r"""(?:location|refresh)[^<>]{0,80}?(https?://[^\s"'<>]+)""", re.I)
_LOGIN_WORDS = re.compile(r"请先?登录|登录后|登录跳转|需要登录|登录豆瓣|没有权限")
# Block pages say little. A long page with these words is more likely a redesign that quotes them.
_BRIEF_CHARACTERS = 1500


class Refusal(Enum):
    BROWSER_CHECK = "a browser check"
    SECURITY_REDIRECT = "a redirect to Douban's security check"
    ABNORMAL_TRAFFIC = "a notice of abnormal traffic"
    CAPTCHA = "a captcha"
    LOGIN = "a demand to log in"
    PRIVATE = "a notice that you may not see the page"
    FORBIDDEN = "status 403"
    TOO_MANY_REQUESTS = "status 418 or 429, too many requests"
    MISSING = "a notice that the page does not exist"
    UNDER_REVIEW = "a notice that Douban is reviewing the film's entry"
    WITHHELD = "an empty list where there should be reviews"
    """Known only to the crawler, which sees how far into the listing the page is."""


def read_refusal(html: str, status: int = 200, location: str = "") -> Refusal | None:
    """Tell which kind of refusal an answer is, if any. `location` is where a redirect points."""
    root = Selector(text=html or " ", type="html")
    words = "".join(
        "".join(root.xpath("//text()[not(parent::script|parent::style)]").getall()).split()
    )
    title = root.css("title::text").get("")
    brief = words if len(words) < _BRIEF_CHARACTERS else title
    if root.css("form#sec"):
        return Refusal.BROWSER_CHECK
    if "有异常请求" in words:
        return Refusal.ABNORMAL_TRAFFIC
    if "禁止访问" in title or root.css('form[action*="/misc/sorry"], img[src*="captcha"]'):
        return Refusal.CAPTCHA
    if status in (404, 410) or re.search("页面不存在|豆瓣不收录|条目不存在", brief):
        return Refusal.MISSING
    if status == 204 or "条目正在等待审核" in words:
        return Refusal.UNDER_REVIEW
    scripted = _SCRIPTED_TARGET.findall(html) if len(words) < 200 else []
    for target in (location, *scripted):
        if refusal := refusal_at(target):
            return refusal
    if status in (418, 429):
        return Refusal.TOO_MANY_REQUESTS
    if re.search("没有访问权限|没有权限访问", brief):
        return Refusal.PRIVATE
    if len(words) < 200 and "sec.douban.com" in html:
        return Refusal.SECURITY_REDIRECT
    if status == 401 or _LOGIN_WORDS.search(brief):
        return Refusal.LOGIN
    if status == 403:
        return Refusal.FORBIDDEN
    return Refusal.BROWSER_CHECK if len(words) < 50 and "载入中" in words else None


def refusal_at(url: str) -> Refusal | None:
    """Tell which refusal a redirect to this address stands for, such as a login or a captcha."""
    try:
        address = urlsplit(url)
    except ValueError:
        return None
    if address.path.startswith("/misc/sorry"):
        return Refusal.CAPTCHA
    if address.hostname == "sec.douban.com":
        return Refusal.SECURITY_REDIRECT
    if address.hostname == "accounts.douban.com" or re.search(r"/login\b", address.path):
        return Refusal.LOGIN
    return None
