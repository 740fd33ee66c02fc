"""Summaries and reports of a workspace. They start no Prefect server, which would be slow."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from flows.stages import Reading, detecting, reading, summarising
from storage.atomic import replacing
from storage.corrections import Corrections
from storage.models import model_name
from storage.summaries import read_summaries
from storage.workspace import Workspace
from tasks.choosing_films import choose_films
from tasks.engine.pipeline import Pipeline
from tasks.outputs.scores import ScoreTable
from tasks.score import score
from yingping.core.errors import YingpingError
from yingping.core.platforms import platform_name
from yingping.opinions.aspects import Aspects
from yingping.render.wording import Wording
from yingping.summary.tables import FilmSummary

if TYPE_CHECKING:
    from yingping.render.news import FilmNews

_FORMATS = {".html": ".html", ".htm": ".html", ".xlsx": ".xlsx", ".docx": ".docx"}
_MOST_RIVALS = 5


def summaries(
    pipeline: Pipeline, films: str | Sequence[str] = (), platform: str | None = None
) -> list[FilmSummary]:
    """Summarise the films that the user names, or else all of them."""
    return read_summaries(summarising(pipeline, _asked(pipeline, films, platform)).folder)


def news(pipeline: Pipeline, say: Wording) -> "list[FilmNews]":
    """Each film's summary, together with what changed in it."""
    # Imported here because it brings SciPy, which a stored summary does not need.
    from tasks.outputs.changes import read_news

    summary = summarising(pipeline, Reading())
    return read_news(summary, detecting(pipeline, summary), say)


def write_report(
    workspace: str | Path | None = None,
    overrides: Sequence[str] = (),
    film: str | Sequence[str] | None = None,
    output: str | Path | None = None,
    model: str | None = None,
    overwrite: bool = False,
    platform: str | None = None,
) -> dict[str, Any]:
    """Write a report. `film` is one or several ids, titles, parts of titles or Douban addresses."""
    from storage.files.outputs import check_output

    # Every mistake in the arguments is found before any review is scored.
    pipeline = Pipeline.ready(Workspace.locate(workspace), overrides, model)
    asked = _asked(pipeline, () if film is None else film, platform)
    if output is None:
        names = "".join("-" + re.sub(r"[^\w-]+", "_", key)[:50] for key in asked.films or ())
        output = pipeline.workspace.reports / f"report{names[:60]}.html"
    target = check_output(output, pipeline.workspace, overwrite=overwrite)
    if target.is_dir() or not (suffix := _FORMATS.get(target.suffix.lower())):
        raise YingpingError(
            f"{target} is no name for a report. End it with one of {', '.join(_FORMATS)}."
        )
    if suffix == ".docx":
        asked = _film_and_rivals(pipeline, asked)
    rendered = reading(pipeline, asked, [suffix])
    with replacing(target) as partial:
        shutil.copyfile(rendered / f"report{suffix}", partial)
    return {"file": target, **rendered.summary, "model": model_name(pipeline.sources.scoring_model)}


def with_scores(
    workspace: Workspace, overrides: Sequence[str], tables: Iterable[pa.Table]
) -> Iterator[pa.Table]:
    """Add verdicts and opinions to each table of stored reviews, for `export --scores`."""
    pipeline = Pipeline.ready(workspace, overrides)
    aspects, verdicts = Aspects(pipeline.sources.aspects), Corrections.load(workspace).verdicts()
    scores = ScoreTable(score(pipeline).folder)
    return (scores.for_export(table, aspects, verdicts) for table in tables)


def _film_and_rivals(pipeline: Pipeline, asked: Reading) -> Reading:
    """Choose a .docx report's film and rivals, and refuse if the choice is ambiguous."""
    snapshot = pipeline.sources.reviews
    stored = snapshot.table.select(["film", "platform"])
    if asked.platform:
        stored = stored.filter(pc.field("platform") == asked.platform)
    known = set(stored["film"].unique().to_pylist())
    keys = asked.films or list(known - {None})
    if not asked.films and len(keys) > 1:
        keys = choose_films(snapshot, pipeline.settings.brief.films)
    if known != {None} and not 0 < len(keys) <= 1 + _MOST_RIVALS:
        raise YingpingError(
            f"A .docx report is on one film and up to {_MOST_RIVALS} rivals. "
            "Name yours with --film, and then each rival with another --film."
        )
    for key in (key for key in keys if key not in known):
        raise YingpingError(
            f"No review of {snapshot.titles.get(key, key)} is from {asked.platform}."
        )
    return replace(asked, films=keys or None)


def _asked(pipeline: Pipeline, films: str | Sequence[str], platform: str | None) -> Reading:
    snapshot = pipeline.sources.reviews
    keys = choose_films(snapshot, films)
    Aspects(pipeline.sources.aspects)  # The user's grouping may be faulty.
    if platform is None:
        return Reading(keys or None)
    stored = {platform_name(name): name for name in snapshot.platforms.unique().to_pylist()}
    if not (name := stored.get(platform_name(platform))):
        raise YingpingError(
            f"No stored review is from {platform!r}. Choose among: {', '.join(stored.values())}."
        )
    return Reading(keys or None, name)
