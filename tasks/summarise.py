"""Each film's summary, as plain tables. A film whose reviews did not change is only copied."""

import hashlib
import json
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.artifacts import Artifact, digest_of
from storage.settings import by_name
from storage.shards import ROWS_PER_SHARD
from storage.summaries import write_summaries
from tasks.engine.stage import Job, Summary, stage
from tasks.outputs.earlier_summaries import UNCORRECTED, EarlierSummaries
from tasks.outputs.scores import ScoreTable
from yingping.core.arrays import Integers, bounds_of, consecutive_batches, rows_by
from yingping.core.keys import text_keys
from yingping.summary.corrections import Correction, added_words, corrected_points
from yingping.summary.facts import FilmFacts
from yingping.summary.tables import FilmSummary

# Workers repay their start-up time only with this many reviews outside the largest film.
_FEWEST_FOR_WORKERS = 12_000


@dataclass(frozen=True)
class _Film:
    rows: Integers
    facts: FilmFacts
    corrections: list[Correction]
    subset: str
    """The name of the filter that chose `rows`, or "" if they are all of the film's reviews."""


@stage(
    "summarise",
    sources=("reviews", "scoring_model", "bundled_tables", "aspects", "corrections"),
    settings=("summary",),
    keyed_by_row=("scoring_model", "aspects", "corrections", "summary"),
)
def summarise(job: Job, scores: Artifact) -> Summary:
    reviews = job.sources.reviews.table
    record = json.loads((job.sources.scoring_model / "model.json").read_bytes())["record"]
    films, earlier = _chosen_films(job, reviews), EarlierSummaries(job.earlier_artifacts())
    digests = _digests(films, reviews, job.sources.reviews.versions, scores)

    changed = {key: film for key, film in zip(digests, films, strict=True) if key not in earlier}
    made = _summarise_films(job, changed, reviews, ScoreTable(scores.folder), record, earlier)
    found = [made.get(digest) or earlier[digest] for digest in digests]

    pairs = list(zip(films, found, strict=True))
    write_summaries(job.output, [_corrected(*pair, record, earlier) for pair in pairs])
    write_summaries(job.output / UNCORRECTED, [own for film, own in pairs if film.corrections])
    subsets = [(own, changed[digest].subset) for digest, own in made.items()]
    earlier.write_points(job.output, subsets, set(reviews["film"].unique().to_pylist()))
    return {"films": len(films), "summarised": len(made), "reused": len(films) - len(made)}


def _chosen_films(job: Job, reviews: pa.Table) -> list[_Film]:
    """Choose the films and their rows, the most reviewed first unless films are named."""
    from yingping.summary.ratings import holds_true_shares

    is_chosen, platforms = np.ones(len(reviews), bool), reviews["platform"].to_numpy()
    days, as_of = reviews["time"].to_numpy().astype("datetime64[D]"), job.options.get("as_of")
    if as_of:
        # An undated review may have been written later, so it is left out too.
        is_chosen &= days <= np.datetime64(as_of)
    if platform := job.options.get("platform"):
        is_chosen &= platforms == platform
    stored = rows_by(reviews["film"].to_numpy())
    chosen = {key: rows[is_chosen[rows]] for key, rows in stored.items() if is_chosen[rows].any()}
    if (keys := job.options.get("films")) is None:
        keys = sorted(chosen, key=lambda key: (-len(chosen[key]), chosen[key][0]))

    def film(key: str | None) -> _Film:
        corrections = job.sources.corrections.get(key, [])
        facts = _facts(job, key, corrections)
        # True shares describe the film as it is now, on one platform.
        is_past = as_of and (days[stored[key]] > np.datetime64(as_of)).any()
        if is_past or (platform and not holds_true_shares(platform, platforms[stored[key]])):
            facts = replace(facts, stated=None)
            corrections = [each for each in corrections if each.action != "shares"]
        is_subset = len(chosen[key]) < len(stored[key])
        subset = f"{platform or 'any platform'}, {'replayed' if as_of else 'as it is'}"
        return _Film(chosen[key], facts, corrections, subset if is_subset else "")

    return [film(key) for key in keys if key in chosen]


def _facts(job: Job, key: str | None, corrections: list[Correction]) -> FilmFacts:
    snapshot, settings, film = job.sources.reviews, job.settings.summary, key or ""

    return FilmFacts(
        key,
        title=snapshot.titles.get(film, key),
        stated=snapshot.shares.get(film),
        credits=snapshot.people.get(film, ()),
        nicknames=by_name(settings.nicknames) | added_words(corrections, "person"),
        themes=by_name(settings.themes) | added_words(corrections, "theme"),
        points={each.name: each.values[0] for each in corrections if each.action == "point"},
        aspects=job.sources.aspects,
    )


def _digests(
    films: list[_Film], reviews: pa.Table, versions: np.ndarray, scores: Artifact
) -> list[str]:
    """For each film, a digest of all that its summary is made from."""
    # The scores' digest changes with any film's reviews, so use their recipe without the reviews.
    scoring = digest_of({**scores.recipe, "source": {**scores.recipe["source"], "reviews": ""}})
    # A review's version does not cover its platform, listing or source.
    columns = reviews.select(["platform", "listing", "source"]).columns
    ways = pc.binary_join_element_wise(*columns, "|", null_handling="replace")
    distinct = pc.unique(ways)
    arrivals = text_keys(distinct.to_pylist()).take(np.array(pc.index_in(ways, distinct), int))
    contents = (versions[film.rows].tobytes() + arrivals[film.rows].tobytes() for film in films)
    # Corrections name points as the whole film words them, so a subset must be summarised again.
    points = (corrected_points(film.corrections) if film.subset else [] for film in films)
    return [
        digest_of([scoring, vars(film.facts), hashlib.sha256(content).hexdigest(), own])
        for film, content, own in zip(films, contents, points, strict=True)
    ]


def _summarise_films(
    job: Job,
    films: dict[str, _Film],
    reviews: pa.Table,
    scores: ScoreTable,
    record: dict[str, Any],
    earlier: EarlierSummaries,
) -> dict[str, FilmSummary]:
    """Summarise films afresh, in workers if quicker. Input and result are keyed by digest."""
    from yingping.summary.film import shown

    if not films:
        return {}
    rows = [film.rows for film in films.values()]
    scored, sizes = scores.beside(shown(reviews.take(np.concatenate(rows)))), list(map(len, rows))
    # A slice would take the whole table's memory with it to a worker.
    tables = (scored.take(np.arange(*span)) for span in pairwise(bounds_of(sizes)))
    calls = []
    for (digest, film), table in zip(films.items(), tables, strict=True):
        points = earlier.points(film.facts.key, film.subset, table)
        calls.append((table, film.facts, record, digest, points, film.corrections))
    shards = [(calls[own],) for own in consecutive_batches(sizes, ROWS_PER_SHARD)]
    made = job.map(summarise_shard, shards, is_light=sum(sizes) - max(sizes) < _FEWEST_FOR_WORKERS)
    return {summary.film.digest: summary for shard in made for summary in shard}


def summarise_shard(films: list[tuple[Any, ...]]) -> list[FilmSummary]:
    from yingping.summary.film import summarise_film

    return [summarise_film(*arguments) for arguments in films]


def _corrected(
    film: _Film, found: FilmSummary, record: dict[str, Any], earlier: EarlierSummaries
) -> FilmSummary:
    from yingping.summary.film import corrected

    if not film.corrections:
        return found
    digest = digest_of([found.film.digest, repr(film.corrections)])
    if digest in earlier:
        return earlier[digest]
    return corrected(found, film.corrections, film.facts, record, digest)
