"""Finds the reviews in the JSON that scripts, APIs and pandas write, as flat records."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from storage.files import limits
from storage.files.header import find_header
from yingping.douban.addresses import film_in_url
from yingping.tabular.cells import NO_TITLE, is_value, join_items, read_rating
from yingping.tabular.names import read_name

Record = dict[str, Any]

# A list under one of these keys holds one review's paragraphs, not several reviews.
_ONE_TEXT = ("content", "text", "body", "full", "review", "正文", "内容", "影评")


class RecordFinder:
    def __init__(self, path: Path, expected: Sequence[str]) -> None:
        self.left_out: dict[str, None] = {}
        self.unpaired: dict[str, None] = {}
        self._path = path
        self._expected = expected

    def records(self, value: Any, is_whole: bool = False) -> Iterator[Record]:
        """Yields flat records. `is_whole` marks a top-level value: a document or a line."""
        if isinstance(value, dict):
            yield from self._object(value, is_whole)
        elif not isinstance(value, list):
            yield {"text": value}
        elif value and all(_is_row(item) for item in value):
            header = find_header(self._path, value, self._expected)
            for row in islice(value, header.body_start, None):
                extra = (f"#{place + 1}" for place in range(len(header.names), len(row)))
                yield dict(zip([*header.names, *extra], row, strict=False))
        elif is_whole and _is_row(value) and _is_one_review(value):
            yield {f"#{place}": cell for place, cell in enumerate(value, 1)}
        else:
            for item in value:
                yield from self.records(item) if item is not None else ()

    def _object(self, value: Record, is_whole: bool) -> Iterator[Record]:
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            yield from self.records([value["columns"], *value["data"]])
            return
        texts = {key: item for key, item in value.items() if self._names_text(key)}
        if any(self._is_text(item) for item in texts.values()) and not self._is_film(value, texts):
            yield self._flat(value)
        elif texts and (table := self._by_column(value, texts)) is not None:
            yield from (self._flat(record) for record in table)
        elif any(_is_row(item) and self._is_paragraphs(key, value) for key, item in texts.items()):
            yield self._flat(value)
        elif _is_keyed(value):
            # The key of a list of reviews may be their film or rating. One review's key is an id.
            lists = isinstance(next(iter(value.values())), list)
            field = _key_field(value) if lists else None
            self.left_out |= dict.fromkeys(islice(value, 5) if lists and not field else ())
            for key, item in value.items():
                shared = {field: key} if field else {}
                yield from (shared | record for record in self.records(item))
        elif holders := self._holders(value, is_whole):
            outer = self._flat({k: v for k, v in value.items() if k not in holders})
            film = self._film_fields(outer, is_film=any(map(self._names_text, holders)))
            for key in holders:
                shared = film | ({"rating": key} if _key_field([key]) == "rating" else {})
                yield from (shared | record for record in self.records(value[key]))
        elif value:
            yield self._flat(value)

    def _is_text(self, item: Any) -> bool:
        """Checks for a string, or an object that wraps one like Bilibili's `content.message`."""
        if isinstance(item, dict):
            inner = (v for k, v in item.items() if k == "message" or self._names_text(k))
            return any(isinstance(text, str) for text in inner)
        return isinstance(item, str)

    def _is_film(self, value: Record, texts: Record) -> bool:
        """Checks whether the object is a film that has reviews beside its own text or plot."""
        lists = (item for key, item in texts.items() if isinstance(item, list))
        has_reviews = any(item and not _is_row(item) for item in lists)
        return has_reviews and not any(read_name(key).role == "user" for key in value)

    def _is_paragraphs(self, key: str, value: Record) -> bool:
        """Checks whether a list of texts is one review's paragraphs, not several reviews."""
        name = key.casefold()
        singular = not name.endswith(("s", "list"))
        for other, item in value.items():
            role = read_name(other).role
            cell = join_items(item) if _is_row(item) else item
            rating = read_rating(cell) if isinstance(cell, str) and other != key else None
            listed = isinstance(item, list) and (rating or role == "time")
            listed = listed and (singular or _filled(value[key]) < 2)
            if role in ("user", "votes") or listed or (rating and rating.form == "stars"):
                return True
        one_text = any(word in name for word in _ONE_TEXT) and len(value) > 1
        return singular and (one_text or len(value[key]) == 1)

    def _by_column(self, value: Record, texts: Record) -> Iterator[Record] | None:
        """Reads pandas' {column: {row: cell}} and a spider's {column: [cell]}, or gives None."""
        if all(isinstance(item, dict) and _is_row(list(item.values())) for item in value.values()):
            rows = next(iter(value.values())).keys()
            named = any(read_name(row).exact for row in islice(rows, 20))
            if named or any(item.keys() != rows for item in value.values()):
                return None
            return ({key: item[row] for key, item in value.items()} for row in rows)
        lists = {key: item for key, item in value.items() if _is_row(item) and _filled(item) > 1}
        length = max((len(item) for key, item in lists.items() if key in texts), default=0)
        beside = [
            key
            for key in lists
            if key not in texts and not {"other", "film", "film_fact"} & read_name(key).mentions
            if read_name(key).role in ("user", "stars", "rating", "time", "votes")
            or len(lists[key]) == length
        ]
        if not (length and beside):
            return None
        uneven = {key: len(lists[key]) for key in beside if len(lists[key]) != length}
        self.unpaired.update(dict.fromkeys(uneven))
        value = {key: item for key, item in value.items() if key not in uneven}
        columns = {key: item for key, item in lists.items() if len(item) == length}
        return (value | {key: item[row] for key, item in columns.items()} for row in range(length))

    def _holders(self, value: Record, is_whole: bool) -> list[str]:
        """Returns the keys under which an outer object, such as a film, keeps its reviews."""
        keys = [
            key
            for key, item in value.items()
            if (self._names_text(key) and isinstance(item, list))
            or (isinstance(item, list | dict) and self._holds_reviews(item))
        ]
        lists = [k for k, v in value.items() if v and isinstance(v, list) and not _is_row(v)]
        return keys or (lists if len(lists) == 1 and is_whole else [])

    def _holds_reviews(self, value: Any, listed: bool = False) -> bool:
        if isinstance(value, list):
            return any(self._holds_reviews(item, True) for item in value[:20])
        if not isinstance(value, dict):
            return False
        return any(
            (self._names_text(key) and (listed or isinstance(item, list)))
            or self._holds_reviews(item, listed or key.isdigit())
            for key, item in islice(value.items(), 100)
        )

    def _names_text(self, key: str) -> bool:
        name = read_name(key)
        return (
            name.is_text or key in self._expected or (name.role == "text" and "list" in key.lower())
        )

    def _film_fields(self, outer: Record, is_film: bool) -> Record:
        """Takes the film's id and title from an outer object, but not the film's rating or date."""
        renamed = {"film": "film", "film_id": "film_id"} | ({"name": "film"} if is_film else {})
        fields: Record = {}
        for key, item in outer.items():
            role, written = renamed.get(read_name(key).role or ""), str(item)
            is_id = key.casefold() == "id" and written.isdigit() and len(written) in (7, 8)
            role = "film_id" if is_id or (len(written) < 200 and film_in_url(written)) else role
            if role and role not in fields:
                fields[role] = item
            elif len(self.left_out) < limits.COLUMNS:
                self.left_out[key] = None
        return fields

    def _flat(self, value: Record, prefix: str = "") -> Record:
        flat: Record = {}
        for key, item in value.items():
            name = prefix + key.encode(errors="replace").decode()
            if isinstance(item, dict):
                flat |= self._flat(item, f"{name}.")
            elif not isinstance(item, list):
                flat[name] = item
            elif _is_row(item):
                flat[name] = item[0] if len(item) == 1 else join_items(item) or None
            else:
                flat[name] = json.dumps(item, ensure_ascii=False)
        return flat


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def _is_one_review(row: list[Any]) -> bool:
    """A short list with a rating or a date in it is one review's fields, and not several texts."""
    fields = [cell for cell in row if not isinstance(cell, str) or is_value(cell)]
    return len(row) <= 12 and len(fields) * 5 >= len(row) > 1


def _filled(items: list[Any]) -> int:
    return sum(item is None or item == "" or bool(str(item).strip()) for item in items)


def _is_keyed(value: Record) -> bool:
    """Checks whether the object's keys are numbers, ids or titles rather than field names."""
    if len({type(item) for item in value.values()}) != 1:
        return False
    if all(key.isdigit() for key in value):
        return True
    if _is_row(list(value.values())) or any(read_name(key).exact for key in value):
        return False
    if all(_is_row(item) and _filled(item) < 2 for item in value.values()):
        return False
    items = [item for item in value.values() if isinstance(item, dict)]
    return not items or len(items) == 1 or bool(items[0].keys() & items[1].keys())


def _key_field(keys: Collection[str]) -> str | None:
    """Returns "rating" or "film" if the reviews are grouped by such keys, or else None."""
    ratings = [read_rating(key) for key in keys]
    if all(rating and rating.form != "number" for rating in ratings):
        return "rating"
    titles = (key for key in keys if not NO_TITLE.fullmatch(key))
    ids = (key for key in keys if (key.isdigit() and len(key) > 5) or film_in_url(key))
    return "film" if any(titles) or any(ids) else None
