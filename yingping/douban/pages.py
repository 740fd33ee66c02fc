"""What a Douban page holds. The spider and `import` both read pages through here."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from parsel import Selector, SelectorList

from yingping.douban import subjects
from yingping.douban.addresses import film_in_url
from yingping.douban.markup import visible_text

_STAR_WORDS = ("很差", "较差", "还行", "推荐", "力荐")
_LISTING_NAMES = {"好评": "h", "一般": "m", "差评": "l"}
_NO_REVIEWS = re.compile("还没有人|暂无|没有(更多)?[短影]评")
_EXCERPT_END = re.compile(r"[.…\s]*(\(\s*(展开)?\s*\))?$")
_DATE = re.compile(r"(\d{4})\D(\d\d?)\D(\d\d?)(?:\s+(\d\d?):(\d\d)(?::(\d\d))?)?")


@dataclass(frozen=True)
class Review:
    number: str
    """Douban's own, which short comments and long reviews count separately."""
    kind: Literal["short", "long"]
    text: str
    stars: float | None
    time: datetime | None
    votes: int | None

    @property
    def id(self) -> str:
        return f"{self.kind}-{self.number}"


@dataclass(frozen=True)
class Page:
    kind: Literal["film", "comments", "reviews", "review", "top250"]
    film: str | None = None
    titles: dict[str, str] = field(default_factory=dict)
    """By film id. The key is empty where a page gives its film's title and not its id."""
    reviews: list[Review] = field(default_factory=list)
    """Only those whose whole text is on the page."""
    excerpts: list[Review] = field(default_factory=list)
    next: str | None = None
    listing: str | None = None
    shares: dict[str, float] = field(default_factory=dict)
    subject: str = "film"
    """Or "book", "music", "game", "drama" or "app", whose pages are marked up much alike."""
    people: list[str] = field(default_factory=list)
    """Directors, writers and cast, by their Chinese names."""
    total: int | None = None
    """How many reviews Douban counts, over all pages and ratings."""
    says_empty: bool = False
    """The list is empty and says so, rather than being blank."""


def read_page(html: str) -> Page | None:
    """Read a page of Douban's. Give None if it is of no known kind, or its list is unreadable."""
    root = Selector(text=html or " ", type="html")
    page = _read(root, html)
    if page is None or page.kind == "top250":
        return page
    return replace(page, subject=subjects.read_subject(root), people=subjects.read_people(root))


def _read(root: Selector, html: str) -> Page | None:
    if entries := root.css("ol.grid_view > li"):
        return _top250(root, entries)
    # First, since the replies to a long review are marked up like short comments.
    alone = '//*[has-class("review-content")][not(ancestor::*[has-class("review-item")])]'
    if body := root.xpath(alone):
        return _review_page(root, body[0])
    if root.css("#comments-section, #hot-comments"):
        return _listed(root, html, "film", root.css("#comments-section, #hot-comments"))
    if root.css("#comments"):
        return _listed(root, html, "comments", root.css("#comments"))
    if root.css(".review-list, .review-item"):
        return _listed(root, html, "reviews", root.css(".review-list, .review-item"))
    if links := root.xpath('//a[contains(@href, "/movie/review/")][.//*[has-class("abstract")]]'):
        return _mobile_reviews(root, links)
    return None


def _mobile_reviews(root: Selector, links: SelectorList[Selector]) -> Page:
    """The phone site's list of long reviews, which has only their excerpts."""
    numbers = links.xpath("@href").re(r"/review/(\d+)")
    film = subjects.read_film(root)
    title = visible_text(root.css("title")).partition(" - ")[0]
    excerpts = [Review(number, "long", "", None, None, None) for number in numbers]
    return Page("reviews", film, _titles(film, title), excerpts=excerpts)


def _listed(
    root: Selector,
    html: str,
    kind: Literal["film", "comments", "reviews"],
    container: SelectorList[Selector],
) -> Page | None:
    found = [_comment(item) for item in container.css(".comment-item[data-cid]")]
    if found and not re.search(r"(?i)</(p|div)\s*>", html[html.lower().rfind("data-cid") :]):
        # The page was cut short inside its last comment.
        found[-1] = (found[-1][0], False)
    found += [_listed_review(item) for item in root.css(".review-item")]
    usable = {review.id: (review, whole) for review, whole in found if review.number.isdecimal()}
    if found and not any(review.text for review, _ in usable.values()) and kind != "reviews":
        return None
    notice = "" if usable else _notice(container[0])
    says_empty = len(notice) < 80 and bool(_NO_REVIEWS.search(notice))
    if notice and not says_empty and kind != "film":
        return None
    next_link = root.css("#paginator a.next::attr(href), .paginator .next a::attr(href)").get()
    film = subjects.read_film(root)
    title, total = subjects.read_heading(root)
    if kind == "comments":
        tabs = root.css(".CommentTabs .is-active") or root.css(".CommentTabs")
        total = _count(visible_text(tabs))
    return Page(
        kind,
        film,
        _titles(film, title),
        [review for review, whole in usable.values() if whole and review.text],
        [review for review, whole in usable.values() if not whole],
        next_link,
        _listing(root) if kind == "comments" else None,
        _shares(root),
        total=total,
        says_empty=says_empty,
    )


