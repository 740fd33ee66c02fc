"""The flow that collects reviews from Douban."""

from contextlib import nullcontext

from prefect import flow

from crawler.job import Report
from crawler.launch import plan_crawl
from flows.brief import brief_afterwards
from flows.server.deployed import deployable
from storage.workspace import Workspace
from tasks.crawl import crawl


@flow(name="collect", persist_result=False)
@deployable
def collect(
    workspace: str,
    films: list[str | int] | None = None,
    top250: int = 0,
    overrides: list[str] | None = None,
    restart: bool = False,
    retries: int = 2,
    retry_delay: float = 300,
    then_brief: bool = False,
) -> Report:
    """Crawl the given films, or else the watched ones, into the workspace at an absolute path.

    `overrides` are settings as `KEY=VALUE`. While the site is unreachable, the crawl is resumed
    up to `retries` times, `retry_delay` seconds apart. Prefect stores parameters in clear, so the
    cookie is not one of them. With `then_brief`, a brief follows, even if the crawl fails.
    """
    with brief_afterwards(workspace, overrides) if then_brief else nullcontext():
        job = plan_crawl(Workspace.locate(workspace), films or (), top250, overrides or (), restart)
        return crawl.with_options(retries=retries, retry_delay_seconds=retry_delay)(job)
