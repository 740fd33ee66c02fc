"""Tracks a crawl's progress, which is stored with the reviews so that the two always agree."""

from pydantic import BaseModel

from crawler.job import CrawlJob, Ending
from storage.reviews.parts import Notes
from storage.reviews.snapshot import Snapshot


class Cursor(BaseModel):
    """A cursor is the crawl's position in one listing."""

    path: str
    ending: Ending | None = None
    seen: int = 0
    """This counts the reviews on the pages before `path`."""
    visited: list[str] = []
    """These hashes of the earlier pages' addresses and contents detect a loop."""
    opened: list[str] = []
    """These long reviews on the page at `path` are already stored or skipped."""
    refused: str | None = None
    """This is the number of the last long review whose page was refused."""


class Plan(BaseModel):
    site: str
    order: str
    films: list[str]
    top250: int
    listings: list[str]

    @classmethod
    def of(cls, job: CrawlJob) -> "Plan":
        settings = job.settings
        listings = ["all", *("hml" if settings.by_rating else ""), *["long"] * settings.long]
        site, order = settings.base_url, settings.sort
        return cls(site=site, order=order, films=job.films, top250=job.top250, listings=listings)

    def covers(self, other: "Plan") -> bool:
        return (
            (self.site, self.order) == (other.site, other.order)
            and self.top250 >= other.top250
            and set(self.films) >= set(other.films)
            and set(self.listings) >= set(other.listings)
        )


class Checkpoint(BaseModel):
    plan: Plan
    finished: bool = False
    top_films: list[str] = []
    cursors: dict[str, Cursor] = {}
    run: str = ""
    requests: int = 0
    added: dict[str, int] = {}
    updated: dict[str, int] = {}
    logged_in: bool = False

    def note_login(self, logged_in: bool) -> None:
        """Reopen the missing and capped listings after a login, which may give access to them."""
        if logged_in and not self.logged_in:
            for cursor in self.cursors.values():
                if cursor.ending in (Ending.MISSING, Ending.CAP):
                    cursor.ending = None
        self.logged_in = logged_in


def starting_point(job: CrawlJob, stored: Snapshot) -> tuple[int | None, Notes, Checkpoint]:
    """Find the unfinished crawl that this job resumes, or start a new one, with no number yet."""
    plan = Plan.of(job)
    crawls = {part.name.number: part.notes for part in stored.parts if part.name.kind == "crawl"}
    later: list[Plan] = []
    for number, notes in sorted(crawls.items(), reverse=True):
        checkpoint = Checkpoint.model_validate(notes.progress)
        same_run = checkpoint.run == job.run
        wanted = plan.covers(checkpoint.plan) and (same_run or not job.restart)
        overtaken = any(other.covers(checkpoint.plan) for other in later)
        if wanted and not checkpoint.finished and not overtaken:
            if not same_run:
                checkpoint.run, checkpoint.requests = job.run, 0
                checkpoint.added, checkpoint.updated = {}, {}
            checkpoint.plan, notes.about = plan, _about(job)
            return number, notes, checkpoint
        later.append(checkpoint.plan)
    return None, Notes(_about(job)), Checkpoint(plan=plan, run=job.run)


def _about(job: CrawlJob) -> str:
    more = [f"and {len(job.films) - 3} more"] if len(job.films) > 3 else []
    return ", ".join([*[f"top {job.top250}"] * bool(job.top250), *job.films[:3], *more])
