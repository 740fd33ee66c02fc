"""Which page comes next, and what each answer means. It fetches nothing and stores nothing."""

import hashlib
import re
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from crawler.job import Ending, Stop
from crawler.progress import Cursor, Progress
from storage.reviews.parts import Notes
from yingping.douban import addresses
from yingping.douban.pages import Page, Review, read_page
from yingping.douban.refusals import Refusal, read_refusal, refusal_at

# Visitors are cut off after 120 to 220 comments. A refusal well before that is a block.
CAP_DEPTH = 100
_SIGNS_OF_A_CAP = (Refusal.FORBIDDEN, Refusal.LOGIN)

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    status: int
    html: str
    location: str = ""


Steps = Generator[str, Answer, T]
"""Yields a path to fetch, and is sent the answer or has a Stop thrown in."""


@dataclass
class Harvest:
    """What one answer gave."""

    film: str | None = None
    listing: str | None = None
    reviews: list[Review] = field(default_factory=list)


class Walk:
    def __init__(
        self,
        progress: Progress,
        notes: Notes,
        sort: str,
        stored_long: Mapping[str, Review],
        tell: Callable[[str], None],
    ) -> None:
        self.progress = progress
        self.stop: Stop | None = None
        self.harvest: Harvest | None = None
        """Set whenever there are reviews or progress to store. Whoever stores them clears it."""
        self._notes = notes
        self._sort = sort
        self._stored_long = stored_long
        self._tell = tell
        self._current: str | None = None
        self._just_capped: Cursor | None = None

    @property
    def films(self) -> list[str]:
        plan = self.progress.plan
        return list(dict.fromkeys([*plan.films, *self.progress.top_films[: plan.top250]]))

    def steps(self) -> Steps[None]:
        try:
            yield from self._top250()
            for film in self.films:
                self._current = film
                yield from self._film(film)
        except Stop as stop:
            self.stop = stop
            if stop.ending is Ending.BLOCKED and self._just_capped:
                # The refusal before this one was the block's beginning, and no cap after all.
                self._just_capped.ending = None
                self._keep()
        else:
            self.progress.finished = True
            self._keep()

    def ending(self, film: str) -> Ending:
        cursors = [self.progress.cursors.get(f"{film} {n}") for n in self.progress.plan.listings]
        endings = [cursor and cursor.ending for cursor in cursors]
        if endings[0] is Ending.MISSING:
            return Ending.MISSING
        if None not in endings:
            return Ending.CAP if Ending.CAP in endings else Ending.END
        begun = film == self._current or any(cursors)
        return self.stop.ending if self.stop and begun else Ending.NOT_STARTED

    def _top250(self) -> Steps[None]:
        found = self.progress.top_films
        while len(found) < self.progress.plan.top250:
            cursor = self.progress.cursors.setdefault("top250", Cursor(path=addresses.TOP250_PATH))
            if cursor.ending:
                return
            page = yield from self._open(cursor.path, "top250")
            if isinstance(page, Refusal):
                raise _stop_for(page, cursor.path)
            found.extend(film for film in page.titles if film not in found)
            self._notes.titles.update({f: page.titles[f] for f in self.films if page.titles.get(f)})
            self._advance(cursor, page, list(page.titles))

    def _film(self, film: str) -> Steps[None]:
        for listing in self.progress.plan.listings:
            long = listing == "long"
            first = (
                addresses.reviews_path(film)
                if long
                else addresses.comments_path(film, listing, self._sort)
            )
            cursor = self.progress.cursors.setdefault(f"{film} {listing}", Cursor(path=first))
            while cursor.ending is None:
                page = yield from self._open(cursor.path, "reviews" if long else "comments")
                if isinstance(page, Refusal):
                    self._refused(cursor, page, opens_film=listing == "all")
                    continue
                if title := next(iter(page.titles.values()), None):
                    self._notes.titles.setdefault(film, title)
                if page.shares:
                    self._notes.shares[film] = page.shares
                self._keep(film, None if long else listing, page.reviews)
                if long:
                    yield from self._long_reviews(film, cursor, page.excerpts)
                self._advance(cursor, page, [review.id for review in page.reviews + page.excerpts])
                self._tell(f"Film {film}, listing {listing}: {cursor.seen} read")
            if cursor.ending is Ending.MISSING:
                return

    def _long_reviews(self, film: str, cursor: Cursor, excerpts: list[Review]) -> Steps[None]:
        for excerpt in excerpts:
            if excerpt.number in cursor.opened:
                continue
            stored = self._stored_long.get(excerpt.id)
            if stored and _looks_unchanged(stored, excerpt):
                whole = [stored]
            else:
                whole = yield from self._long_review(cursor, excerpt.number)
            cursor.opened.append(excerpt.number)
            self._keep(film, None, [_completed(excerpt, review) for review in whole])

    def _long_review(self, cursor: Cursor, number: str) -> Steps[list[Review]]:
        path = addresses.review_path(number)
        page = yield from self._open(path, "review")
        if isinstance(page, Page):
            return page.reviews
        # Refused in two crawls, each time just after its list opened, a review is a private one.
        if page is Refusal.MISSING or (page in _SIGNS_OF_A_CAP and cursor.refused == number):
            self._tell(f"Long review {number} is deleted or private, and is left out")
            return []
        cursor.refused = number
        self._keep()
        raise _stop_for(page, path)

    def _open(self, path: str, kind: str) -> Steps[Page | Refusal]:
        answer = yield path
        page = read_page(answer.html) if answer.status == 200 else None
        if page and page.kind == kind:
            self._just_capped = None
            return page
        refusal = None if page else read_refusal(answer.html, answer.status, answer.location)
        if refusal is None:
            raise _unrecognised(path, f"status {answer.status}")
        return refusal

    def _refused(self, cursor: Cursor, refusal: Refusal, opens_film: bool) -> None:
        start = _query(cursor.path).get("start", "")
        depth = max(cursor.seen, int(start) if start.isdecimal() else 0)
        if refusal is Refusal.MISSING and not cursor.visited:
            cursor.ending = Ending.MISSING if opens_film else Ending.END
        elif refusal in _SIGNS_OF_A_CAP and depth >= CAP_DEPTH:
            cursor.ending, self._just_capped = Ending.CAP, cursor
        else:
            raise _stop_for(refusal, cursor.path)
        self._keep()

    def _advance(self, cursor: Cursor, page: Page, ids: list[str]) -> None:
        contents = _mark(*sorted(ids))
        repeated = contents in cursor.visited
        following = _following(cursor.path, page.next) if ids and page.next else None
        cursor.visited += [contents, _address_mark(cursor.path)]
        cursor.seen += 0 if repeated else len(ids)
        cursor.opened = []
        if page.next and refusal_at(page.next):
            cursor.ending = Ending.CAP
        elif following is None or repeated or _address_mark(following) in cursor.visited:
            cursor.ending, cursor.visited = Ending.END, []
        else:
            cursor.path = following
        self._keep()

    def _keep(
        self, film: str | None = None, listing: str | None = None, found: list[Review] | None = None
    ) -> None:
        self.harvest = self.harvest or Harvest()
        if found:
            self.harvest.film, self.harvest.listing = film, listing
            self.harvest.reviews += found


