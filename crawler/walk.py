"""Chooses the next page and interprets each answer. The caller fetches and stores."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from crawler.advice import blocked, tell, unrecognised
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
# More private reviews than this in a row are treated as a block.
_PRIVATE_IN_A_ROW = 4


@dataclass(frozen=True)
class Answer:
    status: int
    html: str
    location: str = ""


class Walk:
    def __init__(
        self,
        checkpoint: Checkpoint,
        notes: Notes,
        stored_long: Mapping[str, Review],
        fetch: Callable[[str], Awaitable[Answer]],
        store: Callable[[str | None, str | None, list[Review]], None],
    ) -> None:
        """`fetch` may raise Stop. `store` saves the checkpoint and any reviews it is given."""
        self.checkpoint, self._notes, self._stored_long = checkpoint, notes, stored_long
        self._fetch, self._store = fetch, store
        self.stop: Stop | None = None
        self._current: str | None = None
        self._just_capped: Cursor | None = None
        self._private_in_a_row = 0

    @property
    def films(self) -> list[str]:
        plan = self.checkpoint.plan
        return list(dict.fromkeys([*plan.films, *self.checkpoint.top_films[: plan.top250]]))

    async def run(self) -> None:
        try:
            await self._top250()
            for film in self.films:
                self._current = film
                await self._film(film)
        except Stop as stop:
            self.stop = stop
            if stop.ending is Ending.BLOCKED and self._just_capped:
                # The previous refusal was the start of this block, not the visitor's cap.
                self._just_capped.ending = None
        else:
            self.checkpoint.finished = True
        self._store(None, None, [])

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

    async def _top250(self) -> None:
        found = self.checkpoint.top_films
        while len(found) < self.checkpoint.plan.top250:
            cursor = self.checkpoint.cursors.setdefault(
                "top250", Cursor(path=addresses.TOP250_PATH)
            )
            if cursor.ending:
                return
            page = await self._open(cursor.path, "top250")
            if isinstance(page, Refusal):
                raise blocked(page, cursor.path)
            found.extend(film for film in page.titles if film not in found)
            self._notes.titles.update({f: page.titles[f] for f in self.films if page.titles.get(f)})
            self._advance(cursor, page, list(page.titles))
            self._store(None, None, [])

    async def _film(self, film: str) -> None:
        for listing in self.checkpoint.plan.listings:
            long = listing == "long"
            first = (
                addresses.reviews_path(film)
                if long
                else addresses.comments_path(film, listing, self.checkpoint.plan.order)
            )
            cursor = self.checkpoint.cursors.setdefault(f"{film} {listing}", Cursor(path=first))
            while cursor.ending is None:
                page = await self._open(cursor.path, "reviews" if long else "comments")
                if isinstance(page, Page) and page.subject != "film":
                    cursor.ending = Ending.NOT_A_FILM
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
                if long:
                    await self._long_reviews(film, cursor, page.excerpts)
                self._advance(cursor, page, [review.id for review in page.reviews + page.excerpts])
                self._store(film, None if long else listing, page.reviews)
                tell(f"Film {film}, listing {listing}: {cursor.seen} read")
            if cursor.ending in SKIPPED:
                return

    async def _long_reviews(self, film: str, cursor: Cursor, excerpts: list[Review]) -> None:
        for excerpt in excerpts:
            if excerpt.number in cursor.opened:
                continue
            stored = self._stored_long.get(excerpt.id)
            if stored and looks_unchanged(stored, excerpt):
                whole = [stored]
            else:
                whole = await self._long_review(cursor, excerpt.number)
            cursor.opened.append(excerpt.number)
            self._store(film, None, [completed(excerpt, review) for review in whole])

    async def _long_review(self, cursor: Cursor, number: str) -> list[Review]:
        path = addresses.review_path(number)
        page = await self._open(path, "review")
        self._private_in_a_row = self._private_in_a_row + 1 if page is Refusal.PRIVATE else 0
        if isinstance(page, Page):
            return page.reviews
        private = page is Refusal.PRIVATE and self._private_in_a_row <= _PRIVATE_IN_A_ROW
        # A refusal may be a block. If the next crawl gets it too, only this review is closed.
        refused_before = page in _SIGNS_OF_A_CAP and cursor.refused == number
        if page in (Refusal.MISSING, Refusal.UNDER_REVIEW) or private or refused_before:
            tell(f"Long review {number} is deleted or private, and is left out")
            return []
        cursor.refused = number
        raise blocked(page, path)

    async def _open(self, path: str, kind: str) -> Page | Refusal:
        answer = await self._fetch(path)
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
