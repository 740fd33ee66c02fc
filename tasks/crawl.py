"""Run the spider, publish its counts to Prefect, and fail if the crawl failed."""

from typing import Any

from prefect import task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from crawler.job import CrawlJob, Ending, Report
from crawler.launch import run_crawl
from yingping.core.errors import YingpingError


class CrawlFailedError(YingpingError):
    """The crawl stopped short. What it had collected is stored, and is in `report`."""

    def __init__(self, reason: str, report: Report | None = None) -> None:
        super().__init__(reason)
        self.report = report


def _is_transient(_task: Any, _run: Any, state: State[Any]) -> bool:
    """Retry only if the site was unreachable, since retrying after a block would lengthen it."""
    error = state.data
    report = error.report if isinstance(error, CrawlFailedError) else None
    return report is not None and report.stopped is Ending.UNREACHABLE


@task(cache_policy=NO_CACHE, persist_result=False, retry_condition_fn=_is_transient)
def crawl(job: CrawlJob) -> Report:
    report = run_crawl(job)
    if report.films:
        create_table_artifact(
            [film.model_dump(mode="json") for film in report.films],
            key="reviews-collected",
            description=f"{report.added} reviews added in {report.requests} requests",
        )
    if report.failure:
        raise CrawlFailedError(report.failure, report)
    return report
