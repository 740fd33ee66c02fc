"""The report on a workspace's reviews."""

import difflib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from storage.atomic import replacing
from storage.models import model_id
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tasks.outputs.run_result import training_report_path
from tasks.outputs.scores import ScoredStore, scored_reviews
from yingping import folders
from yingping.corpus.labels import labels_from
from yingping.errors import YingpingError
from yingping.folders import expand_home
from yingping.opinions.aspects import Aspects
from yingping.report.page import reviews_report
from yingping.report.reviews import Collection, Mentions, ScoredReviews
from yingping.report.shares import ErrorRates

_SPANS = ("target_start", "target_end", "opinion_start", "opinion_end")
_FILM_ADDRESS = re.compile(r"https?://\S+/subject/(\d+)\S*")


def write_report(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    film: str | None = None,
    output: Path | None = None,
    model: str | None = None,
) -> dict[str, Any]:
    """`film` is an id, a title, a part of one title, or a Douban address."""
    pipeline = scored_reviews(Workspace.locate(workspace), overrides, model).pipeline
    aspects = Aspects(pipeline.sources.aspects)
    table = pa.concat_tables(pipeline.sources.reviews.tables())
    key = None if film is None else _find_film(pipeline, table, film)
    output = _destination(pipeline.workspace, output, key)

    collection = _collect(pipeline, table, aspects)
    page = reviews_report(collection, pipeline.settings.report.language, key, _training(pipeline))

    with replacing(output) as partial:
        partial.write_text(page, encoding="utf-8", newline="")
    films = [each for each in collection.reviews.film if key in (None, each)]
    return {
        "file": output,
        "reviews": len(films),
        "films": len(set(films) - {None}),
        "model": collection.model,
    }


def _find_film(pipeline: Pipeline, table: pa.Table, asked: str) -> str:
    snapshot = pipeline.sources.reviews
    keys: list[str] = table["film"].unique().drop_null().to_pylist()
    titles = {key: snapshot.titles.get(key, key) for key in keys}
    wanted = _FILM_ADDRESS.sub(r"\1", asked.strip())
    if (key := snapshot.aliases.get(wanted, wanted)) in titles:
        return key
    found = [key for key in keys if titles[key].casefold() == wanted.casefold()] or [
        key for key in keys if wanted and wanted.casefold() in titles[key].casefold()
    ]
    if len(found) == 1:
        return found[0]
    if found:
        names = [key if titles[key] == key else f"{key} ({titles[key]})" for key in found[:8]]
        raise YingpingError(f"{asked!r} could be any of {', '.join(names)}. Give one of them.")
    if not keys:
        raise YingpingError("No stored review names its film. Leave out --film.")
    known = difflib.get_close_matches(wanted, titles.values(), n=5, cutoff=0)
    raise YingpingError(
        f"No stored review is of the film {asked!r}. Stored films include {', '.join(known)}. "
        "Without --film, the report lists them all."
    )


def _destination(workspace: Workspace, output: Path | None, film: str | None) -> Path:
    if output is None:
        name = "" if film is None else "-" + re.sub(r"[^\w-]+", "_", film)[:50]
        return workspace.reports / f"report{name}.html"
    output = expand_home(output).resolve()
    if output.is_dir() or output.suffix.lower() not in (".html", ".htm"):
        raise YingpingError(f"{output} is no name for a web page. Give one such as report.html.")
    return output


def _collect(pipeline: Pipeline, table: pa.Table, aspects: Aspects) -> Collection:
    scores = ScoredStore(pipeline).scores.of_texts(table["text"])
    stars = table["stars"].to_numpy()
    reviews = ScoredReviews(
        stars=stars,
        label=labels_from(stars, table["label"].to_numpy()),
        votes=table["votes"].fill_null(0).to_numpy(),
        **{name: table[name].to_numpy() for name in ("film", "text", "time", "listing")},
        **{name: scores[name].to_numpy() for name in ("p_positive", "sentiment", "trained_on")},
    )
    lists = scores["opinions"].combine_chunks()
    opinions = pa.Table.from_struct_array(lists.flatten())
    targets = opinions["target_term"].to_numpy()
    grouping = {target: aspects.of(target) for target in set(targets)}
    mentions = Mentions(
        review=pc.list_parent_indices(lists).to_numpy(),
        aspect=np.array([grouping[target] for target in targets], object),
        target=targets,
        opinion=opinions["opinion_term"].to_numpy(),
        is_praise=opinions["sentiment"].to_numpy() == "positive",
        confidence=opinions["confidence"].to_numpy(),
        spans=np.column_stack([opinions[name].to_numpy() for name in _SPANS]),
    )
    record = folders.read_description(pipeline.sources.scoring_model, "model")["record"]
    snapshot = pipeline.sources.reviews
    rates = ErrorRates.of(record["validation"])
    return Collection(
        reviews,
        mentions,
        aspects.names,
        ScoredStore(pipeline).model,
        rates,
        snapshot.titles,
        snapshot.shares,
    )


def _training(pipeline: Pipeline) -> dict[str, Any] | None:
    """The figures of the run that trained the model, if it was trained in this workspace."""
    page = training_report_path(pipeline.workspace, model_id(pipeline.sources.scoring_model))
    path = page.with_suffix(".json")
    if not path.exists():
        return None
    try:
        figures: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError:
        raise YingpingError(f"{path} is damaged. Delete it, and try again.") from None
    return figures
