"""Records what earlier briefs saw, which alerts were sent, and how the last crawl ended."""

import datetime

from pydantic import BaseModel, Field, ValidationError

from storage.atomic import write_json
from storage.records import StoredRecord
from storage.workspace import Workspace
from yingping.core.platforms import BEIJING

_LAST_CRAWL = "briefs/crawl.json"


class Mark(BaseModel):
    """A mark records where one brief left off."""

    time: datetime.datetime
    last_review: str | None
    """This is the id of the last review in the store at that time."""
    model: str
    alerts: list[str]


class Waiting(BaseModel):
    """This alert has yet to reach at least one receiver."""

    title: str
    body: str
    severity: float = 0
    """Worse news has a higher number, and is sent first."""
    reached: list[str] = []
    """This holds the `mark` of each receiver that has accepted the alert."""
    refusals: dict[str, int] = {}
    """This counts how often each receiver has refused the alert when it was sent alone."""


class BriefRecord(StoredRecord):
    """Read and write it while holding the workspace's `brief` lock."""

    file = "briefs/record.json"
    if_damaged = (
        "Restore it, or delete it: the next brief then takes all reviews for new, and may send its "
        "alerts a second time."
    )
    marks: dict[str, list[Mark]] = Field(default_factory=dict)
    """Each selection of films keeps the marks of its last two briefs."""
    files: dict[str, tuple[int, int]] = Field(default_factory=dict)
    """This holds the size and mtime of watched files whose imports record only a file name."""
    waiting: dict[str, Waiting] = Field(default_factory=dict)
    sent: list[str] = Field(default_factory=list)

    def queue(self, key: str, alert: Waiting) -> None:
        """Queue an alert, unless one with its key is already sent or waiting."""
        if key not in self.sent:
            self.waiting.setdefault(key, alert)

    def settle(self, marks: set[str]) -> None:
        """Count as sent the alerts that have reached all of these receivers."""
        for key in [key for key, alert in self.waiting.items() if marks <= set(alert.reached)]:
            self.sent.append(key)
            del self.waiting[key]

    def previous(self, name: str, now: datetime.datetime, last_review: str | None) -> Mark | None:
        """Return the mark to compare with. A same-day rerun with no new reviews skips the last."""
        marks = self.marks.get(name, [])
        if marks and (marks[-1].time.date(), marks[-1].last_review) == (now.date(), last_review):
            marks = marks[:-1]
        return marks[-1] if marks else None


class LastCrawl(BaseModel):
    time: datetime.datetime
    problem: str | None
    is_blocked: bool


def note_crawl(workspace: Workspace, problem: str | None, is_blocked: bool = False) -> None:
    """Store how a crawl ended, for the next brief. `problem` is why it stopped short."""
    crawl = LastCrawl(time=beijing_now(), problem=problem, is_blocked=is_blocked)
    write_json(workspace.root / _LAST_CRAWL, crawl.model_dump(mode="json"))


def last_crawl(workspace: Workspace) -> LastCrawl | None:
    try:
        return LastCrawl.model_validate_json((workspace.root / _LAST_CRAWL).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def beijing_now() -> datetime.datetime:
    """Return the naive Beijing time, which is how review times are stored."""
    return datetime.datetime.now(BEIJING).replace(tzinfo=None)
