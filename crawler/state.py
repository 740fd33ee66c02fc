"""What the spider, its middleware and its pipeline share."""

import sys
from pathlib import Path
from typing import Self

import pyarrow.compute as pc
from scrapy.crawler import Crawler

from crawler.checkpoint import starting_point
from crawler.cookie import load_cookies
from crawler.job import CrawlJob, FilmReport, Report, Stop
from crawler.walk import Walk
from storage.reviews import ReviewStore
from storage.reviews.snapshot import Snapshot
from storage.reviews.store import CrawlLog
from storage.workspace import Workspace
from yingping.douban.pages import Review


class CrawlState:
    def __init__(self, job: CrawlJob) -> None:
        self.job = job
        self.cookies = load_cookies(job.settings, Path(job.workspace))
        store = ReviewStore(Workspace(Path(job.workspace)))
        stored = store.snapshot()
        number, notes, self.checkpoint = starting_point(job, stored)
        self.checkpoint.note_login(bool(self.cookies))
        if number:
            tell(f"Going on with crawl {number}, which was not finished")
        long = _long_reviews(stored) if job.settings.long else {}
        self.log = CrawlLog(store, notes, number)
        self.walk = Walk(self.checkpoint, notes, job.settings.sort, long, tell)
        self.stop: Stop | None = None
        """Set by the middleware when it will not let a request through."""

    def report(self) -> Report:
        checkpoint, stop = self.checkpoint, self.walk.stop
        if not (checkpoint.finished or stop):
            raise RuntimeError("the spider closed before its work was done")
        films = [
            FilmReport(
                film=film,
                title=self.log.notes.titles.get(film),
                added=checkpoint.added.get(film, 0),
                updated=checkpoint.updated.get(film, 0),
                ending=self.walk.ending(film),
            )
            for film in self.walk.films
        ]
        return Report(
            added=sum(checkpoint.added.values()),
            updated=sum(checkpoint.updated.values()),
            requests=checkpoint.requests,
            films=films,
            number=self.log.number,
            stopped=stop.ending if stop else None,
            reason=stop.reason if stop else None,
        )


class Component:
    """A middleware or a pipeline. Scrapy builds it, so it finds the state through the spider."""

    def __init__(self, crawler: Crawler) -> None:
        self._state: CrawlState = vars(crawler.spider)["crawl_state"]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _long_reviews(stored: Snapshot) -> dict[str, Review]:
    found = {}
    for row in stored.table.filter(pc.equal(stored.table["kind"], "long")).to_pylist():
        facts = (row[name] for name in ("text", "stars", "time", "votes"))
        found[row["id"]] = Review(row["id"].removeprefix("long-"), "long", *facts)
    return found
