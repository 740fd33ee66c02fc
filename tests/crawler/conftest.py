import pytest

from crawler.cookie import VARIABLE
from crawler.launch import plan_crawl, run_spider
from tests.douban_site import DoubanSite


@pytest.fixture(autouse=True)
def no_cookie(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


@pytest.fixture
def site():
    with DoubanSite() as site:
        yield site


@pytest.fixture
def plan(site, workspace):
    """A job for the given films, which are put on the site. An id alone is only asked for."""

    def plan(*films, top250=0, restart=False, into=workspace, **settings):
        site.films.update({film.id: film for film in films if not isinstance(film, str)})
        ids = [getattr(film, "id", film) for film in films]
        overrides = [*site.settings, *(f"crawl.{key}={value}" for key, value in settings.items())]
        return plan_crawl(into, ids, top250, overrides, restart)

    return plan


@pytest.fixture
def crawl(plan):
    """Runs the real spider in its own process."""
    return lambda *films, **options: run_spider(plan(*films, **options))
