"""Converts reviews from Douban's pages into rows of the store."""

from collections.abc import Sequence

import pyarrow as pa

from storage.reviews.parts import SCHEMA
from yingping.core.platforms import DOUBAN
from yingping.douban.pages import Review


def review_rows(
    reviews: Sequence[Review], film: str | None, listing: str | None, source: str
) -> pa.Table:
    shared = {"film": film, "listing": listing, "source": source, "platform": DOUBAN}
    return pa.Table.from_pylist([vars(r) | shared | {"id": r.id} for r in reviews], SCHEMA)
