"""Each film's summary, as plain tables. A film whose reviews did not change is only copied."""

import hashlib
from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact, digest_of
from storage.settings import by_name
from storage.shards import ROWS_PER_SHARD, read_table
from storage.summaries import read_summaries, write_summaries
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.scores import ScoreTable
from yingping.core import folders
from yingping.core.arrays import Integers, consecutive_batches, rows_by
from yingping.core.keys import text_keys
from yingping.summary.corrections import Correction
from yingping.summary.facts import FilmFacts
from yingping.summary.tables import FilmSummary

# Here a corrected film is also kept as it was found, so that the next correction is quick.
_AS_FOUND = "as-found"
_MOST_EARLIER = 8
# Reviews outside the largest film. Fewer are summarised before a worker would have started.
_WORTH_WORKERS = 12_000


@stage(
    "summarise",
    sources=("reviews", "scoring_model", "lexicon", "aspects", "corrections"),
    settings=("summary",),
    keyed_by_row=("aspects", "corrections", "summary"),
    is_passing=True,
)
def summarise(job: Job, scores: Artifact) -> Summary:
    from yingping.summary.film import corrected, shown
    from yingping.summary.ratings import likeliest_douban

    snapshot = job.sources.reviews
    reviews = pa.concat_tables(snapshot.tables()).combine_chunks()
    record = folders.read_description(job.sources.scoring_model, "model")["record"]
    score_table, earlier = cache(lambda: ScoreTable(scores.folder)), _Earlier(job)
    # The scores' own digest changes with any film's reviews, but their recipe's code does not.
    scoring = [scores.recipe["code"], scores.recipe["library"]]
    films, corrections = _chosen_rows(job, reviews), dict(job.sources.corrections)
    facts = {key: _facts(job, key, corrections.get(key, [])) for key in films}
    if platform := job.options.get("platform"):
        # Read alone, a platform must not take the true shares of another.
        platforms, rows_of = reviews["platform"].to_numpy(), rows_by(reviews["film"].to_numpy())
        for key in films:
            if likeliest_douban(Counter(platforms[rows_of[key]]))[0] != platform:
                facts[key] = replace(facts[key], stated=None)
                corrections[key] = [c for c in corrections.get(key, []) if c.action != "shares"]
    found, waiting, arrivals = {}, [], _arrivals(reviews)
    for key, rows in films.items():
        content = snapshot.versions[rows].tobytes() + arrivals[rows].tobytes()
        digest = digest_of([scoring, asdict(facts[key]), hashlib.sha256(content).hexdigest()])
        if summary := earlier.with_digest(digest):
            found[key] = summary
        else:
            own = reviews.take(rows)
            table = score_table().beside(shown(own))
            waiting.append((table, facts[key], record, digest, earlier.before(key, own)))
    sizes = [len(table) for table, *_ in waiting]
    calls = [(waiting[rows],) for rows in consecutive_batches(sizes, ROWS_PER_SHARD)]
    for made in job.map(
        summarise_shard, calls, is_light=sum(sizes) - max(sizes, default=0) < _WORTH_WORKERS
    ):
        found |= {summary.film.film: summary for summary in made}
    summaries, as_found = [], []
    for key in films:
        summary = found[key]
        if changes := corrections.get(key):
            as_found.append(summary)
            digest = digest_of([summary.film.digest, list(map(asdict, changes))])
            summary = earlier.with_digest(digest) or corrected(
                summary, changes, facts[key], record, digest
            )
        summaries.append(summary)
    write_summaries(job.output, summaries)
    write_summaries(job.output / _AS_FOUND, as_found)
    return {"films": len(films), "summarised": len(waiting), "reused": len(films) - len(waiting)}


def summarise_shard(films: list[tuple[Any, ...]]) -> list[FilmSummary]:
    from yingping.summary.film import summarise_film

    return [summarise_film(*arguments) for arguments in films]


def _chosen_rows(job: Job, reviews: pa.Table) -> dict[str | None, Integers]:
    """Each film's rows, the most reviewed first. Nothing is computed before this choice."""
    is_chosen = np.ones(len(reviews), bool)
    if as_of := job.options.get("as_of"):
        # An undated review may have been written later, so it is left out too.
        is_chosen &= reviews["time"].to_numpy().astype("datetime64[D]") <= np.datetime64(as_of)
    if platform := job.options.get("platform"):
        is_chosen &= pc.equal(reviews["platform"], platform).to_numpy()
    chosen = np.flatnonzero(is_chosen)
    films = rows_by(reviews["film"].to_numpy()[chosen])
    keys = job.options.get("films")
    keys = sorted(films, key=lambda key: -len(films[key])) if keys is None else keys
    return {key: chosen[films[key]] for key in keys if key in films}


def _facts(job: Job, key: str | None, corrections: list[Correction]) -> FilmFacts:
    snapshot, settings, film = job.sources.reviews, job.settings.summary, key or ""

    def added(action: str) -> dict[str, list[str]]:
        return {each.name: list(each.values) for each in corrections if each.action == action}

    return FilmFacts(
        key,
        title=snapshot.titles.get(film, key),
        stated=snapshot.shares.get(film),
        credits=snapshot.people.get(film, ()),
        nicknames=by_name(settings.nicknames) | added("person"),
        themes=by_name(settings.themes) | added("theme"),
        points={text: side for text, (side,) in added("point").items()},
        aspects=job.sources.aspects,
    )


def _arrivals(reviews: pa.Table) -> np.ndarray:
    """A key for how each review came, which its version does not cover."""
    columns = reviews.select(["platform", "listing", "source"]).columns
    joined = pc.binary_join_element_wise(*columns, "|", null_handling="replace")
    kinds = pc.unique(joined)
    return text_keys(kinds.to_pylist()).take(np.array(pc.index_in(joined, kinds), int))


class _Earlier:
    """The summaries that the last few runs of this stage made in the same way."""

    def __init__(self, job: Job) -> None:
        self._read = cache(read_summaries)
        self._places: dict[str, tuple[Path, int]] = {}
        self._of_film: dict[str | None, list[dict[str, Any]]] = {}
        for _, artifact in zip(range(_MOST_EARLIER), job.earlier_ones(), strict=False):
            for folder in (artifact / _AS_FOUND, artifact.folder):
                films = read_table(folder / "films.parquet", ["film", "digest", "last_day"])
                for at, film in enumerate(films.to_pylist()):
                    self._places.setdefault(film["digest"], (folder, at))
                    self._of_film.setdefault(film["film"], []).append(film)

    def with_digest(self, digest: str) -> FilmSummary | None:
        folder, at = self._places.get(digest, (None, 0))
        return self._read(folder)[at] if folder else None

    def before(self, key: str | None, reviews: pa.Table) -> FilmSummary | None:
        """The film's last summary, unless that knew of later days than these reviews."""
        last = pc.max(reviews["time"]).as_py()
        for film in self._of_film.get(key, ()):
            if not (last and film["last_day"]) or film["last_day"] <= last.date():
                return self.with_digest(film["digest"])
        return None
