"""The walk's decisions, driven by the site's answers without a process for each case."""

import asyncio
import re

import pytest

from crawler.checkpoint import Checkpoint, Plan, starting_point
from crawler.job import Ending
from crawler.walk import Answer, Walk
from storage.reviews import ReviewStore
from storage.reviews.parts import SCHEMA, Notes
from storage.reviews.store import CrawlLog
from tests.douban_site import (
    BLOCKS,
    MISSING,
    PRIVATE,
    SAYS_EMPTY,
    Reply,
    comments_page,
    make_film,
    reviews_page,
)


@pytest.fixture
def walk(site):
    def walk(job, checkpoint=None):
        async def fetch(path):
            walker.paths.append(path)
            reply = site.intercept(path) or site.reply(path)
            return Answer(reply.status, reply.body, reply.headers.get("Location", ""))

        checkpoint = checkpoint or Checkpoint(plan=Plan.of(job))
        walker = Walk(checkpoint, Notes(), {}, fetch, lambda *own: walker.stored.extend(own[2]))
        walker.paths, walker.stored = [], []
        asyncio.run(walker.run())
        return walker

    return walk


@pytest.mark.parametrize("block", BLOCKS)
def test_only_403_and_a_login_demand_are_a_cap_deep_in_a_listing(walk, plan, site, block):
    site.script("start=120", BLOCKS[block])
    expected = Ending.CAP if block in ("403", "login redirect") else Ending.BLOCKED
    assert walk(plan(make_film(1, 200))).ending("1") is expected


@pytest.mark.parametrize(
    "reply", [Reply("", 204), Reply("<p>根据相关法律法规，当前条目正在等待审核。</p>")]
)
def test_a_film_under_review_does_not_stop_the_others(walk, plan, site, reply):
    site.script("1/comments", reply)
    done = walk(plan(make_film(1, 5), make_film(2, 5)))
    assert (done.stop, done.ending("1"), done.ending("2")) == (
        None,
        Ending.UNDER_REVIEW,
        Ending.END,
    )


def test_a_cap_followed_at_once_by_a_block_was_the_block(walk, plan, site):
    job = plan(make_film(1, 140), make_film(2, 5))
    for fragment in ("start=120", "2/comments"):
        site.script(fragment, BLOCKS["403"])
    blocked = walk(job)
    assert blocked.ending("1") is Ending.BLOCKED

    resumed = walk(job, blocked.checkpoint)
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

    second = walk(job, first.checkpoint)
    assert second.ending("1") is Ending.END
    assert [review.id for review in second.stored] == ["long-10002"]


def test_a_review_that_says_it_is_private_is_left_out_at_once(walk, plan, site):
    site.script("/review/10001/", PRIVATE)
    done = walk(plan(make_film(1, 0, long_reviews=3), long=True))
    assert done.ending("1") is Ending.END
    assert [review.id for review in done.stored] == ["long-10000", "long-10002"]


def test_a_run_of_private_reviews_is_a_block(walk, plan, site):
    site.script("/review/", *[PRIVATE] * 20)
    stopped = walk(plan(make_film(1, 0, long_reviews=20), long=True))
    assert stopped.ending("1") is Ending.BLOCKED
    assert sum("/review/" in path for path in stopped.paths) == 5


@pytest.mark.parametrize(
    ("where", "counted", "empty", "ending"),
    [
        ("start=0", 52310, "", Ending.BLOCKED),
        ("start=0", 52310, SAYS_EMPTY, Ending.BLOCKED),
        ("start=0", 12, "", Ending.BLOCKED),
        ("start=20", 52310, "", Ending.BLOCKED),
        ("start=120", 52310, "", Ending.CAP),
        ("start=120", 52310, SAYS_EMPTY, Ending.CAP),
        ("percent_type=l", 52310, "", Ending.BLOCKED),
        ("percent_type=l", 52310, SAYS_EMPTY, Ending.END),
        ("start=0", 0, "", Ending.END),
        ("start=0", 3, SAYS_EMPTY, Ending.END),
        ("start=120", 130, "", Ending.END),
    ],
)
def test_an_empty_list_is_an_end_only_if_the_count_agrees(
    walk, plan, site, where, counted, empty, ending
):
    film = make_film(1, 130, counted=counted)
    site.script(where, Reply(comments_page(film, [], empty=empty)))
    assert walk(plan(film, by_rating=True)).ending("1") is ending


def test_an_empty_list_of_long_reviews_that_are_counted_is_no_end(walk, plan, site):
    film = make_film(1, 5, long_reviews=30)
    site.script("/reviews", Reply(reviews_page(film, [])))
    assert walk(plan(film, long=True)).ending("1") is Ending.BLOCKED


@pytest.mark.parametrize("block", ["security redirect", "script redirect", "browser check"])
def test_the_security_check_advises_saved_pages_and_a_login_but_no_wait(walk, plan, site, block):
    site.script("comments", BLOCKS[block])
    reason = walk(plan(make_film(1, 5))).stop.reason
    assert reason.index("yingping import") < reason.index("--cookie-file")
    assert not re.search("(?i)wait|later|delay", reason)


def test_the_id_of_a_book_is_passed_over(walk, plan, site):
    book = make_film(2, 5)
    page = comments_page(book, book.comments).replace("movie.douban", "book.douban")
    site.script("/1/", Reply("", 301, {"Location": "https://book.douban.com/subject/1/comments"}))
    site.script("/2/", Reply(page))
    done = walk(plan("1", "2", make_film(3, 1), by_rating=True))
    assert [done.ending(film) for film in "123"] == [*[Ending.NOT_A_FILM] * 2, Ending.END]
    assert [review.id for review in done.stored] == ["short-30000"]


def test_a_checkpoint_as_release_0_2_stored_it_resumes(walk, plan, site, workspace):
    job = plan(make_film(1, 50))
    path = "/subject/1/comments?start=40&limit=20&status=P&sort=new_score"
    stored = {
        "plan": {"site": f"{site.url} new_score", "films": ["1"], "top250": 0, "listings": ["all"]},
        "cursors": {"1 all": {"path": path, "seen": 40, "visited": ["0a1b2c3d4e5f"]}},
        "run": "5f1e",
        "requests": 3,
        "added": {"1": 40},
    }
    store = ReviewStore(workspace)
    CrawlLog(store, Notes(progress=stored)).add(SCHEMA.empty_table())
    number, _, checkpoint = starting_point(job, store.snapshot())
    assert (number, walk(job, checkpoint).paths) == (1, [path])


def test_top250_is_read_only_as_far_as_asked(walk, plan, site):
    site.films = {str(number): make_film(number, 0) for number in range(1, 61)}
    done = walk(plan(top250=26))
    assert done.films == [str(number) for number in range(1, 27)]
    assert sum("top250" in path for path in done.paths) == 2


def test_an_unfinished_crawl_is_resumed_only_by_one_that_covers_it(plan, workspace):
    store = ReviewStore(workspace)
    unfinished = Checkpoint(plan=Plan.of(plan("1", "2")))
    CrawlLog(store, Notes(progress=unfinished.model_dump())).add(SCHEMA.empty_table())

    def resumed(job):
        return starting_point(job, store.snapshot())[0]

    assert resumed(plan("2", "1")) == resumed(plan("1", "2", "3", long=True)) == 1
    assert resumed(plan("1")) is resumed(plan("1", "2", restart=True)) is None
    store.remove(1)
    assert resumed(plan("1", "2")) is None
