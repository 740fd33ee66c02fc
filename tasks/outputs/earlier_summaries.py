"""What the `summarise` stage takes over from its last few artifacts."""

import json
from collections.abc import Iterable
from datetime import date
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact
from storage.shards import read_table
from storage.summaries import read_summaries
from yingping.summary.tables import FilmSummary, Topic

# Here a corrected film is also kept as it was found, so that the next correction is quick.
AS_FOUND = "as-found"
_POINTS = "last-points.json"
_MOST_READ = 8


class EarlierSummaries:
    """Whole summaries by their digests, and each film's last points.

    Every artifact hands on the points of all films, even of those that it was not asked for.
    Otherwise a few reports on other films, or a few replays, would give a film's points new texts.
    """

    def __init__(self, artifacts: Iterable[Artifact]) -> None:
        recent = list(islice(artifacts, _MOST_READ))
        self._read = cache(read_summaries)
        self._places: dict[str, tuple[Path, int]] = {}
        for folder in (own for each in recent for own in (each / AS_FOUND, each.folder)):
            digests = read_table(folder / "films.parquet", ["digest"])["digest"].to_pylist()
            for at, digest in enumerate(digests):
                self._places.setdefault(digest, (folder, at))
        self._points: dict[str, dict[str, Any]] = {}
        """By film, and then by the part of its reviews that was read, which is "" for all."""
        for file in sorted((each / _POINTS for each in recent), key=lambda f: f.stat().st_mtime_ns):
            for film, parts in json.loads(file.read_bytes()).items():
                self._points.setdefault(film, {}).update(parts)

    def __contains__(self, digest: str) -> bool:
        return digest in self._places

    def __getitem__(self, digest: str) -> FilmSummary:
        folder, at = self._places[digest]
        return self._read(folder)[at]

    def points(self, film: str | None, part: str, reviews: pa.Table) -> list[Topic]:
        """The film's last points, from the same part if there are any, that these reviews word."""
        parts, last = self._points.get(film or "", {}), pc.max(reviews["time"]).as_py()
        for name in sorted(parts, key=lambda name: (name != part, name)):
            day, points = parts[name]
            # A replay must not learn from a summary that knew of later days.
            if not (part and day and last) or date.fromisoformat(day) <= last.date():
                return [
                    Topic("point", text, [], side=side)
                    for text, side in points
                    if pc.any(pc.match_substring(reviews["text"], text)).as_py()
                ]
        return []

    def hand_on(
        self, folder: Path, made: Iterable[tuple[FilmSummary, str]], stored: set[str | None]
    ) -> None:
        """Write the `stored` films' last points. `made` has each new summary, and its part."""
        for summary, part in made:
            # A sentence that the user takes back must not live on as a reviewer's.
            points = [(each.name, each.side) for each in summary.shown("point") if not each.is_own]
            own = self._points.setdefault(summary.film.film or "", {})
            own[part] = summary.film.last_day, points
        kept = {film: own for film, own in self._points.items() if (film or None) in stored}
        text = json.dumps(kept, default=str, ensure_ascii=False, sort_keys=True)
        (folder / _POINTS).write_text(text, encoding="utf-8")
