"""Merges the parts so that each review appears once, in arrival order, in its latest version."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from storage.reviews.parts import (
    CONTENT_ID_PREFIX,
    IDENTITY,
    LISTINGS,
    PART_SCHEMA,
    SCHEMA,
    Notes,
    Part,
    joined,
)
from storage.reviews.unnamed_sources import COLUMNS, fill_platforms
from yingping.core.platforms import BEIJING, DOUBAN, FILES_LIKE

Rows = NDArray[np.int64]


class Snapshot:
    """Rows are numbered across the parts. Public arrays have one entry for each review."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts

    @cached_property
    def ids(self) -> pa.Array:
        return self._encoded_ids.dictionary

    @cached_property
    def versions(self) -> NDArray[np.uint64]:
        return self._row_versions[self._last(self._own_rows)]

    @cached_property
    def collected(self) -> pa.Array:
        """Gives the Beijing time at which each review's first import or crawl began."""
        began = (datetime.fromisoformat(part.notes.started) for part in self.parts)
        times = [time.astimezone(BEIJING).replace(tzinfo=None) for time in began]
        ends = np.cumsum([part.rows for part in self.parts])
        places = np.searchsorted(ends, self._firsts, side="right")
        return pa.array(times, SCHEMA.field("time").type).take(places)

    @cached_property
    def in_newest_first(self) -> NDArray[np.bool_]:
        """Marks the reviews that a crawl saw in a listing sorted newest first."""
        orders = [part.notes.progress.get("plan", {}).get("order") for part in self.parts]
        rows = np.repeat([order == "time" for order in orders], [part.rows for part in self.parts])
        return self._last(np.flatnonzero(rows)) >= 0

    @cached_property
    def platforms(self) -> pa.Array:
        """Gives each review's last named site, or else its first unnamed source."""
        stated = self._stated_platforms(len(self._review_of_row))
        # An export from another workspace names its sources but lacks their column signatures.
        with_columns = [name for part in self.parts for name in part.notes.platforms.values()]
        is_known = pc.or_(_names_site(stated), pc.is_in(stated, pa.array(with_columns, "string")))
        if pc.all(is_known, min_count=0).as_py():
            return stated
        return fill_platforms(self._take(self._latest_rows, COLUMNS), stated, ~np.asarray(is_known))

    @cached_property
    def titles(self) -> dict[str, str]:
        stated = {key: title for part in self.parts for key, title in part.notes.titles.items()}
        named = ((film, alias) for alias, film in self.aliases.items() if not alias.isdigit())
        declared = {film: alias for film, alias in named if film.isdigit()}
        return declared | {self.aliases.get(key, key): title for key, title in stated.items()}

    @cached_property
    def shares(self) -> dict[str, dict[str, float]]:
        stated = (item for part in self.parts for item in part.notes.shares.items())
        return {self.aliases.get(film, film): shares for film, shares in stated}

    @cached_property
    def people(self) -> dict[str, list[str]]:
        merged = Notes()
        for part in self.parts:
            for film, names in part.notes.people.items():
                merged.add_people(self.aliases.get(film, film), names)
        return merged.people

    @cached_property
    def aliases(self) -> dict[str, str]:
        aliases: dict[str, str] = {}
        for part in self.parts:
            for alias, film in part.notes.aliases.items():
                film = aliases.get(film, film)
                if film != alias:
                    aliases = {key: film if to == alias else to for key, to in aliases.items()}
                    aliases[alias] = film
        return aliases

    def fingerprint(self) -> str:
        """Hashes the merged reviews and film facts, regardless of when they were stored."""
        films, sources = self._take(self._latest_rows, ["film", "source"]).columns
        digest = hashlib.sha256(self.versions.tobytes())
        for column in (films, sources, self._listings, self.platforms):
            values = column.unique()
            digest.update(np.asarray(pc.index_in(column, values, skip_nulls=False)).tobytes())
            digest.update(json.dumps(values.to_pylist()).encode())
        facts = [(self.titles.get(f), self.shares.get(f)) for f in films.unique().to_pylist()]
        digest.update(json.dumps([facts, self.people], sort_keys=True).encode())
        return digest.hexdigest()

    @cached_property
    def table(self) -> pa.Table:
        stored = self._take(self._latest_rows, SCHEMA.names)
        columns = dict(zip(SCHEMA.names, stored.columns, strict=True))
        columns |= {"listing": self._listings, "platform": self.platforms}
        return pa.table(columns, schema=SCHEMA).combine_chunks()

    def news_in_last_part(self) -> tuple[int, int]:
        """Counts the reviews that the last part added, and the earlier ones that it changed."""
        start = len(self._review_of_row) - self.parts[-1].rows
        before = self._last(self._own_rows[self._own_rows < start])
        was, now = map(self._stated_platforms, (start, len(self._review_of_row)))
        moved = np.asarray(pc.and_kleene(_names_site(now), pc.not_equal(was.fill_null(""), now)))
        changed = (before >= 0) & (moved | (self._row_versions[before] != self.versions))
        return int((self._firsts >= start).sum()), int(changed.sum())

    @cached_property
    def _encoded_ids(self) -> pa.DictionaryArray:
        # Arrow numbers values in the order that it first meets them.
        return _replaced(self._column("id"), self._twins).dictionary_encode()

    @cached_property
    def _twins(self) -> dict[str, str]:
        """Maps a review's second id to its first, if it was stored under two keys of one film."""
        if not self.aliases:
            return {}
        keys = self._column("film")
        films = Counter(_replaced(keys.unique(), self.aliases).to_pylist())
        doubled = pa.array({film for film in self.aliases.values() if films[film] > 1}, "string")
        rows = np.flatnonzero(pc.is_in(_replaced(keys, self.aliases), doubled))
        table = self._take(rows, ["id", *IDENTITY])
        by_content = pc.starts_with(table["id"], CONTENT_ID_PREFIX).to_pylist()
        # The id's suffix, such as `-2`, distinguishes people who wrote the same text.
        reviewer = pc.replace_substring_regex(table["id"], r"^row-[0-9a-f]+(.*)|.+", r"\1")
        contents = joined([*table.select(IDENTITY).columns, reviewer]).to_pylist()
        reviews = zip(by_content, contents, table["id"].to_pylist(), strict=True)
        kept: dict[bytes, str] = {}
        twins: dict[str, str] = {}
        targets: set[str] = set()
        # Douban's ids sort first, so they are never replaced.
        for hashed, content, review in sorted(reviews, key=lambda review: review[0]):
            first = kept.setdefault(content, review)
            first = twins.get(first, first)
            if hashed and first != review and review not in targets:
                twins[review] = first
                targets.add(first)
        return twins

    @cached_property
    def _own_rows(self) -> Rows:
        """Lists every row except the duplicates in `_twins`."""
        if not self._twins:
            return np.arange(len(self._review_of_row))
        return np.flatnonzero(pc.invert(pc.is_in(self._column("id"), pa.array(list(self._twins)))))

    @cached_property
    def _firsts(self) -> Rows:
        return self._first(np.arange(len(self._review_of_row)))

    @cached_property
    def _review_of_row(self) -> Rows:
        return np.asarray(self._encoded_ids.indices, dtype=np.int64)

    @cached_property
    def _row_versions(self) -> NDArray[np.uint64]:
        return np.asarray(self._column("version").view(pa.uint64()), dtype=np.uint64)

    @cached_property
    def _latest_rows(self) -> Rows:
        # Take the first copy of the latest version, so that seeing it again changes nothing.
        return self._first(np.flatnonzero(self._row_versions == self.versions[self._review_of_row]))

    @cached_property
    def _listings(self) -> pa.Array:
        """Gives each review's last listing, or `all` if the unfiltered listing ever showed it."""
        names = pa.array(LISTINGS)
        seen_in = pc.index_in(self._column("listing"), names).fill_null(-1).to_numpy()
        last = self._last(np.flatnonzero(seen_in >= 0))
        listings = np.where(last >= 0, seen_in[last], -1)
        listings[self._review_of_row[seen_in == LISTINGS.index("all")]] = LISTINGS.index("all")
        return names.take(pa.array(listings, mask=listings < 0))

    def _stated_platforms(self, rows: int) -> pa.Array:
        """Returns each review's platform according to the first `rows` rows alone."""
        column = self._column("platform")[:rows]
        named = self._last(np.flatnonzero(_names_site(column)))
        chosen = np.where(named >= 0, named, self._first(np.flatnonzero(column.is_valid())))
        stated = column.take(pa.array(chosen, mask=chosen >= rows))
        by_content = pc.starts_with(self.ids, CONTENT_ID_PREFIX)
        return pc.if_else(by_content, stated, stated.fill_null(DOUBAN))

    def _first(self, rows: Rows) -> Rows:
        found = np.full(len(self.ids), len(self._review_of_row), dtype=np.int64)
        np.minimum.at(found, self._review_of_row[rows], rows)
        return found

    def _last(self, rows: Rows) -> Rows:
        found = np.full(len(self.ids), -1, dtype=np.int64)
        np.maximum.at(found, self._review_of_row[rows], rows)
        return found

    def _column(self, name: str) -> pa.Array:
        chunks = [chunk for part in self.parts for chunk in part.read([name])[name].chunks]
        return pa.chunked_array(chunks, PART_SCHEMA.field(name).type).combine_chunks()

    def _take(self, rows: Rows, columns: list[str]) -> pa.Table:
        """Reads the given rows with film aliases applied, and skips parts that hold none."""
        pieces, start, in_order = [SCHEMA.empty_table().select(columns)], 0, np.sort(rows)
        for part in self.parts:
            first, end = np.searchsorted(in_order, [start, start + part.rows])
            if first < end:
                pieces.append(_picked(part.read(columns), in_order[first:end] - start))
            start += part.rows
        table = _picked(pa.concat_tables(pieces), np.searchsorted(in_order, rows))
        films = _replaced(table["film"], self.aliases)
        return table.set_column(columns.index("film"), "film", films)


def _names_site(platforms: pa.Array) -> pa.Array:
    return pc.invert(pc.starts_with(platforms, FILES_LIKE)).fill_null(False)


def _replaced(keys: pa.Array, replacements: dict[str, str]) -> pa.Array:
    if not replacements:
        return keys
    places = pc.index_in(keys, pa.array(replacements.keys(), pa.string()))
    return pc.coalesce(pa.array(replacements.values(), pa.string()).take(places), keys)


def _picked(table: pa.Table, rows: Rows) -> pa.Table:
    """Takes the rows, without a copy if they are the whole table."""
    return table if np.array_equal(rows, np.arange(len(table))) else table.take(rows)
