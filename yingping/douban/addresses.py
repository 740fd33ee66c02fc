"""Films as people name them, and where their pages are."""

import re
import unicodedata
from urllib.parse import unquote

from yingping.core.errors import YingpingError

_ID = re.compile(r"[1-9][0-9]{0,11}")
# The desktop site, the phone site, and the app's share links, alone or inside a message.
_FILM_URL = re.compile(
    r"(?:(?<!book\.douban\.com)(?<!music\.douban\.com)(?<!/book)(?<!/music)(?<!/game)/subject"
    r"|douban\.com/(?:doubanapp/dispatch(?:\?uri=)?/)?(?:movie|tv))/([1-9][0-9]{0,11})(?![0-9])",
    re.IGNORECASE,
)
_SUBJECT_URL = re.compile(
    r"\b(movie|book|music|read)\.douban\.com/(?:subject|review|ebook)/"
    r"|douban\.com/(?:location/)?(movie|tv|book|music|game|drama|app)/(?:subject/|review/)?[0-9]",
    re.IGNORECASE,
)
_SUBJECT_NAMES = {"movie": "film", "tv": "film", "read": "book"}


def subject_in_url(url: str) -> str | None:
    """The kind of work that an address leads to: "film", "book", "music", "game" and so on."""
    if not (match := _SUBJECT_URL.search(unquote(url))):
        return None
    section = (match[1] or match[2]).lower()
    return _SUBJECT_NAMES.get(section, section)


def film_in_url(url: str) -> str | None:
    match = _FILM_URL.search(unquote(url))
    return match[1] if match else None


def is_douban_id(key: str) -> bool:
    """Whether a film's key is an id. A shorter number is a title, as 2012 and 1921 are."""
    return bool(_ID.fullmatch(key)) and len(key) >= 7


def film_id(written: str) -> str:
    """The id in a film's id or URL."""
    plain = unicodedata.normalize("NFKC", written).strip()
    found = plain if _ID.fullmatch(plain) else film_in_url(plain)
    if found is None:
        raise YingpingError(
            f"{written!r} is not a Douban film id or URL. Open the film in a browser and copy its "
            "address, such as https://movie.douban.com/subject/1292052/, or just the number."
        )
    return found


def comments_path(film: str, listing: str, sort: str) -> str:
    rating_filter = "" if listing == "all" else f"&percent_type={listing}"
    return f"/subject/{film}/comments?start=0&limit=20&status=P&sort={sort}{rating_filter}"


def reviews_path(film: str) -> str:
    return f"/subject/{film}/reviews?start=0"


def review_path(review: str) -> str:
    return f"/review/{review}/"


TOP250_PATH = "/top250?start=0"
