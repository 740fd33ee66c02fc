"""The spider: one request at a time, each sent only when the answer before it is stored."""

from collections.abc import AsyncIterator, Iterator
from importlib.metadata import version
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.job import CrawlJob, Ending, Report, Stop
from crawler.middleware import MAX_RESPONSE_BYTES, Manners, too_large
from crawler.pipeline import StorePipeline
from crawler.state import CrawlState
from crawler.walk import Answer, Harvest


def scrapy_settings(job: CrawlJob) -> dict[str, Any]:
    return {
        "USER_AGENT": f"yingping/{version('yingping')} (film review research; obeys robots.txt)",
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,*/*;q=0.8", "Accept-Language": "zh-CN"},
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS": 1,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_MAXSIZE": MAX_RESPONSE_BYTES,
        "DOWNLOAD_TIMEOUT": job.settings.timeout,
        "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        # Scrapy's log can quote headers. Faults reach the user through the report.
        "LOG_ENABLED": False,
        # Manners does these: stock retries and redirects would walk on into a block.
        "RETRY_ENABLED": False,
        "REDIRECT_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "COOKIES_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "DOWNLOADER_MIDDLEWARES": {Manners: 600},
        "ITEM_PIPELINES": {StorePipeline: 100},
    }


class ReviewSpider(Spider):
    name = "douban"

    def __init__(self, job: CrawlJob) -> None:
        super().__init__()
        self.crawl_state = CrawlState(job)
        self.fault: BaseException | None = None
        self._steps = self.crawl_state.walk.steps()
        self._next: Request | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._go_on, signals.item_scraped)
        # Scrapy would log these, and finish as if all were well.
        crawler.signals.connect(spider._note_fault, signals.item_error)
        crawler.signals.connect(spider._note_fault, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Request | Harvest]:
        for result in self._step(None):
            yield result

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request | Harvest]:
        location = (response.headers.get("Location") or b"").decode("latin-1")
        return self._step(Answer(response.status, getattr(response, "text", ""), location))

    def report(self) -> Report:
        if self.fault:
            raise self.fault
        return self.crawl_state.report()

    def _step(self, outcome: Answer | Stop | None) -> Iterator[Request | Harvest]:
        try:
            if isinstance(outcome, Stop):
                path = self._steps.throw(outcome)
            else:
                path = self._steps.send(outcome) if outcome else next(self._steps)
            url = self.crawl_state.job.settings.base_url + path
            self._next = Request(url, self.parse, errback=self._failed, dont_filter=True)
        except StopIteration:
            self._next = None
        harvest, self.crawl_state.walk.harvest = self.crawl_state.walk.harvest, None
        if result := harvest or self._next:
            yield result

    def _go_on(self) -> None:
        if self._next and self.crawler.engine:
            self.crawler.engine.crawl(self._next)

    def _failed(self, failure: Failure) -> Iterator[Request | Harvest]:
        if self.crawl_state.stop is None and "robots.txt" in failure.getErrorMessage():
            self.crawl_state.stop = Stop(
                Ending.FORBIDDEN,
                "The site's robots.txt forbids these pages, so they were not fetched. Save them "
                "from your browser for `yingping import`.",
            )
        return self._step(self.crawl_state.stop or Stop(*too_large()))

    def _note_fault(self, failure: Failure) -> None:
        self.fault = failure.value