def _following(path: str, link: str) -> str:
    """The same listing at the link's offset. Only the query is taken, so no link leads away."""
    return f"{urlsplit(path).path}?{urlencode(_query(path) | _query(link))}"


def _query(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2]))


def _address_mark(path: str) -> str:
    return _mark(urlencode(sorted(_query(path).items())))


def _mark(*parts: str) -> str:
    return hashlib.blake2b(" ".join(parts).encode(), digest_size=6).hexdigest()


def _looks_unchanged(stored: Review, excerpt: Review) -> bool:
    same_facts = excerpt.stars in (None, stored.stars) and excerpt.time in (None, stored.time)
    opening, whole = (re.sub(r"\W", "", review.text) for review in (excerpt, stored))
    return same_facts and opening in whole


def _completed(excerpt: Review, whole: Review) -> Review:
    """The list's facts with the page's text, which a later crawl can repeat from the list alone."""
    return replace(
        excerpt,
        text=whole.text,
        stars=excerpt.stars or whole.stars,
        time=excerpt.time or whole.time,
        votes=whole.votes if excerpt.votes is None else excerpt.votes,
    )


def _stop_for(refusal: Refusal, path: str) -> Stop:
    if refusal is Refusal.MISSING:
        return _unrecognised(path, refusal.value)
    login = "give your login cookie or renew it, or " if refusal is Refusal.LOGIN else ""
    return Stop(
        Ending.BLOCKED,
        f"Douban blocked the crawl with {refusal.value}, at {path}. Reviews collected so far are "
        "kept. Blocks last from hours to a day: wait, then run the same command to go on, with a "
        f"longer crawl.delay. Or {login}save the pages from your browser for `yingping import`.",
    )


def _unrecognised(path: str, detail: str) -> Stop:
    return Stop(
        Ending.UNRECOGNISED,
        f"The page at {path} was not recognised ({detail}): the crawl is blocked, or Douban has "
        "been redesigned. Reviews collected so far are kept. Open that page in your browser to "
        "see which, and run the same command later to go on.",
    )
