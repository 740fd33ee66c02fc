"""Stores what each answer gave, in one step with the progress that it made."""

from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from crawler.walk import Harvest
from storage.reviews.page_rows import review_rows

if TYPE_CHECKING:
    from crawler.spider import ReviewSpider


class StorePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._spider: ReviewSpider = crawler.spider  # type: ignore[assignment]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "StorePipeline":
        return cls(crawler)

    def process_item(self, harvest: Harvest) -> Harvest:
        log, progress = self._spider.crawl_log, self._spider.walk.progress
        rows = review_rows(harvest.reviews, harvest.film, harvest.listing, "crawl")
        if film := harvest.film:
            added, updated = log.compare(rows)
            progress.added[film] = progress.added.get(film, 0) + added
            progress.updated[film] = progress.updated.get(film, 0) + updated
        log.notes.progress = progress.model_dump(mode="json", exclude_defaults=True)
        # A crawl that has found nothing leaves no trace.
        if log.number or harvest.reviews or log.notes.titles:
            log.add(rows)
        return harvest
