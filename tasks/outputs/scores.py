"""Stored reviews joined to their scores, for summaries, reports and exports."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from storage.artifacts import Artifact
from storage.models import ModelRegistry, model_name
from storage.reviews.snapshot import Snapshot
from storage.settings import Settings
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline
from tasks.outputs.score_table import ScoreTable
from tasks.score import score
from yingping.core import folders
from yingping.model.verdicts import expected_stars
from yingping.opinions.aspects import Aspects
from yingping.opinions.records import restore


@dataclass(frozen=True)
class ScoredStore:
    """One state of the store, seen through one model. Nothing is scored until it is asked for."""

    pipeline: Pipeline

    @property
    def workspace(self) -> Workspace:
        return self.pipeline.workspace

    @property
    def settings(self) -> Settings:
        return self.pipeline.settings

    @property
    def snapshot(self) -> Snapshot:
        return self.pipeline.sources.reviews

    @property
    def model_folder(self) -> Path:
        return self.pipeline.sources.scoring_model

    @property
    def model(self) -> str:
        return model_name(self.model_folder)

    @cached_property
    def record(self) -> dict[str, Any]:
        """How the model was trained, and its validation scores."""
        return dict(folders.read_description(self.model_folder, "model")["record"])

    @cached_property
    def aspects(self) -> Aspects:
        return Aspects(self.pipeline.sources.aspects)

    @cached_property
    def reviews(self) -> pa.Table:
        return pa.concat_tables(self.snapshot.tables())

    @cached_property
    def table(self) -> pa.Table:
        """`reviews`, with the columns of `yingping.model.analysis.SCHEMA` after their own."""
        scores = self.scores.of_texts(self.reviews["text"])
        names = [*self.reviews.column_names, *scores.column_names]
        return pa.table([*self.reviews.columns, *scores.columns], names)

    @cached_property
    def scores(self) -> ScoreTable:
        """Scores what is missing. It does without Prefect, whose start takes longer than a film."""
        with self.workspace.lock("score"):
            if not (artifact := self.pipeline.reuse(score, ())):
                print(f"Scoring new reviews with the model {self.model}.", file=sys.stderr)
                artifact = self.pipeline.build(score, ())
            return ScoreTable(artifact.folder)

    def result_if_cached(self) -> dict[str, Any] | None:
        with self.workspace.lock("score"):
            artifact = self.pipeline.reuse(score, ())
            return self.result(artifact, "cached") if artifact else None

    def result(self, artifact: Artifact, state: str) -> dict[str, Any]:
        """What the scoring flow returns."""
        counts = dict(artifact.summary)
        if state == "cached":
            counts |= {"scored": 0, "reused": counts["scored"] + counts["reused"]}
        return {"state": state, "model": self.model, "folder": str(artifact.folder)} | counts


def scored_reviews(
    workspace: Workspace, overrides: Sequence[str] = (), model: str | None = None
) -> ScoredStore:
    """`model` is an id, a folder or `bundled`. None means the current one."""
    pipeline = Pipeline.ready(workspace, overrides)
    pipeline.sources.scoring_model = ModelRegistry(workspace).choose(model)
    return ScoredStore(pipeline)


def with_scores(
    workspace: Workspace, overrides: Sequence[str], tables: Iterable[pa.Table]
) -> Iterator[pa.Table]:
    """Each table with its verdicts, and with `opinions` as JSON text."""
    store = scored_reviews(workspace, overrides)
    for table in tables:
        own = store.scores.of_texts(table["text"])
        opinions = [
            None
            if found is None
            else json.dumps(
                [vars(restore(text, each, store.aspects)) for each in found], ensure_ascii=False
            )
            for text, found in zip(
                table["text"].to_pylist(), own["opinions"].to_pylist(), strict=True
            )
        ]
        chances = np.array([each or [np.nan] * 5 for each in own["p_stars"].to_pylist()])
        for name in ("p_positive", "sentiment", "trained_on"):
            table = table.append_column(name, own[name])
        table = table.append_column("opinions", pa.array(opinions, pa.string()))
        stars = pa.array(expected_stars(chances.reshape(-1, 5)), from_pandas=True)
        yield table.append_column("stars_by_words", stars)
