"""The spider: one request at a time, each sent only when the answer before it is stored."""

import sys
from collections.abc import AsyncIterator, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import pyarrow.compute as pc
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.cookie import load_cookies
from crawler.job import Ending, FilmReport, Job, Report, Stop
from crawler.middleware import MAX_RESPONSE_BYTES, Manners, too_large
from crawler.pipeline import StorePipeline
from crawler.progress import starting_point
from crawler.walk import Answer, Harvest, Walk
from storage.reviews import ReviewStore
from storage.reviews.snapshot import Snapshot
from storage.reviews.store import CrawlLog
from storage.workspace import Workspace
from yingping.douban.pages import Review


def scrapy_settings(job: Job) -> dict[str, Any]:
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

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self.cookies = load_cookies(job.settings, Path(job.workspace))
        store = ReviewStore(Workspace(Path(job.workspace)))
        stored = store.snapshot()
        number, notes, progress = starting_point(job, stored)
        if number:
            self.tell(f"Going on with crawl {number}, which was not finished")
        long = _long_reviews(stored) if job.settings.long else {}
        self.crawl_log = CrawlLog(store, notes, number)
        self.walk = Walk(progress, notes, job.settings.sort, long, self.tell)
        self.stop: Stop | None = None
        """Set by the middleware when it will not let a request through."""
        self.fault: BaseException | None = None
        self._steps = self.walk.steps()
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

    def tell(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def report(self) -> Report:
        if self.fault:
            raise self.fault
        progress, stop = self.walk.progress, self.walk.stop
        if not (progress.finished or stop):
            raise RuntimeError("the spider closed before its work was done")
        films = [
            FilmReport(
                film=film,
                title=self.crawl_log.notes.titles.get(film),
                added=progress.added.get(film, 0),
                updated=progress.updated.get(film, 0),
                ending=self.walk.ending(film),
            )
            for film in self.walk.films
        ]
        return Report(
            added=sum(progress.added.values()),
            updated=sum(progress.updated.values()),
            requests=progress.requests,
            films=films,
            number=self.crawl_log.number,
            stopped=stop.ending if stop else None,
            reason=stop.reason if stop else None,
        )

    def _step(self, outcome: Answer | Stop | None) -> Iterator[Request | Harvest]:
        try:
            if isinstance(outcome, Stop):
                path = self._steps.throw(outcome)
            else:
                path = self._steps.send(outcome) if outcome else next(self._steps)
            url = self.job.settings.base_url + path
            self._next = Request(url, self.parse, errback=self._failed, dont_filter=True)
        except StopIteration:
            self._next = None
        harvest, self.walk.harvest = self.walk.harvest, None
        if result := harvest or self._next:
            yield result

    def _go_on(self) -> None:
        if self._next and self.crawler.engine:
            self.crawler.engine.crawl(self._next)

    def _failed(self, failure: Failure) -> Iterator[Request | Harvest]:
        if self.stop is None and "robots.txt" in failure.getErrorMessage():
            self.stop = Stop(
                Ending.FORBIDDEN,
                "The site's robots.txt forbids these pages, so they were not fetched. Save them "
                "from your browser for `yingping import`.",
            )
        return self._step(self.stop or Stop(*too_large()))

    def _note_fault(self, failure: Failure) -> None:
        self.fault = failure.value


def _long_reviews(stored: Snapshot) -> dict[str, Review]:
    found = {}
    for table in stored.tables():
        for row in table.filter(pc.equal(table["kind"], "long")).to_pylist():
            facts = (row[name] for name in ("text", "stars", "time", "votes"))
            found[row["id"]] = Review(row["id"].removeprefix("long-"), "long", *facts)
    return found
