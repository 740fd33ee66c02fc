"""Stores what each answer gave, in one step with the progress that it made."""

from crawler.state import Component
from crawler.walk import Harvest
from storage.reviews.page_rows import review_rows


class StorePipeline(Component):
    def process_item(self, harvest: Harvest) -> Harvest:
        log, checkpoint = self._state.log, self._state.checkpoint
        rows = review_rows(harvest.reviews, harvest.film, harvest.listing, "crawl")
        if film := harvest.film:
            added, updated = log.compare(rows)
            checkpoint.added[film] = checkpoint.added.get(film, 0) + added
            checkpoint.updated[film] = checkpoint.updated.get(film, 0) + updated
        log.notes.progress = checkpoint.model_dump(mode="json", exclude_defaults=True)
        # A crawl that has found nothing leaves no trace.
        if log.number or harvest.reviews or log.notes.titles:
            log.add(rows)
        return harvest
