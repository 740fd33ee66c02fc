"""Which page comes next, and what each answer means. It fetches nothing and stores nothing."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from crawler.advice import blocked, unrecognised
from crawler.checkpoint import Checkpoint, Cursor
from crawler.excerpts import completed, looks_unchanged
from crawler.job import SKIPPED, Ending, Stop
from crawler.listings import address_hash, is_withheld, next_path, query_of, short_hash
from storage.reviews.parts import Notes
from yingping.douban import addresses
from yingping.douban.pages import Page, Review, read_page
from yingping.douban.refusals import Refusal, read_refusal, refusal_at

# Visitors are cut off after 120 to 220 comments. A refusal well before that is a block.
CAP_DEPTH = 100
_SIGNS_OF_A_CAP = (Refusal.FORBIDDEN, Refusal.LOGIN, Refusal.PRIVATE, Refusal.WITHHELD)
# More private reviews than this in a row are a block that looks like them.
_PRIVATE_IN_A_ROW = 4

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
        checkpoint: Checkpoint,
        notes: Notes,
        sort: str,
        stored_long: Mapping[str, Review],
        tell: Callable[[str], None],
    ) -> None:
        self.checkpoint = checkpoint
        self.stop: Stop | None = None
        self.harvest: Harvest | None = None
        """Set whenever there are reviews or progress to store. Whoever stores them clears it."""
        self._notes = notes
        self._sort = sort
        self._stored_long = stored_long
        self._tell = tell
        self._current: str | None = None
        self._just_capped: Cursor | None = None
        self._private_in_a_row = 0

    @property
    def films(self) -> list[str]:
        plan = self.checkpoint.plan
        return list(dict.fromkeys([*plan.films, *self.checkpoint.top_films[: plan.top250]]))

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
            self.checkpoint.finished = True
            self._keep()

    def ending(self, film: str) -> Ending:
        cursors = [
            self.checkpoint.cursors.get(f"{film} {n}") for n in self.checkpoint.plan.listings
        ]
        endings = [cursor and cursor.ending for cursor in cursors]
        if skipped := [ending for ending in endings if ending and ending in SKIPPED]:
            return skipped[0]
        if None not in endings:
            return Ending.CAP if Ending.CAP in endings else Ending.END
        begun = film == self._current or any(cursors)
        return self.stop.ending if self.stop and begun else Ending.NOT_STARTED

    def _top250(self) -> Steps[None]:
        found = self.checkpoint.top_films
        while len(found) < self.checkpoint.plan.top250:
            cursor = self.checkpoint.cursors.setdefault(
                "top250", Cursor(path=addresses.TOP250_PATH)
            )
            if cursor.ending:
                return
            page = yield from self._open(cursor.path, "top250")
            if isinstance(page, Refusal):
                raise blocked(page, cursor.path)
            found.extend(film for film in page.titles if film not in found)
            self._notes.titles.update({f: page.titles[f] for f in self.films if page.titles.get(f)})
            self._advance(cursor, page, list(page.titles))

    def _film(self, film: str) -> Steps[None]:
        for listing in self.checkpoint.plan.listings:
            long = listing == "long"
            first = (
                addresses.reviews_path(film)
                if long
                else addresses.comments_path(film, listing, self._sort)
            )
            cursor = self.checkpoint.cursors.setdefault(f"{film} {listing}", Cursor(path=first))
            while cursor.ending is None:
                page = yield from self._open(cursor.path, "reviews" if long else "comments")
                if isinstance(page, Page) and page.subject != "film":
                    cursor.ending = Ending.NOT_A_FILM
                    self._keep()
                    break
                if isinstance(page, Page) and is_withheld(page, listing, cursor.seen):
                    page = Refusal.WITHHELD
                if isinstance(page, Refusal):
                    self._refused(cursor, page, opens_film=listing == "all")
                    continue
                self._just_capped = None
                if page.people:
                    self._notes.add_people(film, page.people)
                if title := next(iter(page.titles.values()), None):
                    self._notes.titles.setdefault(film, title)
                if page.shares:
                    self._notes.shares[film] = page.shares
                self._keep(film, None if long else listing, page.reviews)
                if long:
                    yield from self._long_reviews(film, cursor, page.excerpts)
                self._advance(cursor, page, [review.id for review in page.reviews + page.excerpts])
                self._tell(f"Film {film}, listing {listing}: {cursor.seen} read")
            if cursor.ending in SKIPPED:
                return

    def _long_reviews(self, film: str, cursor: Cursor, excerpts: list[Review]) -> Steps[None]:
        for excerpt in excerpts:
            if excerpt.number in cursor.opened:
                continue
            stored = self._stored_long.get(excerpt.id)
            if stored and looks_unchanged(stored, excerpt):
                whole = [stored]
            else:
                whole = yield from self._long_review(cursor, excerpt.number)
            cursor.opened.append(excerpt.number)
            self._keep(film, None, [completed(excerpt, review) for review in whole])

    def _long_review(self, cursor: Cursor, number: str) -> Steps[list[Review]]:
        path = addresses.review_path(number)
        page = yield from self._open(path, "review")
        self._private_in_a_row = self._private_in_a_row + 1 if page is Refusal.PRIVATE else 0
        if isinstance(page, Page):
            return page.reviews
        private = page is Refusal.PRIVATE and self._private_in_a_row <= _PRIVATE_IN_A_ROW
        # A bare refusal may be a block. Met again in the next crawl, it is this review's own.
        refused_before = page in _SIGNS_OF_A_CAP and cursor.refused == number
        if page in (Refusal.MISSING, Refusal.UNDER_REVIEW) or private or refused_before:
            self._tell(f"Long review {number} is deleted or private, and is left out")
            return []
        cursor.refused = number
        self._keep()
        raise blocked(page, path)

    def _open(self, path: str, kind: str) -> Steps[Page | Refusal]:
        answer = yield path
        page = read_page(answer.html) if answer.status == 200 else None
        if page and page.kind == kind:
            return page
        subject = addresses.subject_in_url(answer.location)
        if kind == "comments" and subject not in (None, "film"):
            # Films share their ids with books and music, and Douban redirects to the right site.
            return Page("comments", subject=subject)
        refusal = None if page else read_refusal(answer.html, answer.status, answer.location)
        if refusal is None:
            raise unrecognised(path, f"status {answer.status}")
        return refusal

    def _refused(self, cursor: Cursor, refusal: Refusal, opens_film: bool) -> None:
        start = query_of(cursor.path).get("start", "")
        depth = max(cursor.seen, int(start) if start.isdecimal() else 0)
        if refusal is Refusal.MISSING and not cursor.visited:
            cursor.ending = Ending.MISSING if opens_film else Ending.END
        elif refusal is Refusal.UNDER_REVIEW:
            cursor.ending = Ending.UNDER_REVIEW
        elif refusal in _SIGNS_OF_A_CAP and depth >= CAP_DEPTH:
            cursor.ending, self._just_capped = Ending.CAP, cursor
        else:
            raise blocked(refusal, cursor.path)
        self._keep()

    def _advance(self, cursor: Cursor, page: Page, ids: list[str]) -> None:
        contents = short_hash(*sorted(ids))
        repeated = contents in cursor.visited
        following = next_path(cursor.path, page.next) if ids and page.next else None
        cursor.visited += [contents, address_hash(cursor.path)]
        cursor.seen += 0 if repeated else len(ids)
        cursor.opened = []
        if page.next and refusal_at(page.next):
            cursor.ending = Ending.CAP
        elif following is None or repeated or address_hash(following) in cursor.visited:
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
