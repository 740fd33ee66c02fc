"""The [crawl] section of yingping.toml."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from yingping.douban.addresses import film_id
from yingping.errors import YingpingError
from yingping.settings import Section


class CrawlSettings(Section):
    films: tuple[str, ...] = ()
    """The watched films, as ids or URLs. They are crawled when no film is named."""
    long: bool = False
    """Also collect long reviews. Each costs a request of its own."""
    by_rating: bool = False
    """Also read the good, middling and bad listings: more comments, for four times the requests."""
    sort: Literal["new_score", "time"] = "new_score"
    """Popular comments first, or the newest first, which may need a login."""
    base_url: str = "https://movie.douban.com"
    """The site. Change it to crawl a copy on your own machine."""
    delay: float = Field(5.0, ge=0, le=3600)
    """Seconds between requests."""
    max_requests: int = Field(200, ge=3)
    """Requests in one run. The next run goes on where the budget ran out."""
    retries: int = Field(3, ge=0, le=10)
    """Further tries of a request after a server error or a cut connection."""
    timeout: float = Field(30.0, gt=0)
    """Seconds that one answer may take."""
    cookie_file: str = ""
    """A file that holds your login cookie. A relative path starts at the workspace."""

    @field_validator("films", mode="before")
    @classmethod
    def _as_ids(cls, films: Any) -> tuple[str, ...]:
        listed = films if isinstance(films, list | tuple) else re.split(r"[,，\s]+", str(films))
        try:
            return tuple(dict.fromkeys(film_id(str(film)) for film in listed if film != ""))
        except YingpingError as error:
            raise ValueError(str(error)) from None

    @field_validator("base_url")
    @classmethod
    def _is_a_site(cls, url: str) -> str:
        if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./-]*)?", url):
            raise ValueError("give a site's address, such as https://movie.douban.com")
        return url.rstrip("/")
