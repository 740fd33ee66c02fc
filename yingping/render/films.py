"""A film's figures for the table of all films, as plain values."""

from typing import Any

from yingping.core.arrays import Integers
from yingping.douban.addresses import film_in_url
from yingping.render.trend import dated, likely_release
from yingping.render.wording import Wording
from yingping.summary.film import FEW_REVIEWS, FilmSummary
from yingping.summary.records import shares_record
from yingping.summary.shares import Shares
from yingping.summary.topics import Topic
from yingping.summary.wording import aspect_name

FEWEST_FOR_A_SHARE = 5
_LONGEST_TITLE = 80
_FEWEST_DIGITS_OF_AN_ID = 7


def film_row(film: FilmSummary, held: Integers, say: Wording) -> dict[str, Any]:
    """Reviews that name no film have the key "". Days are counted from 1970-01-01."""
    _, days = dated(film)
    praised, blamed = film.headlines.praised, film.headlines.blamed
    return {
        "key": film.key or "",
        "title": shortened(film.title or say("no_film"), _LONGEST_TITLE),
        "address": _douban_address(film.key or ""),
        "stored": len(film.rows),
        "reviews": len(film.counted),
        "held": len(held),
        "is_few": len(film.counted) < FEW_REVIEWS,
        "has_votes": bool((film.collection.reviews.votes[held] > 0).any()),
        "sampling": film.sampling,
        "trained_on": film.trained_on,
        "days": days[[0, -1]].astype(int).tolist() if len(days) else None,
        "release": likely_release(days) if len(days) else None,
        "by_stars": _shares(film.by_stars),
        "by_words": _shares(film.by_words),
        "mean_stars": film.mean_stars,
        "most_praised": praised[0].name if praised else None,
        "most_blamed": blamed[0].name if blamed else None,
        "aspects": [_aspect(film, each) for each in film.aspects],
    }


def aspect_label(aspect: str, say: Wording) -> str:
    name = aspect_name(aspect, say.language)
    return name[:1].upper() + name[1:]


def shortened(text: str, longest: int) -> str:
    return text[:longest] + "…" * (len(text) > longest)


def _aspect(film: FilmSummary, aspect: Topic) -> tuple[str, int, int, float | None]:
    is_enough = aspect.praise + aspect.blame >= FEWEST_FOR_A_SHARE
    share = film.praised_share(aspect) if is_enough else None
    return aspect.name, aspect.praise, aspect.blame, round(share.value, 3) if share else None


def _shares(shares: Shares | None) -> dict[str, Any] | None:
    return {"reviews": shares.reviews, **(shares_record(shares) or {})} if shares else None


def _douban_address(key: str) -> str | None:
    """A shorter number is a title, as 2012 and 1921 are."""
    address = f"https://movie.douban.com/subject/{key}/"
    return address if film_in_url(address) == key and len(key) >= _FEWEST_DIGITS_OF_AN_ID else None
