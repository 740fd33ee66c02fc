"""Encodes a file's rows as small numeric records for fast comparison. Texts are hashed."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yingping.core.platforms import FILES_LIKE
from yingping.tabular.columns import each_cell, flat_text
from yingping.tabular.reviews import plain_reviews

EXACT, MINUTE, DAY, NO_TIME = 1, 60_000, 86_400_000, 2**62
"""These are the precisions that a time may have, in milliseconds."""
CONTENT = ("text", "film", "stars", "label", "time")

# A field is 0 where the row has no value.
ROW = np.dtype(
    [
        ("id", "S40"),
        *((name, "i8") for name in ("text", "first_line", "film", "time", "platform", "user")),
        *((name, "i8") for name in ("exact_text", "above", "below", "precision")),
        *((name, "i4") for name in ("length", "file", "place", "writer")),
        *((name, "i2") for name in ("stars", "label", "given")),
        *((name, "?") for name in ("is_distinctive", "is_liked")),
    ]
)
MAY_BE_MISSING = {"film": 1, "stars": 2, "label": 4}
"""Each optional field has this bit in a row's `given` mask."""
# A text of this many characters is distinctive: two people seldom write the same one.
_DISTINCTIVE_LENGTH = 8
_MANY_VOTES = 5
_MAY_DIFFER_FROM_FIRST_LINE = r"^[(（\[\d]|[\r\n<]|剧透|展开|收起"
_LINE_NUMBER = re.compile(r"^[(（]?\d[\W\d_]*")
# Programs save spaces in different ways, and Excel saves an emoji in GBK as question marks.
_IGNORED = re.compile("[\\s?\u200b-\u200d\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff]")


def row_keys(table: pa.Table, users: list[str] | None = None) -> np.ndarray:
    """Compute the fields that depend on one row alone. `complete` adds the rest."""
    rows = np.zeros(len(table), ROW)
    texts = table["text"].to_pylist()
    rows["exact_text"] = hashes(texts)
    steady = [_IGNORED.sub("", text) for text in texts]
    rows["text"] = rows["first_line"] = hashes(steady)
    rows["length"] = list(map(len, texts))
    rows["is_distinctive"] = rows["length"] >= _DISTINCTIVE_LENGTH
    # An earlier import may have cut a text at a line break, or kept the markup around it.
    may_differ = pc.match_substring_regex(table["text"], _MAY_DIFFER_FROM_FIRST_LINE)
    plain = plain_reviews(flat_text(table["text"].filter(may_differ), always=True))
    lines = (_LINE_NUMBER.sub("", text.partition("\n")[0]) for text in plain.to_pylist())
    rows["first_line"][np.asarray(may_differ)] = hashes(_IGNORED.sub("", line) for line in lines)
    rows["id"] = table["id"].fill_null("").to_pylist()
    rows["film"] = each_cell(table["film"], hash, pa.int64())
    rows["platform"] = each_cell(table["platform"], _site_hash, pa.int64())
    rows["time"] = table["time"].cast(pa.int64()).fill_null(0)
    rows["stars"] = np.asarray(table["stars"].fill_null(0)) * 100
    rows["label"] = np.asarray(table["label"].fill_null(-1)) + 1
    rows["is_liked"] = np.asarray(table["votes"].fill_null(0)) >= _MANY_VOTES
    rows["writer"] = table["writer"].fill_null(0)
    if users is not None:
        rows["user"] = hashes(users)
        for row in np.flatnonzero((rows["user"] != 0) & (rows["time"] % DAY == 0)).tolist():
            rows["writer"][row] = _check_number(users[row], steady[row])
    return rows


def _check_number(user: str, text: str) -> int:
    """Hash user and text into two bytes, which neither reveal a name nor link a user's reviews."""
    return int.from_bytes(hashlib.blake2b(f"{user} {text}".encode(), digest_size=2).digest())


def complete(rows: np.ndarray) -> None:
    """Fill in the fields that depend on the whole of one file."""
    finest = next(unit for unit in (DAY, MINUTE, EXACT) if not (rows["time"] % unit).any())
    rows["precision"] = np.where(rows["time"] == 0, NO_TIME, finest)
    rows["given"] = (rows["film"] != 0) + 2 * rows["stars"].any() + 4 * rows["label"].any()
    rows["place"] = np.arange(len(rows))
    # `above` and `below` are the nearest distinctive first lines with the same film and day.
    days = key(rows, ("film", "time"), DAY) << 32
    places = days + rows["place"]
    marks = np.sort(places[rows["is_distinctive"]])
    for side, step in (("above", -1), ("below", rows["is_distinctive"])) if len(marks) else ():
        near = marks.take(np.searchsorted(marks, places) + step, mode="clip") - days
        is_beside = near < rows["place"] if side == "above" else near > rows["place"]
        is_beside &= (near >= 0) & (near < len(rows))
        rows[side] = np.where(is_beside, rows["first_line"].take(near, mode="clip"), 0)


def hashes(values: Iterable[str]) -> np.ndarray:
    """Hash with Python's `hash`, which is stable only within one process. "" hashes to 0."""
    return np.fromiter(map(hash, values), np.int64)


def _site_hash(platform: str) -> int:
    return 0 if platform.startswith(FILES_LIKE) else hash(platform)


def key(rows: np.ndarray, fields: Iterable[str], precision: int = EXACT) -> np.ndarray:
    """Hash the given fields into one number for each row."""
    keys = np.zeros(len(rows), np.int64)
    for name in fields:
        keys = (keys ^ (keys >> 29)) * 0x2545F4914F6CDD1D
        keys += rows[name] // precision if name == "time" else rows[name]
    return keys


def is_in(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Do `np.isin` with Arrow's hash table, which is several times as fast on hashes."""
    return np.asarray(pc.is_in(pa.array(values), pa.array(others)))


def occurrence(keys: np.ndarray) -> np.ndarray:
    """Count, for each key, how many times it occurs earlier in the array."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts
