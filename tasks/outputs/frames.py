"""Stages' outputs as DataFrames, for notebooks."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from storage.artifacts import Artifact, ArtifactStore
from storage.reviews import ReviewStore
from storage.shards import read_shard, read_shards, read_table, shard_paths, shard_rows
from storage.summaries import TABLES
from storage.workspace import Workspace
from tasks.outputs.scores import ScoreTable
from tasks.outputs.words import stored_vectors
from yingping import load
from yingping.core import folders
from yingping.core.errors import YingpingError
from yingping.frames import item_frame
from yingping.hmm.features import Features
from yingping.hmm.mhmm import Hmm
from yingping.hmm.symbol_names import names_from_pairs
from yingping.hmm.tables import HmmTables, feature_frame, parameter_frame
from yingping.parser.pairs import Pairs
from yingping.parser.parses import Parses


def load_stage(stage: str, workspace: str | Path | None = None) -> pd.DataFrame:
    """The stage's output from the last run that built or used it. Nothing is run."""
    outputs = _Outputs(Workspace.locate(workspace))
    artifact = outputs.latest(stage)
    match stage:
        case "clean":
            table = read_table(artifact / "reviews.parquet")
            names = ["id", "film", "text", "normalised", "stars", "label", "source"]
            return table.select(names).to_pandas().set_index("id")
        case "split":
            sides = read_table(artifact / "sides.parquet").to_pandas().drop(columns="key")
            return sides.set_axis(outputs.ids(artifact))
        case "parse" | "pairs" | "features":
            items = pd.concat(outputs.items(artifact))
            return items.set_axis(outputs.ids(artifact).take(items.index))
        case "vectors":
            words, vectors = stored_vectors(artifact)
            return pd.DataFrame(vectors, pd.Index(words, name="word"))
        case "hmm":
            return parameter_frame(Hmm.load(artifact.folder), outputs.symbols(artifact))
        case "train":
            record = folders.read_description(artifact / "model", "model")["record"]
            return pd.DataFrame(record["history"])
        case "summarise":
            return load_summary(workspace)["mentions"]
        case "score":
            return outputs.scored(artifact)
    if tables := [name for name in artifact.files if name.endswith(".parquet")]:
        return pd.concat([read_table(artifact / name).to_pandas() for name in tables])
    return pd.json_normalize(dict(artifact.summary))


def load_summary(workspace: str | Path | None = None) -> dict[str, pd.DataFrame]:
    """The tables of the last summary: films, topics, periods, reviews and mentions."""
    artifact = _Outputs(Workspace.locate(workspace)).latest("summarise")
    stored = (name for name in TABLES if f"{name}.parquet" in artifact.files)
    return {name: read_table(artifact / f"{name}.parquet").to_pandas() for name in stored}


def load_hmm(workspace: str | Path | None = None) -> HmmTables:
    """The tables of the last model trained here, with every symbol named from its own pairs."""
    outputs = _Outputs(Workspace.locate(workspace))
    trained = outputs.latest("train")
    model = load(trained / "model")
    # A continued model's symbols come from pairs that this workspace never held.
    if "hmm" not in trained.recipe["input"] or trained.summary.get("origin"):
        return HmmTables(model)
    return HmmTables(model, outputs.symbols(outputs.upstream(trained, "hmm")))


class _Outputs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, ArtifactStore(workspace)

    def latest(self, stage: str) -> Artifact:
        stored = sorted(path.name for path in self._store.root.glob("*") if path.is_dir())
        artifact = next(self._store.recent(stage), None) if stage in stored else None
        if artifact is None:
            raise YingpingError(
                f"The workspace {self._workspace.root} has no output of a stage {stage}. It has "
                f"{', '.join(stored) or 'none'}. `yingping run` and `yingping report` make them."
            )
        if name := artifact.damaged_file():
            raise YingpingError(f"{artifact / name} is damaged. Run its command again to mend it.")
        return artifact

    def upstream(self, artifact: Artifact, stage: str) -> Artifact:
        """Find the exact output that `artifact` was made from, as a newer one has other rows."""
        inputs = artifact.recipe["input"]
        step = next(name for name in (stage, "split", "parse") if name in inputs)
        for candidate in self._store.recent(step):
            if candidate.digest == inputs[step] and not candidate.damaged_file():
                return candidate if step == stage else self.upstream(candidate, stage)
        raise YingpingError(
            f"The output of {step} that {artifact.stage} was made from is gone. "
            "Run `yingping run` to bring both up to date."
        )

    def ids(self, artifact: Artifact) -> pd.Index:
        reviews = read_table(self.upstream(artifact, "clean") / "reviews.parquet", ["id"])
        return pd.Index(reviews["id"].to_pylist(), name="id")

    def symbols(self, hmm: Artifact) -> pd.Index:
        batches = (pairs for _, pairs in read_shards(Pairs, self.upstream(hmm, "pairs").folder))
        return pd.Index(names_from_pairs(Hmm.load(hmm.folder), batches), name="symbol")

    def items(self, artifact: Artifact) -> Iterator[pd.DataFrame]:
        """Each shard's words or pairs, indexed by their review's row among the cleaned ones."""
        if artifact.stage == "features":
            symbols = self.symbols(self.upstream(artifact, "hmm"))
            pairs = self.upstream(artifact, "pairs")
        for index, path in enumerate(shard_paths(artifact.folder)):
            if artifact.stage == "features":
                shards = read_shard(Pairs, pairs / path.name), read_shard(Features, path)
                frame = feature_frame(*shards, symbols)
            elif artifact.stage == "parse":
                frame = item_frame(read_shard(Parses, path))
            else:
                frame = item_frame(read_shard(Pairs, path))
            yield frame.set_axis(frame.index + shard_rows(index).start)

    def scored(self, artifact: Artifact) -> pd.DataFrame:
        """Join the stored reviews to their scores by text hash, and drop unscored ones."""
        own = ScoreTable(artifact.folder).beside(ReviewStore(self._workspace).read())
        scored = own.filter(own["text_key"].is_valid()).drop_columns("text_key")
        return scored.to_pandas().set_index("id")
