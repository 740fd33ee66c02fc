"""The real spider, over HTTP."""

import datetime
import gzip
import ssl
from itertools import pairwise

import psutil
import pytest

from crawler.cookie import VARIABLE
from crawler.job import Ending
from crawler.launch import plan_crawl, run_spider, start_spider
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from tests.douban_site import BLOCKS, Comment, DoubanSite, Film, Reply, document, make_film


def endings(report):
    return {film.film: film.ending for film in report.films}


def stored(workspace):
    return {row["id"]: row for row in ReviewStore(workspace).read().to_pylist()}


def test_each_film_gets_its_own_ending(crawl, site, workspace):
    quoting = "有异常请求从你的 IP 发出，禁止访问，载入中 <form id='sec'> 页面不存在"
    written = [Comment(1, quoting, 1, votes=7), Comment(2, "长" * 340)]
    films = [
        Film("7", "山海", written, cast=["林远山", "周小满"]),
        make_film(2, 200, cap=120),
        "404",
        Film("8", "无人"),
    ]
    site.script("robots.txt", Reply("", 403))
    report = crawl(*films)

    assert list(endings(report).values()) == [Ending.END, Ending.CAP, Ending.MISSING, Ending.END]
    assert [film.added for film in report.films] == [2, 120, 0, 0]
    assert report.failure is None
    reviews = stored(workspace)
    assert reviews["short-1"] == {
        **{"id": "short-1", "film": "7", "text": quoting, "stars": 1, "label": None, "votes": 7},
        **{"kind": "short", "source": "crawl", "listing": "all", "platform": "douban"},
        "time": datetime.datetime(2024, 5, 6, 7, 8, 9),
    }
    assert (reviews["short-2"]["text"], reviews["short-2"]["stars"]) == ("长" * 340, None)
    assert ReviewStore(workspace).snapshot().titles == {"7": "山海", "2": "影片2", "8": "无人"}
    assert ReviewStore(workspace).snapshot().people == {"7": ["林远山", "周小满"]}
    assert all(visit.headers["User-Agent"].startswith("yingping/") for visit in site.visits)


@pytest.mark.parametrize("block", [*BLOCKS, "redesign"])
def test_a_block_stops_at_once_and_keeps_what_was_collected(crawl, site, workspace, block):
    site.script("start=20", BLOCKS.get(block) or Reply(document("新版", "<div id='app'></div>")))
    report = crawl(make_film(1, 50), make_film(2, 5))

    expected = Ending.BLOCKED if block in BLOCKS else Ending.UNRECOGNISED
    assert endings(report) == {"1": expected, "2": Ending.NOT_STARTED}
    assert "run the same command" in report.failure
    assert len(site.paths) == 2
    assert report.added == ReviewStore(workspace).count() == 20


def test_transient_errors_are_retried_and_a_lasting_one_stops_the_crawl(crawl, site):
    site.script("1/comments?start=20", Reply("", 502), Reply("x" * 99, cut=True))
    site.script("2/comments", *[Reply("", 500)] * 9)
    report = crawl(make_film(1, 30), make_film(2, 5), retries=2)

    assert endings(report) == {"1": Ending.END, "2": Ending.UNREACHABLE}
    assert report.added == 30
    assert sum("2/comments" in path for path in site.paths) == 3


def test_requests_keep_their_distance_and_retry_after_is_honoured(crawl, site):
    site.script("start=20", Reply("", 429, {"Retry-After": "1"}))
    site.script("start=40", Reply("", 429, {"Retry-After": "7200"}))
    report = crawl(make_film(1, 60), delay=0.2)

    gaps = [later.time - earlier.time for earlier, later in pairwise(site.visits)]
    assert min(gaps) >= 0.2
    assert gaps[2] >= 1
    assert (report.stopped, report.added) == (Ending.BLOCKED, 40)

    site.visits.clear()
    assert "asked for no requests until" in crawl("1").failure
    assert site.visits == []


@pytest.mark.parametrize(
    ("robots", "ending"),
    [
        (Reply("User-agent: *\nDisallow: /subject/"), Ending.FORBIDDEN),
        (Reply("", 503), Ending.UNREACHABLE),
    ],
)
def test_nothing_is_fetched_without_leave_from_robots_txt(crawl, site, workspace, robots, ending):
    site.script("robots.txt", robots)
    report = crawl(make_film(1, 5), retries=0)
    assert (report.stopped, site.paths) == (ending, [])
    assert ReviewStore(workspace).additions() == []


