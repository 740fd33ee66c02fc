"""Runs the spider with a job from stdin, and prints a report to stdout and progress to stderr."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from crawler.job import CrawlJob, Report
from storage.processes import on_parent_exit
from storage.workspace import Workspace
from yingping.core.errors import YingpingError

# This gives the spider of a crawl that was just killed time to exit and release the lock.
_LOCK_WAIT_SECONDS = 2


def main() -> None:
    line = sys.stdin.readline()
    if not line:
        return
    job = CrawlJob.model_validate(json.loads(line))
    # Every page is stored atomically, so exiting at once needs no clean-up.
    on_parent_exit()
    answer: dict[str, Any]
    try:
        with Workspace(Path(job.workspace)).lock("crawl", wait=_LOCK_WAIT_SECONDS):
            answer = {"report": _crawl(job).model_dump(mode="json")}
    except YingpingError as error:
        answer = {"error": str(error)}
    except OSError as error:
        answer = {"os_error": [error.errno, error.strerror or str(error), error.filename]}
    print(json.dumps(answer, default=str), flush=True)
    # The thread that watches stdin would hold up a normal exit.
    os._exit(0)


def _crawl(job: CrawlJob) -> Report:
    from scrapy.crawler import CrawlerProcess
    from twisted.python.failure import Failure

    from crawler.spider import ReviewSpider, scrapy_settings

    process = CrawlerProcess(scrapy_settings(job))
    crawler = process.create_crawler(ReviewSpider)
    failures: list[Failure] = []
    process.crawl(crawler, job).addErrback(failures.append)
    if not failures:
        process.start(install_signal_handlers=False)
    for failure in failures:
        failure.raiseException()
    assert isinstance(crawler.spider, ReviewSpider)
    return crawler.spider.report()


if __name__ == "__main__":
    main()