def _comment(item: Selector) -> tuple[Review, bool]:
    full = visible_text(item.css("span.full"))
    text = full or visible_text(item.css("span.short")) or visible_text(item.css("p"))
    clock = item.css(".comment-time")
    review = Review(
        item.attrib["data-cid"].strip(),
        "short",
        text,
        _stars(item.css(".comment-info") or item.css("h3")),
        _time(clock.attrib.get("title", "")) or _time(visible_text(clock)),
        _count(visible_text(item.css(".votes, .vote-count"))),
    )
    return review, bool(full) or not item.css(".expand")


def _listed_review(item: Selector) -> tuple[Review, bool]:
    # A review that was opened before the page was saved has its whole text in the list.
    full = visible_text(item.css(".review-content"))
    excerpt = visible_text(item.css(".short-content"))[:2000]
    linked = item.css("h2 a::attr(href)").re_first(r"/review/(\d+)", default="")
    review = Review(
        linked or item.attrib.get("id", ""),
        "long",
        full or _EXCERPT_END.sub("", excerpt),
        _stars(item.css(".main-title-rating")),
        _time(visible_text(item.css(".main-meta"))),
        _count(visible_text(item.css('[id^="r-useful_count"]'))),
    )
    return review, bool(full)


def _review_page(root: Selector, body: Selector) -> Page:
    own = root.xpath(f"{subjects.STATED_ADDRESS} | {subjects.SAVED_FROM}").getall()
    addresses = [body.attrib.get("data-url", ""), *own]
    linked = re.search(r"/review/(\d+)", " ".join(addresses))
    around = body.xpath("ancestor::*/@id").re_first(r"^(?:link-report-)?(\d+)$", default="")
    review = Review(
        linked[1] if linked else around,
        "long",
        visible_text([body]),
        _stars(root.css(".main-title-rating")[:1]),
        _time(visible_text(root.css(".main-meta"))),
        _count(visible_text(root.css(".useful_count"))),
    )
    film = subjects.read_film(root)
    title = visible_text(root.css('.main-hd a[href*="/subject/"]'))
    return Page("review", film, _titles(film, title), [review] if review.text else [])


def _top250(root: Selector, entries: SelectorList[Selector]) -> Page | None:
    titles = {}
    for entry in entries:
        if film := film_in_url(" ".join(entry.css("a::attr(href)").getall())):
            titles[film] = visible_text(entry.css(".title"))
    next_link = root.css(".paginator .next a::attr(href)").get()
    return Page("top250", titles=titles, next=next_link) if titles else None


def _notice(container: Selector) -> str:
    """The words that stand in a list in place of reviews."""
    outside = 'not(ancestor::*[@id="paginator" or has-class("paginator")] | ancestor::script)'
    return "".join(container.xpath(f".//text()[{outside}]").getall()).strip()


def _titles(film: str | None, title: str) -> dict[str, str]:
    return {film or "": title} if title else {}


def _listing(root: Selector) -> str:
    chosen = root.css(".comment-filter input[checked]::attr(value)").re_first(r"^[hml]$")
    paged = root.css("#paginator a::attr(href)").re_first(r"percent_type=([hml])\b")
    saved = root.xpath(subjects.SAVED_FROM).re_first(r"percent_type=([hml])\b")
    return chosen or paged or saved or "all"


def _shares(root: Selector) -> dict[str, float]:
    """A film's page gives a percentage for each star, and its comments one for each listing."""
    stars = list(map(float, root.css(".rating_per::text").re(r"(\d+(?:\.\d+)?)%")))
    if len(stars) == 5 and any(stars):
        bands = {"h": sum(stars[:2]), "m": stars[2], "l": sum(stars[3:])}
        return {listing: round(percent / 100, 4) for listing, percent in bands.items()}
    labels = visible_text(root.css(".comment-filter"))
    stated = re.findall(r"(好评|一般|差评)\s*(\d+(?:\.\d+)?)%", labels)
    shares = {_LISTING_NAMES[name]: float(percent) / 100 for name, percent in stated}
    return shares if len(shares) == len(_LISTING_NAMES) else {}


def _stars(around: SelectorList[Selector]) -> float | None:
    points = around.xpath("descendant-or-self::*/@class").re_first(r"\ballstar([0-5][05])\b")
    if points:
        return min(int(points), 50) / 10 or None
    word = around.css(".rating::attr(title), .main-title-rating::attr(title)").get()
    return _STAR_WORDS.index(word) + 1.0 if word in _STAR_WORDS else None


def _time(written: str) -> datetime | None:
    if not (match := _DATE.search(written)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def _count(written: str) -> int | None:
    match = re.search(r"\d{1,12}", written.replace(",", ""))
    return int(match[0]) if match else None
