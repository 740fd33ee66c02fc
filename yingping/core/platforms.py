"""The sites that reviews come from, each under one name."""

import re
import unicodedata
from datetime import timedelta, timezone

# These sites show Beijing time, and every time is stored in it.
BEIJING = timezone(timedelta(hours=8))
DOUBAN = "douban"
INVENTED = "invented"
"""The demo's reviews. No model learns from them."""
FILES_LIKE = "files like "
"""With a file's name after it, this stands for files that have its columns and name no site."""

# Each site's other names, and the names in its addresses.
_SPELLINGS = {
    DOUBAN: "豆瓣 doubanio",
    "maoyan": "猫眼 貓眼 meituan",
    "taopiaopiao": "淘票票",
    "mtime": "时光 時光",
    "weibo": "微博 新浪微博 sinaimg",
    "bilibili": "哔哩哔哩 b站 hdslb",
    "xiaohongshu": "小红书 小紅書 xhs xhscdn",
    "douyin": "抖音",
    "zhihu": "知乎 zhimg",
}
_SITES = {name: site for site, names in _SPELLINGS.items() for name in (site, *names.split())}
_HOST = re.compile(r"(?:https?:)?(?://)?(?:[\w-]+\.)*([\w-]+)\.(?:com|cn|net)(?:[/?].*)?")
_ENDING = re.compile(r"[ _-]?(电影|電影|短评|影评|评论|网|網|app|movies?)+$")


def known_site(written: str) -> str | None:
    """The site that a name or an address stands for, if it is one that we know."""
    name = _folded(written)
    host = _HOST.fullmatch(name)
    return _SITES.get(host[1] if host else _ENDING.sub("", name))


def site_in(name: str) -> str | None:
    """The site that a file's name mentions, if any."""
    return next((site for word, site in _SITES.items() if word in _folded(name)), None)


def platform_name(written: str) -> str | None:
    """A known site's one name. Any other name is kept, in lower case."""
    return known_site(written) or _folded(written) or None


def _folded(written: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", written).casefold().split())


def is_site(platform: str) -> bool:
    """False for a source that is known only by the columns of its files."""
    return not platform.startswith(FILES_LIKE)
