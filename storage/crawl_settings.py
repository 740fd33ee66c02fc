"""The [crawl] section of yingping.toml."""

from pydantic import Field

from yingping.settings import Section


class CrawlSettings(Section):
    films: tuple[str, ...] = ()
    """The watched films, as ids or URLs. They are crawled when no film is named."""
    base_url: str = "https://movie.douban.com"
    """The site. Change it to crawl a copy on your own machine."""
    delay: float = Field(5.0, ge=0)
    """Seconds between requests."""
