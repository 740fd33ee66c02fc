"""What a page is about: which kind of work, which film, its title and its people."""

import re

from parsel import Selector

from yingping.douban.addresses import film_in_url, subject_in_url
from yingping.douban.markup import visible_text

STATED_ADDRESS = (
    '//meta[@property="og:url" or @name="mobile-agent"]/@content | //link[@rel="canonical"]/@href'
)
SAVED_FROM = '//comment()[contains(., "saved from url")]'
# Where a page links to its own subject, the surest place first.
_LINKS = (
    '//*[has-class("comment-report")]/@data-url | //*[@id="paginator"]//a/@href',
    '//*[has-class("main-hd")]//a/@href',
    '//*[has-class("aside") or has-class("sidebar-info-wrapper")]//a/@href',
)
_SECTIONS = {"db-nav-movie": "film", "db-nav-book": "book", "db-nav-music": "music"}
_VERBS = {"读过": "book", "听过": "music", "玩过": "game"}
_CREDITS = (
    '//*[@id="info" or has-class("movie-summary")]//*[has-class("pl")]'
    '[re:test(., "^\\s*(导演|编剧|主演)")]/..'
)


def read_subject(root: Selector) -> str:
    """What kind of work the page is about. Without any sign, it is a film."""

    def linked(*places: str) -> list[str | None]:
        return [subject_in_url(url) for p in places for url in root.xpath(p).getall()]

    # A film's sidebar may link to the novel, so links count only where nothing else speaks.
    signs = [
        *linked(STATED_ADDRESS, SAVED_FROM),
        *map(_SECTIONS.get, root.css('[id^="db-nav-"]::attr(id)').getall()),
        *map(_VERBS.get, root.css(".CommentTabs ::text").re(".过")),
        *linked(*_LINKS),
    ]
    return next(filter(None, signs), "film")


def read_film(root: Selector) -> str | None:
    places = (STATED_ADDRESS, SAVED_FROM, *_LINKS)
    films = (film_in_url(" ".join(root.xpath(place).getall())) for place in places)
    button = root.css("a::attr(name)").re_first(r"^cbtn-(\d+)$")
    return next(filter(None, films), button)


def read_heading(root: Selector) -> tuple[str, int | None]:
    """The film's title, and the number of reviews that may follow it in brackets."""
    heading = visible_text(root.css("title")) or visible_text(root.css("h1"))
    heading = " ".join(heading.split())[:200]
    ending = re.search(r"(?:的? ?[短影剧]评)? ?(?:\((\d+)\))? ?(?:\(豆瓣\))?$", heading)
    assert ending
    return heading[: ending.start()], int(ending[1]) if ending[1] else None


def read_people(root: Selector) -> list[str]:
    """Read the names in the credits of a film's page, or in the shorter ones beside its lists."""
    names = []
    for credit in root.xpath(_CREDITS):
        if len(credit.css(".pl")) > 1:
            continue  # the whole block of facts, with genres and countries
        words = credit.xpath('.//text()[not(parent::*[has-class("pl")])]')
        for name in "/".join(words.getall()).split("/"):
            # A name in Latin letters may follow the Chinese one.
            if chinese := re.search(r"[^\s:：]*[一-鿿]\S*", name):
                names.append(chinese[0])
    return [name for name in dict.fromkeys(names) if not name.startswith("更多")]
