"""Defines the job that the spider's process receives, and the report that it returns."""

from enum import StrEnum

from pydantic import BaseModel

from storage.settings import CrawlSettings


class Ending(StrEnum):
    END = "reached the end"
    CAP = "reached the visitor's cap"
    MISSING = "film missing"
    UNDER_REVIEW = "film under review"
    NOT_A_FILM = "not a film"
    BLOCKED = "blocked"
    UNRECOGNISED = "page not recognised"
    FORBIDDEN = "forbidden by robots.txt"
    UNREACHABLE = "site unreachable"
    UNTRUSTED = "certificate not trusted"
    BUDGET = "request budget spent"
    NOT_STARTED = "not started"


SKIPPED = {
    Ending.MISSING: (
        "Douban shows no page for {}. Either the id is wrong, or the film is shown only to members "
        "and this crawl had no valid login. Open it in your browser, logged in. If it is there, "
        "save its pages for `yingping import`, or give your login cookie with --cookie-file."
    ),
    Ending.UNDER_REVIEW: "Douban is reviewing its entry for {}, and shows none of it. Try later.",
    Ending.NOT_A_FILM: "Douban lists {} as a book, music, a game or the like, and not as a film.",
}
"""These endings skip a film and let the crawl go on. Each maps to its explanation."""


class Stop(Exception):
    """The whole crawl ends here. The next one goes on from the same page."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(reason)
        self.ending = ending
        self.reason = reason


class CrawlJob(BaseModel):
    """A job never holds the cookie, which the spider's process reads for itself."""

    workspace: str
    settings: CrawlSettings
    films: list[str]
    top250: int = 0
    restart: bool = False
    """Start from the first pages, even if an earlier crawl is unfinished."""
    run: str
    """Attempts with the same run id share their counts and their request budget."""


class FilmReport(BaseModel):
    film: str
    title: str | None
    added: int
    updated: int
    ending: Ending


class Report(BaseModel):
    added: int
    updated: int
    requests: int
    films: list[FilmReport]
    number: int | None
    """`remove` takes this number to undo the crawl."""
    stopped: Ending | None = None
    reason: str | None = None

    @property
    def failure(self) -> str | None:
        """Say why the crawl failed, or return None. A spent budget is not a failure."""
        if self.stopped not in (None, Ending.BUDGET):
            return self.reason
        if all(film.ending in SKIPPED for film in self.films):
            return self.skipped
        return None

    @property
    def skipped(self) -> str | None:
        """Say which films were skipped, and what to do about them."""
        said = []
        for ending, explanation in SKIPPED.items():
            if films := [film.film for film in self.films if film.ending is ending]:
                said.append(explanation.format(", ".join(films)))
        return " ".join(said) or None
