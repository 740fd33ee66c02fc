"""Stored reviews joined to their scores, for `score`, `report` and `export`."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from flows.stages import SCORE
from storage.models import BUNDLED, ModelRegistry, model_id
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tasks.score import Scores
from yingping import folders
from yingping.opinions.aspects import Aspects


def ready_to_score(workspace: Workspace, overrides: Sequence[str], model: str | None) -> Pipeline:
    """`model` is an id, a folder or `bundled`. None means the current one."""
    pipeline = Pipeline(workspace, workspace.settings(overrides))
    pipeline.sources.require_reviews()
    if model:
        pipeline.sources.scoring_model = ModelRegistry(workspace).locate(model)
    folders.read_description(pipeline.sources.scoring_model, "model")
    return pipeline


def model_name(pipeline: Pipeline) -> str:
    folder = pipeline.sources.scoring_model
    return BUNDLED if folder == folders.BUNDLED_MODEL else model_id(folder)


def score_result(pipeline: Pipeline, state: str) -> dict[str, Any]:
    artifact = pipeline.artifacts[SCORE.name]
    counts = dict(artifact.summary)
    if state == "cached":
        counts |= {"scored": 0, "reused": counts["scored"] + counts["reused"]}
    return {"state": state, "model": model_name(pipeline), "folder": str(artifact.folder)} | counts


def up_to_date_scores(pipeline: Pipeline) -> Scores:
    """Scores what is missing. It does without Prefect, whose start takes longer than a film."""
    with pipeline.workspace.lock("score"):
        if artifact := pipeline.look_up(SCORE):
            artifact.mark_used()
        else:
            print(f"Scoring new reviews with the model {model_name(pipeline)}.", file=sys.stderr)
            artifact = pipeline.build(SCORE)
        return Scores(artifact.folder)


def with_scores(pipeline: Pipeline, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Each table with `p_positive`, `sentiment`, `trained_on`, and `opinions` as JSON text."""
    aspects = Aspects(pipeline.sources.aspects)
    scores = up_to_date_scores(pipeline)
    for table in tables:
        own = scores.of_texts(table["text"])
        opinions = [
            None
            if found is None
            else json.dumps([_as_record(text, each, aspects) for each in found], ensure_ascii=False)
            for text, found in zip(
                table["text"].to_pylist(), own["opinions"].to_pylist(), strict=True
            )
        ]
        for name in ("p_positive", "sentiment", "trained_on"):
            table = table.append_column(name, own[name])
        yield table.append_column("opinions", pa.array(opinions, pa.string()))


def _as_record(text: str, opinion: dict[str, Any], aspects: Aspects) -> dict[str, Any]:
    written = {
        name: text[opinion[f"{name}_start"] : opinion[f"{name}_end"]]
        for name in ("target", "opinion")
    }
    return {"aspect": aspects.of(opinion["target_term"]), **written, **opinion}
