"""Runs the spider in a child process, since Twisted's reactor cannot start twice in one."""

import json
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from crawler.cookie import load_cookies
from crawler.job import CrawlJob, Ending, Report
from storage.briefs import note_crawl
from storage.processes import child
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from yingping.core.errors import YingpingError
from yingping.core.progress import no_progress, onlooker
from yingping.douban.addresses import film_id


def plan_crawl(
    workspace: Workspace,
    films: Sequence[str | int] = (),
    top250: int = 0,
    overrides: Sequence[str] = (),
    restart: bool = False,
) -> CrawlJob:
    """Check all that can be checked without a request. With no films, take the watched ones."""
    settings = workspace.settings(overrides).crawl
    if not 0 <= top250 <= 250:
        raise YingpingError(f"--top250 takes a number from 1 to 250. It got {top250}.")
    ids = list(dict.fromkeys(film_id(str(film)) for film in films))
    if not (ids or top250 or settings.films):
        raise YingpingError(
            "There is no film to crawl. Give an id or URL, as in `yingping crawl 1292052`, or "
            "--top250 N, or list films under [crawl] in yingping.toml."
        )
    load_cookies(settings, workspace.root)
    return CrawlJob(
        workspace=str(workspace.root),
        settings=settings,
        films=ids if ids or top250 else list(settings.films),
        top250=top250,
        restart=restart,
        run=secrets.token_hex(8),
    )


@contextmanager
def start_spider(job: CrawlJob) -> Iterator[subprocess.Popen[bytes]]:
    """Start the spider and send it the job. Both pipes carry ASCII JSON, to suit any locale."""
    with child("crawler", stdout=subprocess.PIPE) as process:
        assert process.stdin
        process.stdin.write(json.dumps(job.model_dump()).encode() + b"\n")
        process.stdin.flush()
        yield process


def run_crawl(job: CrawlJob) -> Report:
    """Runs the spider, and notes how it ended for the next brief."""
    workspace = Workspace.locate(job.workspace)
    report = run_spider(job)
    note_crawl(workspace, report.failure or report.reason, report.stopped is Ending.BLOCKED)
    return report


def run_spider(job: CrawlJob) -> Report:
    store = ReviewStore(Workspace.locate(job.workspace))
    before = store.count()
    with ThreadPoolExecutor(1) as thread, start_spider(job) as process:
        assert process.stdout
        reading = thread.submit(process.stdout.read)
        while not wait([reading], timeout=1).done:
            if (follow := onlooker.get()) is not no_progress:
                follow("crawled", store.count() - before, 0)
        output = reading.result()
        process.wait()
    if process.returncode:
        raise YingpingError(
            f"The spider's process ended unexpectedly, with status {process.returncode}. Reviews "
            "collected so far are kept. Run the same command to go on."
        )
    answer = json.loads(output)
    if "error" in answer:
        raise YingpingError(answer["error"])
    if "os_error" in answer:
        raise OSError(*answer["os_error"])
    return Report.model_validate(answer["report"])
