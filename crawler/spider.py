"""The spider sends one request at a time, and only after storing the previous answer."""

from collections.abc import AsyncIterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
from scrapy import Request, Spider

from crawler.advice import tell
from crawler.checkpoint import starting_point
from crawler.cookie import load_cookies
from crawler.job import CrawlJob, Ending, FilmReport, Report, Stop
from crawler.middleware import MAX_RESPONSE_BYTES, Manners, too_large
from crawler.walk import Answer, Walk
from storage.reviews import ReviewStore
from storage.reviews.page_rows import review_rows
from storage.reviews.snapshot import Snapshot
from storage.reviews.store import CrawlLog
from storage.workspace import Workspace
from yingping.douban.pages import Review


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
        # `Manners` handles these, as Scrapy's own retries and redirects would run into a block.
        "RETRY_ENABLED": False,
        "REDIRECT_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "COOKIES_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "DOWNLOADER_MIDDLEWARES": {Manners: 600},
    }


class ReviewSpider(Spider):
    name = "douban"

    def __init__(self, job: CrawlJob) -> None:
        super().__init__()
        self.job, self.cookies = job, load_cookies(job.settings, Path(job.workspace))
        store = ReviewStore(Workspace(Path(job.workspace)))
        stored = store.snapshot()
        number, notes, self.checkpoint = starting_point(job, stored)
        self.checkpoint.note_login(bool(self.cookies))
        if number:
            tell(f"Going on with crawl {number}, which was not finished")
        self._log = CrawlLog(store, notes, number)
        long = _long_reviews(stored) if job.settings.long else {}
        self._walk = Walk(self.checkpoint, notes, long, self._fetch, self._store)
        self._fault: Exception | None = RuntimeError("the spider closed before its work was done")

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self._walk.run()
            self._fault = None
        except Exception as error:
            # Scrapy would log it, and finish as if all were well.
            self._fault = error
        yield None

    def report(self) -> Report:
        if self._fault:
            raise self._fault
        checkpoint, stop = self.checkpoint, self._walk.stop
        films = [
            FilmReport(
                film=film,
                title=self._log.notes.titles.get(film),
                added=checkpoint.added.get(film, 0),
                updated=checkpoint.updated.get(film, 0),
                ending=self._walk.ending(film),
            )
            for film in self._walk.films
        ]
        return Report(
            added=sum(checkpoint.added.values()),
            updated=sum(checkpoint.updated.values()),
            requests=checkpoint.requests,
            films=films,
            number=self._log.number,
            stopped=stop.ending if stop else None,
            reason=stop.reason if stop else None,
        )

    async def _fetch(self, path: str) -> Answer:
        assert self.crawler.engine
        try:
            request = Request(self.job.settings.base_url + path)
            response = await self.crawler.engine.download_async(request)
        except Stop:
            raise
        except Exception as error:
            if "robots.txt" not in str(error):
                raise too_large() from error
            raise Stop(
                Ending.FORBIDDEN,
                "The site's robots.txt forbids these pages, so they were not fetched. Save them "
                "from your browser for `yingping import`.",
            ) from error
        location = (response.headers.get("Location") or b"").decode("latin-1")
        return Answer(response.status, getattr(response, "text", ""), location)

    def _store(self, film: str | None, listing: str | None, reviews: list[Review]) -> None:
        """Store the reviews and the updated checkpoint in one atomic write."""
        log, checkpoint = self._log, self.checkpoint
        rows = review_rows(reviews, film, listing, "crawl")
        if film and reviews:
            added, updated = log.compare(rows)
            checkpoint.added[film] = checkpoint.added.get(film, 0) + added
            checkpoint.updated[film] = checkpoint.updated.get(film, 0) + updated
        log.notes.progress = checkpoint.model_dump(mode="json", exclude_defaults=True)
        # A crawl that has found nothing leaves no trace.
        if log.number or reviews or log.notes.titles:
            log.add(rows)


def _long_reviews(stored: Snapshot) -> dict[str, Review]:
    found = {}
    for row in stored.table.filter(pc.equal(stored.table["kind"], "long")).to_pylist():
        facts = (row[name] for name in ("text", "stars", "time", "votes"))
        found[row["id"]] = Review(row["id"].removeprefix("long-"), "long", *facts)
    return found
