"""What the `summarise` stage reuses from its last few artifacts."""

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

# This subfolder keeps corrected films' uncorrected summaries, so the next correction is quick.
UNCORRECTED = "as-found"
_POINTS = "last-points.json"
_MOST_ARTIFACTS = 8


class EarlierSummaries:
    """Earlier summaries by digest, and each film's latest key points.

    Every artifact carries forward the points of all films, even those that it did not summarise.
    Otherwise a few reports on other films, or a few replays, would reword a film's points.
    """

    def __init__(self, artifacts: Iterable[Artifact]) -> None:
        recent = list(islice(artifacts, _MOST_ARTIFACTS))
        self._read = cache(read_summaries)
        self._places: dict[str, tuple[Path, int]] = {}
        for folder in (own for each in recent for own in (each / UNCORRECTED, each.folder)):
            digests = read_table(folder / "films.parquet", ["digest"])["digest"].to_pylist()
            for at, digest in enumerate(digests):
                self._places.setdefault(digest, (folder, at))
        self._points: dict[str, dict[str, Any]] = {}
        """The last day and points, by film and then by subset of reviews ("" for all)."""
        for file in sorted((each / _POINTS for each in recent), key=lambda f: f.stat().st_mtime_ns):
            for film, subsets in json.loads(file.read_bytes()).items():
                self._points.setdefault(film, {}).update(subsets)

    def __contains__(self, digest: str) -> bool:
        return digest in self._places

    def __getitem__(self, digest: str) -> FilmSummary:
        folder, at = self._places[digest]
        return self._read(folder)[at]

    def points(self, film: str | None, subset: str, reviews: pa.Table) -> list[Topic]:
        """Return earlier points whose text occurs in `reviews`: this subset's, or the film's.

        A replay or a report on one platform must not change what any other summary says.
        """
        subsets, last = self._points.get(film or "", {}), pc.max(reviews["time"]).as_py()
        for name in filter(subsets.__contains__, (subset, "")):
            day, points = subsets[name]
            # A replay must not learn from a summary that knew of later days.
            if not (subset and day and last) or date.fromisoformat(day) <= last.date():
                texts = "\n".join(reviews["text"].to_pylist())
                return [Topic("point", own, [], side=side) for own, side in points if own in texts]
        return []

    def write_points(
        self, folder: Path, made: Iterable[tuple[FilmSummary, str]], stored: set[str | None]
    ) -> None:
        """Write the `stored` films' latest points, updated from (summary, subset) in `made`."""
        for summary, subset in made:
            # Skip points that the user added, so that undoing one really removes it.
            points = [(each.name, each.side) for each in summary.shown("point") if not each.is_own]
            own = self._points.setdefault(summary.film.film or "", {})
            own[subset] = summary.film.last_day, points
        kept = {film: own for film, own in self._points.items() if (film or None) in stored}
        text = json.dumps(kept, default=str, ensure_ascii=False, sort_keys=True)
        (folder / _POINTS).write_text(text, encoding="utf-8")
