"""Compares and merges a long review's excerpt in a listing with its full text."""

import re
from dataclasses import replace

from yingping.douban.pages import Review


def looks_unchanged(stored: Review, excerpt: Review) -> bool:
    same_facts = excerpt.stars in (None, stored.stars) and excerpt.time in (None, stored.time)
    opening, whole = (re.sub(r"\W", "", review.text) for review in (excerpt, stored))
    return same_facts and opening in whole


def completed(excerpt: Review, whole: Review) -> Review:
    """Take the text from the review's page, and the rest from the listing, as a recrawl does."""
    return replace(
        excerpt,
        text=whole.text,
        stars=excerpt.stars or whole.stars,
        time=excerpt.time or whole.time,
        votes=whole.votes if excerpt.votes is None else excerpt.votes,
    )
