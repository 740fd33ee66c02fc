"""The flow that writes a brief, on its own or after a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from flows.server.deployed import deployable
from storage.briefs import note_crawl
from storage.workspace import BusyError, Workspace
from tasks.crawl import CrawlFailedError
from yingping.core.errors import YingpingError


@flow(name="brief", persist_result=False)
@deployable
def brief(
    workspace: str,
    overrides: list[str] | None = None,
    films: list[str] | None = None,
    as_of: date | None = None,
    send: bool = True,
) -> list[str]:
    """Import the watched folder, write a report and a workbook, and send new alerts.

    Prefect stores parameters in clear, so the alerts' address is not one of them.

    Args:
        workspace: The workspace's absolute path.
        overrides: Settings, each as KEY=VALUE.
        films: Ids, URLs or titles. Default: brief.films, or else all.
        as_of: Replay this day, from the reviews written up to its end.
        send: Send alerts, if an address is set.
    """
    # Imported here so that a crawl alone does not load the scoring and the report.
    from flows.briefing import Request, make_brief
    from tasks.engine.task import PrefectRun

    request = Request(Workspace.locate(workspace), overrides or (), films or (), as_of, send=send)
    made = make_brief(request, task(cache_policy=NO_CACHE, persist_result=False), PrefectRun)
    if made.problems:
        raise YingpingError(" ".join(["The brief is written.", *made.problems]))
    return list(map(str, made.files))


@contextmanager
def brief_afterwards(workspace: str, overrides: list[str] | None) -> Iterator[None]:
    """Write a brief even if the crawl fails. A failed brief does not fail the crawl."""
    try:
        yield
    except BusyError:
        raise
    except Exception as error:
        if not isinstance(error, CrawlFailedError):
            note_crawl(Workspace.locate(workspace), str(error))
        brief(workspace, overrides, return_state=True)
        raise
    brief(workspace, overrides, return_state=True)
