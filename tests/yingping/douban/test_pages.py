import pytest

from tests.douban_site import (
    BLOCKS,
    MISSING,
    PRIVATE,
    Comment,
    Film,
    Reply,
    comments_page,
    document,
)
from yingping.core.errors import YingpingError
from yingping.douban.addresses import film_id
from yingping.douban.pages import read_page
from yingping.douban.refusals import Refusal, read_refusal

FILM = Film("7", "山海")


@pytest.mark.parametrize(
    "written",
    [
        " 1292052 ",
        "１２９２０５２",
        "https://movie.douban.com/subject/1292052/comments?start=20&status=P",
        "movie.douban.com/subject/1292052",
        "https://m.douban.com/movie/subject/1292052/?from=share",
        "https://www.douban.com/doubanapp/dispatch?uri=%2Fmovie%2F1292052&dt_dapp=1",
        "《某片》豆瓣评分:9.7 https://www.douban.com/doubanapp/dispatch/movie/1292052 来自@豆瓣App",
    ],
)
def test_a_film_as_people_copy_it(written):
    assert film_id(written) == "1292052"


@pytest.mark.parametrize(
    "written",
    [
        "山海",
        "",
        "../1",
        "https://book.douban.com/subject/1/",
        "https://movie.douban.com/review/1/",
    ],
)
def test_what_is_no_film(written):
    with pytest.raises(YingpingError, match="not a Douban film id or URL"):
        film_id(written)


def test_a_comment_without_its_whole_text_is_an_excerpt():
    html = comments_page(FILM, [Comment(1, "短"), Comment(2, "长" * 300)])
    without_full = html.replace('class="full"', 'class="gone"')
    for broken in (without_full, html[: html.rindex("长")]):
        page = read_page(broken)
        assert [review.id for review in page.reviews] == ["short-1"]
        assert [review.id for review in page.excerpts] == ["short-2"]


def test_an_empty_list_is_told_from_a_redesign():
    assert read_page(comments_page(FILM, [])).reviews == []
    html = comments_page(FILM, [Comment(1, "好看")])
    assert read_page(html.replace("comment-item", "new-item")) is None
    assert read_page(html.replace("<p ", "<b ").replace('"short"', '"new"')) is None
    assert read_refusal(document("新版", "<div></div>")) is None


@pytest.mark.parametrize(
    ("sign", "subject"),
    [
        ('<meta property="og:url" content="https://book.douban.com/subject/5/">', "book"),
        ("<!-- saved from url=(0040)https://www.douban.com/game/5/comments -->", "game"),
        ('<meta name="mobile-agent" content="url=//m.douban.com/music/subject/5/">', "music"),
        ('<link rel="canonical" href="https://www.douban.com/location/drama/5/">', "drama"),
        ('<div id="db-nav-music"></div>', "music"),
        ('<ul class="CommentTabs"><li><span>读过(12)</span></li></ul>', "book"),
        ('<div class="aside"><a href="https://www.douban.com/game/5/">去页面</a></div>', "game"),
        ("", "film"),
        (
            '<div id="db-nav-movie"></div>'
            '<div class="aside"><a href="https://book.douban.com/subject/5/">原著</a></div>',
            "film",
        ),
    ],
)
def test_other_kinds_of_work_are_told_from_films(sign, subject):
    quoted = "https://book.douban.com/subject/5/ 读过"
    comment = f'<div class="comment-item" data-cid="1"><p>{quoted}</p></div>'
    page = read_page(document("山海 短评", f'{sign}<div id="comments">{comment}</div>'))
    assert page.subject == subject


def test_people_are_read_from_the_credits_alone():
    def credit(job, names):
        return f'<span><span class="pl">{job}</span>: <span class="attrs">{names}</span></span>'

    facts = (
        credit("导演", "<a>林远山 Yuanshan Lin</a>")
        + credit("编剧", "<a>林远山</a> / <a>J·K·莫尔</a> / <a>Ann Lee</a>")
        + credit("主演", '<a>周小满</a><a class="more-actor">更多...</a>')
        + '<span class="pl">类型:</span> <span>剧情</span>'
    )
    page = read_page(document("山海", f'<div id="info">{facts}</div><div id="hot-comments"></div>'))
    assert page.people == ["林远山", "J·K·莫尔", "周小满"]


def test_refusals_are_named():
    named = {
        name: read_refusal(reply.body, reply.status, reply.headers.get("Location", ""))
        for name, reply in (
            BLOCKS | {"missing": MISSING, "private": PRIVATE, "held": Reply("", 204)}
        ).items()
    }
    assert set(named.values()) == set(Refusal) - {Refusal.WITHHELD}
    assert named["script redirect"] is Refusal.SECURITY_REDIRECT
    assert read_refusal(BLOCKS["abnormal traffic"].body, 403) is Refusal.ABNORMAL_TRAFFIC
    assert read_refusal("<title>条目豆瓣不收录</title>") is Refusal.MISSING


def test_pages_as_douban_served_them(real_data):
    html = {path.stem: path.read_text("utf-8") for path in (real_data / "pages").glob("*.html")}
    pages = {name: read_page(text) for name, text in html.items()}
    reviews = {r.number: r for page in pages.values() if page for r in page.reviews}

    assert pages.pop("browser_check_2026") is None
    assert read_refusal(html["browser_check_2026"]) is Refusal.BROWSER_CHECK
    assert {name: len(page.reviews) for name, page in pages.items()} == {
        **{"comments_2017": 20, "top250_2025": 0, "film_2025": 5},
        **{"film_2024_long_comment": 5, "film_2024_unrated_comment": 5},
    }
    assert pages["comments_2017"].next.startswith("?start=81&")
    assert (pages["film_2025"].film, len(pages["film_2025"].excerpts)) == ("1292052", 9)
    assert {page.subject for page in pages.values()} == {"film"}
    assert pages["film_2025"].people[:3] == ["弗兰克·德拉邦特", "斯蒂芬·金", "蒂姆·罗宾斯"]
    assert "摩根·弗里曼" in pages["comments_2017"].people
    assert pages["comments_2017"].total == 3027
    assert len(pages["top250_2025"].titles) == 25
    assert len(reviews["2997928245"].text) > 203
    assert [number for number, review in reviews.items() if not review.stars] == ["1151766850"]
    assert all(review.time and review.votes is not None for review in reviews.values())
