"""How far a crawl has come. It is stored with the reviews, so the two always agree."""

from pydantic import BaseModel

from crawler.job import Ending, Job
from storage.reviews.parts import Notes
from storage.reviews.snapshot import Snapshot


class Cursor(BaseModel):
    """A place in one listing."""

    path: str
    ending: Ending | None = None
    seen: int = 0
    """Reviews on the pages before `path`."""
    visited: list[str] = []
    """Marks of those pages' addresses and contents, by which a loop is known."""
    opened: list[str] = []
    """Long reviews on the page at `path` that are dealt with."""
    refused: str | None = None
    """A long review whose page was refused."""


class Plan(BaseModel):
    site: str
    films: list[str]
    top250: int
    listings: list[str]

    @classmethod
    def of(cls, job: Job) -> "Plan":
        settings = job.settings
        listings = ["all", *("hml" if settings.by_rating else ""), *["long"] * settings.long]
        site = f"{settings.base_url} {settings.sort}"
        return cls(site=site, films=job.films, top250=job.top250, listings=listings)

    def covers(self, other: "Plan") -> bool:
        return (
            self.site == other.site
            and self.top250 >= other.top250
            and set(self.films) >= set(other.films)
            and set(self.listings) >= set(other.listings)
        )


class Progress(BaseModel):
    plan: Plan
    finished: bool = False
    top_films: list[str] = []
    cursors: dict[str, Cursor] = {}
    run: str = ""
    requests: int = 0
    added: dict[str, int] = {}
    updated: dict[str, int] = {}


def starting_point(job: Job, stored: Snapshot) -> tuple[int | None, Notes, Progress]:
    """The unfinished crawl that this job goes on with, or else a new one, which has no number."""
    plan = Plan.of(job)
    crawls = {part.name.number: part.notes for part in stored.parts if part.name.kind == "crawl"}
    later: list[Plan] = []
    for number, notes in sorted(crawls.items(), reverse=True):
        progress = Progress.model_validate(notes.progress)
        same_run = progress.run == job.run
        wanted = plan.covers(progress.plan) and (same_run or not job.restart)
        overtaken = any(other.covers(progress.plan) for other in later)
        if wanted and not progress.finished and not overtaken:
            if not same_run:
                progress.run, progress.requests = job.run, 0
                progress.added, progress.updated = {}, {}
            progress.plan, notes.about = plan, _about(job)
            return number, notes, progress
        later.append(progress.plan)
    return None, Notes(_about(job)), Progress(plan=plan, run=job.run)


def _about(job: Job) -> str:
    more = [f"and {len(job.films) - 3} more"] if len(job.films) > 3 else []
    return ", ".join([*[f"top {job.top250}"] * bool(job.top250), *job.films[:3], *more])
