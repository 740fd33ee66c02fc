"""The walk's decisions, driven by the site's answers without a process for each case."""

import pytest

from crawler.job import Ending
from crawler.progress import Plan, Progress, starting_point
from crawler.walk import Answer, Walk
from storage.reviews import ReviewStore
from storage.reviews.parts import SCHEMA, Notes
from storage.reviews.store import CrawlLog
from tests.douban_site import BLOCKS, MISSING, Reply, comments_page, make_film


@pytest.fixture
def walk(site):
    def walk(job, progress=None):
        walker = Walk(progress or Progress(plan=Plan.of(job)), Notes(), "new_score", {}, print)
        walker.paths, steps, answer = [], walker.steps(), None
        try:
            while True:
                walker.paths.append(path := steps.send(answer))
                reply = site.intercept(path) or site.reply(path)
                answer = Answer(reply.status, reply.body, reply.headers.get("Location", ""))
        except StopIteration:
            return walker

    return walk


@pytest.mark.parametrize("block", BLOCKS)
def test_only_403_and_a_login_demand_are_a_cap_deep_in_a_listing(walk, plan, site, block):
    site.script("start=120", BLOCKS[block])
    expected = Ending.CAP if block in ("403", "login redirect") else Ending.BLOCKED
    assert walk(plan(make_film(1, 200))).ending("1") is expected


def test_a_cap_followed_at_once_by_a_block_was_the_block(walk, plan, site):
    job = plan(make_film(1, 140), make_film(2, 5))
    for fragment in ("start=120", "2/comments"):
        site.script(fragment, BLOCKS["403"])
    blocked = walk(job)
    assert blocked.ending("1") is Ending.BLOCKED

    resumed = walk(job, blocked.progress)
    assert "start=120" in resumed.paths[0]
    assert resumed.ending("1") is Ending.END


@pytest.mark.parametrize(("link", "requests"), [("?start=0&limit=20", 1), ("?start={n}", 2)])
def test_a_next_link_that_loops_ends_the_listing(walk, plan, site, link, requests):
    film, offsets = make_film(1, 20), iter(range(20, 2000, 20))
    site.intercept = lambda _: Reply(
        comments_page(film, film.comments, link.format(n=next(offsets)))
    )
    done = walk(plan(film))
    assert (done.ending("1"), len(done.paths)) == (Ending.END, requests)


def test_a_next_link_cannot_lead_out_of_the_listing(walk, plan, site):
    film = make_film(1, 40)
    link = "https://elsewhere.invalid/j/search?start=20"
    site.script("start=0", Reply(comments_page(film, film.comments[:20], link)))
    assert walk(plan(film)).paths[1].startswith("/subject/1/comments?start=20&")


def test_deleted_and_private_long_reviews_do_not_hold_a_crawl_up_for_ever(walk, plan, site):
    job = plan(make_film(1, 1, long_reviews=3), long=True)
    site.intercept = {"/review/10000/": MISSING, "/review/10001/": BLOCKS["403"]}.get
    first = walk(job)
    assert first.ending("1") is Ending.BLOCKED

    second = walk(job, first.progress)
    assert second.ending("1") is Ending.END
    assert [review.id for review in second.harvest.reviews] == ["long-10002"]


def test_top250_is_read_only_as_far_as_asked(walk, plan, site):
    site.films = {str(number): make_film(number, 0) for number in range(1, 61)}
    done = walk(plan(top250=26))
    assert done.films == [str(number) for number in range(1, 27)]
    assert sum("top250" in path for path in done.paths) == 2


def test_an_unfinished_crawl_is_resumed_only_by_one_that_covers_it(plan, workspace):
    store = ReviewStore(workspace)
    unfinished = Progress(plan=Plan.of(plan("1", "2")))
    CrawlLog(store, Notes(progress=unfinished.model_dump())).add(SCHEMA.empty_table())

    def resumed(job):
        return starting_point(job, store.snapshot())[0]

    assert resumed(plan("2", "1")) == resumed(plan("1", "2", "3", long=True)) == 1
    assert resumed(plan("1")) is resumed(plan("1", "2", restart=True)) is None
    store.remove(1)
    assert resumed(plan("1", "2")) is None
