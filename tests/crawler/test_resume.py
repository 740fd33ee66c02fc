import random
import re
import threading
from collections import Counter

import pytest

from crawler.cookie import VARIABLE
from crawler.job import Ending
from crawler.launch import run_spider, start_spider
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tests.douban_site import make_film
from yingping.core.errors import YingpingError


def test_kills_at_random_moments_change_nothing(plan, site, workspace, tmp_path):
    films = [make_film(1, 130, long_reviews=22, cap=120), make_film(2, 45, long_reviews=2)]
    options = {"long": True, "by_rating": True}
    whole = Workspace(tmp_path / "whole")
    expected = run_spider(plan(*films, into=whole, **options))
    needed = Counter(site.paths)
    site.visits.clear()

    chance, kills = random.Random(3), 4
    for _ in range(kills):
        with start_spider(plan(*films, **options)) as process:
            last = len(site.visits) + chance.randint(3, 11)
            # Some way into reading the answer or storing it, as the machine's speed decides.
            killer = threading.Timer(chance.uniform(0, 0.02), process.kill)
            site.intercept = lambda _, n=last, k=killer: (
                k.start() if len(site.visits) == n else None
            )
            assert process.wait() != 0
    site.intercept = lambda _: None
    report = run_spider(plan(*films, **options))

    assert [film.ending for film in report.films] == [film.ending for film in expected.films]
    assert ReviewStore(workspace).read() == ReviewStore(whole).read()
    assert (
        ReviewStore(workspace).snapshot().fingerprint()
        == ReviewStore(whole).snapshot().fingerprint()
    )
    assert len(ReviewStore(workspace).additions()) == 1
    # A kill costs the page in flight and, among long reviews, the list that leads to it.
    assert (Counter(site.paths) - needed).total() <= 2 * kills


def test_a_spent_budget_is_no_failure_and_the_next_run_goes_on(crawl, site):
    first = crawl(make_film(1, 30), make_film(2, 50), max_requests=4)
    assert [film.ending for film in first.films] == [Ending.END, Ending.BUDGET]
    assert (len(site.visits), first.added, first.failure) == (4, 50, None)

    second = crawl("1", "2", max_requests=4)
    assert (second.added, second.number, second.stopped) == (30, first.number, None)
    assert len(set(site.paths)) == len(site.paths)


def test_a_login_opens_a_film_for_members_in_an_unfinished_crawl(crawl, monkeypatch):
    first = crawl(make_film(1, 5, members_only=True), make_film(2, 30), max_requests=3)
    assert [film.ending for film in first.films] == [Ending.MISSING, Ending.BUDGET]
    assert re.search("no page for 1.*only to members.*--cookie-file", first.skipped)

    monkeypatch.setenv(VARIABLE, 'dbcl2="12:s3cret"')
    assert [film.added for film in crawl("1", "2").films] == [5, 10]


def test_a_second_crawl_is_refused_and_the_first_ends_with_its_parent(plan, site):
    fetching = threading.Event()
    site.intercept = lambda _: fetching.set()
    job = plan(make_film(1, 5), delay=200)
    with start_spider(job) as first:
        assert fetching.wait(120)
        with pytest.raises(YingpingError, match="busy with another crawl"):
            run_spider(job)
        # All that a child sees of its parent's death.
        first.communicate(timeout=60)
        assert first.returncode == 1
