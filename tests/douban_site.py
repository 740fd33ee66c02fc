"""A Douban-like site on loopback. A test supplies its films, and may script any answer.

with DoubanSite([Film("1", "山海", [Comment(11, "好看", 5)])]) as site:
    ...  # crawl with overrides=site.settings
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

PAGE_SIZE = 20
SAYS_EMPTY = '<div class="comment-item">还没有人写过短评</div>'
_LISTINGS = {"h": (4, 5), "m": (3,), "l": (1, 2)}


@dataclass
class Comment:
    """A short comment or a long review."""

    id: int
    text: str
    stars: int | None = None
    time: str = "2024-05-06 07:08:09"
    votes: int = 0


@dataclass
class Film:
    id: str
    title: str
    comments: list[Comment] = field(default_factory=list)
    long_reviews: list[Comment] = field(default_factory=list)
    cap: int | None = None
    """From this offset on, a visitor gets 403."""
    counted: int | None = None
    """The number of comments that its pages state, if not the true one."""
    cast: list[str] = field(default_factory=list)
    members_only: bool = False


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    cut: bool = False
    """Close the connection half way through the body."""


@dataclass
class Visit:
    path: str
    headers: dict[str, str]
    time: float


def document(title, body):
    # Real pages mention logging in and abnormal states too, which must not pass for a block.
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{escape(title)}</title></head>'
        '<body><a href="https://accounts.douban.com/passport/login">登录/注册</a>'
        f'<div id="content">{body}</div><span>网络异常</span></body></html>'
    )


def comments_page(film, comments, next_link=None, listing="", empty=SAYS_EMPTY):
    items = "".join(map(_comment, comments)) or empty
    counted = len(film.comments) if film.counted is None else film.counted
    cast = " / ".join(f"<a>{escape(name)}</a>" for name in film.cast)
    following = '<span class="next">后页</span>'
    if next_link:
        following = f'<a class="next" href="{escape(next_link)}">后页</a>'
    return document(
        f"{film.title} 短评",
        f'<ul class="CommentTabs"><li class="is-active"><span>看过({counted})</span></li></ul>'
        f'{_filter(film, listing)}<div class="mod-bd" id="comments">{items}'
        f'<div id="paginator">{following}</div></div>'
        f'<div class="aside"><a href="https://movie.douban.com/subject/{film.id}/">去页面</a>'
        f'<div class="movie-summary"><p><span class="pl">主演:</span>{cast}</p></div></div>',
    )


def reviews_page(film, reviews, next_link=None):
    items = "".join(
        f'<div class="main review-item" id="{review.id}">{_review_header(review)}'
        f'<h2><a href="https://movie.douban.com/review/{review.id}/">标题</a></h2>'
        '<div class="short-content"><p class="spoiler-tip">这篇影评可能有剧透</p>'
        f'{escape(review.text[:12])}...&nbsp;(<a class="unfold">展开</a>)</div>'
        f'<span id="r-useful_count-{review.id}">{review.votes or ""}</span></div>'
        for review in reviews
    )
    link = f'<a href="{escape(next_link)}">后页</a>' if next_link else ""
    return document(
        f"{film.title}的影评 ({len(film.long_reviews)})",
        f'<div class="review-list">{items}</div>'
        f'<div class="paginator"><span class="next">{link}</span></div>',
    )


def review_page(film, review):
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in review.text.split("\n"))
    link = f'<a href="https://movie.douban.com/subject/{film.id}/">{escape(film.title)}</a>'
    return document(
        "标题",
        f'<div class="main" id="{review.id}">{_review_header(review, link)}'
        f'<div class="review-content clearfix">{paragraphs}</div>'
        f'<button class="btn useful_count">有用 {review.votes}</button></div>'
        f'<div id="comments">{_comment(Comment(1, "这是一条回应，不是短评"))}</div>',
    )


def top250_page(films, next_link=None):
    items = "".join(
        f'<li><a href="https://movie.douban.com/subject/{film.id}/">'
        f'<span class="title">{escape(film.title)}</span>'
        '<span class="title"> / Other</span></a></li>'
        for film in films
    )
    link = f'<a href="{escape(next_link)}">后页</a>' if next_link else ""
    return document(
        "豆瓣电影 Top 250",
        f'<ol class="grid_view">{items}</ol>'
        f'<div class="paginator"><span class="next">{link}</span></div>',
    )


def _stars(review, also):
    return f'<span class="allstar{review.stars}0 {also}"></span>' if review.stars else ""


def _comment(comment):
    text = f'<span class="short">{escape(comment.text)}</span>'
    if len(comment.text) > 200:
        text = (
            f'<span class="short">{escape(comment.text[:200])}...</span>'
            f'<span class="full">{escape(comment.text)}</span><span class="expand">(展开)</span>'
        )
    return (
        f'<div class="comment-item " data-cid="{comment.id}"><h3>'
        f'<span class="votes vote-count">{comment.votes}</span><span class="comment-info">'
        f"<a>某人</a><span>看过</span>{_stars(comment, 'rating')}"
        f'<span class="comment-time " title="{comment.time}">{comment.time[:10]}</span></span></h3>'
        f'<p class=" comment-content">{text}</p><script>var seen = 1;</script></div>'
    )


def _review_header(review, link=""):
    return (
        f'<header class="main-hd"><a class="name">某人</a>{link}'
        f'{_stars(review, "main-title-rating")}<span class="main-meta">{review.time}</span>'
        "</header>"
    )


def _filter(film, listing):
    rated = [comment.stars for comment in film.comments if comment.stars]
    labels = "".join(
        f'<label><input type="radio" value="{key}" {"checked" * (key == listing)}>'
        f'<span class="filter-name">{name}</span><span class="comment-percent">'
        f"{sum(stars in _LISTINGS[key] for stars in rated) / len(rated):.0%}</span></label>"
        for key, name in zip("hml", ("好评", "一般", "差评"), strict=True)
        if rated
    )
    return f'<div class="comment-filter">{labels}</div>'


MISSING = Reply("<html><title>页面不存在</title><body>呃...没有这一页</body></html>", 404)
PRIVATE = Reply(document("没有访问权限", "呃...你没有权限访问这个页面。"), 403)
BLOCKS = {
    "browser check": Reply('<html><body><p>载入中 ...</p><form id="sec"></form></body></html>'),
    "security redirect": Reply("", 302, {"Location": "https://sec.douban.com/a?r=1"}),
    "login redirect": Reply("", 302, {"Location": "https://accounts.douban.com/passport/login"}),
    "script redirect": Reply('<script>window.location.href="https://sec.douban.com/b";</script>'),
    "abnormal traffic": Reply("<html><body>检测到有异常请求从你的 IP 发出，请登录</body></html>"),
    "captcha": Reply("", 302, {"Location": "/misc/sorry?original-url=x"}),
    "403": Reply("", 403),
    "418": Reply("", 418),
    "429": Reply("", 429),
}


class DoubanSite:
    def __init__(self, films=(), tls=None):
        """`tls` is a server's SSLContext, for https."""
        self.films = {film.id: film for film in films}
        self.robots = "User-agent: *\nDisallow: /j/\n# Crawl-delay: 5\n"
        self.visits: list[Visit] = []
        self.intercept: Callable[[str], Reply | None] = lambda path: None
        """Called with each path. A Reply takes the place of the site's own answer."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *_: None  # a killed spider hangs up
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self):
        """Overrides that point a crawl here, with no wait between requests."""
        return [f"crawl.base_url={self.url}", "crawl.delay=0"]

    @property
    def paths(self):
        return [visit.path for visit in self.visits if visit.path != "/robots.txt"]

    def script(self, fragment, *replies):
        """Give these replies, in turn, to the next requests whose path has `fragment`."""
        waiting, earlier = list(replies), self.intercept
        self.intercept = lambda path: (
            waiting.pop(0) if waiting and fragment in path else earlier(path)
        )

    def reply(self, path, logged_in=False):
        address = urlsplit(path)
        query = dict(parse_qsl(address.query))
        start = int(query.get("start", 0))

        def paged(items, size=PAGE_SIZE):
            more = start + size < len(items)
            link = "?" + urlencode(query | {"start": start + size}) if more else None
            return items[start : start + size], link

        match address.path.strip("/").split("/"):
            case ["robots.txt"]:
                return Reply(self.robots, headers={"Content-Type": "text/plain"})
            case ["top250"]:
                return Reply(top250_page(*paged(list(self.films.values()), 25)))
            case ["subject", number, "comments"] if film := self.films.get(number):
                if film.members_only and not logged_in:
                    return MISSING
                if film.cap is not None and start >= film.cap and not logged_in:
                    return Reply("", 403)
                listing = query.get("percent_type", "")
                shown = [c for c in film.comments if not listing or c.stars in _LISTINGS[listing]]
                return Reply(comments_page(film, *paged(shown), listing))
            case ["subject", number, "reviews"] if film := self.films.get(number):
                return Reply(reviews_page(film, *paged(film.long_reviews)))
            case ["review", number]:
                for film in self.films.values():
                    for review in film.long_reviews:
                        if str(review.id) == number:
                            return Reply(review_page(film, review))
        return MISSING


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.visits.append(Visit(self.path, dict(self.headers), time.monotonic()))
        logged_in = "dbcl2=" in self.headers.get("Cookie", "")
        reply = site.intercept(self.path) or site.reply(self.path, logged_in)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply.cut else body)

    def log_message(self, *_):
        pass


def make_film(number, comments, long_reviews=0, **options):
    """A film whose comments run through every rating, and unrated."""

    def written(kind, count):
        return [
            Comment(number * 10_000 + n, f"第{number}部的第{n}条{kind}，写得不长。", n % 6 or None)
            for n in range(count)
        ]

    long = written("长评，开头之后还有很多话\n这是第二段", long_reviews)
    return Film(str(number), f"影片{number}", written("短评", comments), long, **options)
