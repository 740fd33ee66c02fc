"""Replay weeks of a source through the scheduled `retrain` flow, and score the model in use.

python benchmarks/retraining.py SOURCE KNOWN [--start FOLDER] [--weeks 10] [--reviews N] [--later N]

SOURCE is a Parquet file of reviews that the starting model has not seen, with `text`, `stars` or
`label`, and perhaps `film` and `date`. Whole films arrive in the order of their first dates, and
those without a date are left out. A file without films arrives by row. The last quarter of the
reviews is never stored. KNOWN is a file with `text` and `stars`, of a kind that the model knows.

The bundled model has seen every source that its card lists. Release 0.2.0's model has seen only
train and noisy, and `git archive 8d96bf1:yingping/bundled/model | tar x -C FOLDER` gives it.
"""

import argparse
import tempfile
from pathlib import Path
from time import monotonic, process_time

import numpy as np
import pandas as pd
import pyarrow as pa

import yingping
from flows.session import prefect_session
from storage.models import ModelRegistry
from storage.reviews import ReviewStore
from storage.workspace import Workspace
from yingping.core.arrays import Floats
from yingping.corpus.labels import NO_LABEL, balanced_weights, labels_from
from yingping.evaluation.lead import lead_over
from yingping.model.model import Model

STORED = 0.75


def read(path: Path) -> pd.DataFrame:
    reviews = pd.read_parquet(path).reindex(columns=["text", "stars", "label", "film", "date"])
    reviews["truth"] = labels_from(reviews.stars.to_numpy(float), reviews.label.to_numpy(float))
    return reviews.assign(film=None) if reviews.film.isna().all() else reviews


def in_turn(reviews: pd.DataFrame) -> pd.DataFrame:
    """Give each review a `turn`: the share of all reviews that arrive before its film."""
    if reviews.film.isna().all():
        return reviews.assign(turn=np.arange(len(reviews)) / len(reviews))
    films = reviews.groupby("film").date.agg(["min", "size"]).dropna()
    sizes = films.sort_values("min", kind="stable")["size"]
    turns = (sizes.cumsum() - sizes) / sizes.sum()
    return reviews.assign(turn=reviews.film.map(turns)).dropna(subset="turn")


class Yardstick:
    """Rated reviews that the starting model has not met, and what it made of them."""

    def __init__(self, reviews: pd.DataFrame, start: Path) -> None:
        model = yingping.load(start)
        self.reviews = reviews[(reviews.truth != NO_LABEL) & ~model.trained_on(reviews.text)]
        self.chances, self.opinions = self._read(model)

    def _read(self, model: Model) -> tuple[Floats, set[tuple[object, ...]]]:
        found = model.analyse(self.reviews.text)
        opinions = {
            (row, opinion.aspect, opinion.target, opinion.sentiment)
            for row, review in enumerate(found)
            for opinion in review.opinions
        }
        return np.array([review.p_positive for review in found]), opinions

    def describe(self, folder: Path) -> str:
        model, labels = yingping.load(folder), self.reviews.truth.to_numpy()
        chances, opinions = self._read(model)
        # A text that it has met since is no evidence.
        weights = balanced_weights(labels, ~model.trained_on(self.reviews.text) * 1.0)
        lead = lead_over(labels, chances, self.chances, self.reviews.film.to_numpy(object), weights)
        accuracy = np.average((chances >= 0.5) == labels, weights=weights)
        return (
            f"{accuracy:.1%} of {np.count_nonzero(weights):,}, {lead.estimate * 100:+.1f} points "
            f"({lead.low * 100:+.1f} to {lead.high * 100:+.1f}); of {len(self.opinions):,} "
            f"opinions, {len(self.opinions - opinions):,} went and "
            f"{len(opinions - self.opinions):,} came"
        )


def replay(workspace: Workspace, weeks: list[pd.DataFrame], known: Yardstick) -> None:
    from flows.retrain import retrain

    for number, week in enumerate(weeks, start=1):
        columns = week[["text", "stars", "label", "film"]].dropna(axis=1, how="all")
        ReviewStore(workspace).append(pa.Table.from_pandas(columns, preserve_index=False))
        started, cpu_started = monotonic(), process_time()
        result = retrain(str(workspace.root), continues=True)
        cost = f"{monotonic() - started:.0f} s, {process_time() - cpu_started:.0f} of CPU here"
        print(f"Week {number}, {len(week):,} reviews, {cost}. {result.decision}", flush=True)
        if result.model and result.is_current:
            print(f"    Known kind: {known.describe(result.model)}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("source", type=Path)
    options.add_argument("known", type=Path)
    options.add_argument("--start", type=Path, help="a model's folder, in place of the bundled one")
    options.add_argument("--weeks", type=int, default=10)
    options.add_argument("--reviews", type=int, help="store only a sample of this many")
    options.add_argument("--later", type=int, help="judge on a sample of this many later reviews")
    arguments = options.parse_args()
    source = in_turn(read(arguments.source))
    is_later = source.turn >= STORED
    stored = source[~is_later].sample(arguments.reviews or (~is_later).sum(), random_state=0)
    later = source[is_later].sample(arguments.later or is_later.sum(), random_state=0)
    weeks = [week for _, week in stored.groupby(stored.turn * arguments.weeks // STORED)]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.locate(folder)
        registry = ModelRegistry(workspace)
        if arguments.start:
            registry.use(registry.add(arguments.start))
        start = registry.choose()
        known = Yardstick(read(arguments.known), start)
        with prefect_session(workspace):
            replay(workspace, weeks, known)
        # The later reviews are looked at once, for the model that the user is left with.
        outcome = Yardstick(later, start).describe(registry.choose())
        since = f", from {later.date.dropna().min()} on" if later.date.notna().any() else ""
        print(f"Later reviews of {later.film.nunique()} films{since}: {outcome}")


if __name__ == "__main__":
    main()