def test_a_page_that_cannot_be_stored_is_an_error_and_the_last_one_fetched(crawl, site, workspace):
    workspace.root.mkdir()
    workspace.reviews.write_text("in the way")
    with pytest.raises(OSError, match="reviews"):
        crawl(make_film(1, 50))
    assert len(site.paths) == 1


def test_a_huge_answer_is_refused(crawl, site):
    site.script(
        "comments", Reply(gzip.compress(b" " * (6 << 20)), 200, {"Content-Encoding": "gzip"})
    )
    assert "over 5 MB" in crawl(make_film(1, 5)).failure


def test_top250_rating_listings_and_long_reviews_then_a_later_crawl(crawl, site, workspace):
    film = make_film(1, 130, long_reviews=3, cap=100)
    site.films = {"1": film, "2": make_film(2, 5)}
    options = {"top250": 1, "long": True, "by_rating": True}
    report = crawl(**options)

    reviews = stored(workspace)
    assert endings(report) == {"1": Ending.CAP}
    assert reviews["short-10005"]["listing"] == "all"
    assert [reviews[f"short-{n}"]["listing"] for n in (10121, 10123, 10125)] == ["l", "m", "h"]
    assert reviews["long-10002"]["text"] == film.long_reviews[2].text
    assert "short-1" not in reviews, "a reply to a long review is no comment"
    assert ReviewStore(workspace).snapshot().shares == {"1": {"h": 0.39, "m": 0.2, "l": 0.41}}

    film.comments[0].text = "改过了"
    film.comments.insert(1, Comment(99, "新来的", 4))
    film.long_reviews[1].text = "重写了开头\n也重写了结尾"
    site.visits.clear()
    later = crawl(**options)

    assert (later.added, later.updated) == (1, 2)
    assert [path for path in site.paths if "/review/" in path] == ["/review/10001/"]
    assert list(stored(workspace)) == [*reviews, "short-99"]
    ReviewStore(workspace).remove(report.number)
    assert stored(workspace)["long-10002"]["text"] == film.long_reviews[2].text
    assert stored(workspace)["short-10000"]["text"] == "改过了"


def test_the_cookie_reaches_the_site_alone(plan, site, workspace, monkeypatch, capfd):
    monkeypatch.setenv(VARIABLE, 'Cookie: _ga=1; dbcl2="12:s3cret"; ck=Ab')
    with DoubanSite() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        site.script("2/comments", Reply("", 302, {"Location": f"{elsewhere.url}/top250"}))
        seen, answer = [], site.intercept

        def look_at_the_spider(path):
            for child in psutil.Process().children():
                if "crawler" in child.cmdline():
                    listening = [c for c in child.net_connections() if c.status == "LISTEN"]
                    seen.append((" ".join(child.cmdline()), listening))
            return answer(path)

        site.intercept = look_at_the_spider
        report = run_spider(plan(make_film(1, 130, cap=100), "2"))

    assert report.added == 130
    assert {visit.headers["Cookie"] for visit in site.visits} == {'dbcl2="12:s3cret"; ck=Ab'}
    assert elsewhere.visits == []
    assert seen
    assert not any("s3cret" in command or listening for command, listening in seen)
    assert "s3cret" not in report.model_dump_json() + "".join(capfd.readouterr())
    assert not any(b"s3cret" in f.read_bytes() for f in workspace.root.rglob("*") if f.is_file())


def test_chinese_paths_and_titles_pass_through_gbk_pipes(crawl, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "gbk:surrogateescape")
    home = tmp_path / "home"
    place = Workspace(home / "张三" / "ws")
    report = crawl(Film("7", "山海🌊", [Comment(1, "好看")]), into=place)
    assert [folder.name for folder in home.iterdir()] == ["张三"]
    assert (ReviewStore(place).count(), report.films[0].title) == (1, "山海🌊")


def test_an_untrusted_certificate_is_refused(workspace, tmp_path):
    with DoubanSite([make_film(1, 5)], tls=_self_signed(tmp_path)) as site:
        report = run_spider(plan_crawl(workspace, ["1"], overrides=site.settings))
    assert (report.stopped, site.visits) == (Ending.UNTRUSTED, [])


def test_a_users_own_modules_do_not_shadow_ours(plan, tmp_path, monkeypatch):
    for name in ("crawler", "storage"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    with start_spider(plan(make_film(1, 1))) as process:
        assert b'"added": 1' in process.stdout.read()


def _self_signed(folder):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "site.pem").write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem) + private
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem")
    return context
