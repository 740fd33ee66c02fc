"""Finds a listing's next page, and detects loops and listings that end too soon."""

import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

from yingping.douban.pages import Page

# Douban's count includes comments that it has folded or deleted, so a list may end this far short.
_UNLISTED = 100


def is_withheld(page: Page, listing: str, seen: int) -> bool:
    """Check whether a page is empty even though the listing has not ended."""
    if page.reviews or page.excerpts:
        return False
    if page.says_empty:
        # A rating listing shows the count of all ratings, which says nothing of its own length.
        return listing in ("all", "long") and (page.total or 0) > 2 * seen + _UNLISTED
    if page.total is None:
        return listing != "long"
    return page.total > seen + min(seen, _UNLISTED)


def next_path(path: str, link: str) -> str:
    """Build the next page's path from the link's query alone, so no link can leave the listing."""
    return f"{urlsplit(path).path}?{urlencode(query_of(path) | query_of(link))}"


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2]))


def address_hash(path: str) -> str:
    return short_hash(urlencode(sorted(query_of(path).items())))


def short_hash(*parts: str) -> str:
    return hashlib.blake2b(" ".join(parts).encode(), digest_size=6).hexdigest()
