"""Precision and recall of opinions, on targets and on aspects.

    python benchmarks/opinions.py FOLDER
    python benchmarks/opinions.py FOLDER --labels tuning

FOLDER holds the review files whose rows the labels name. opinion_labels/ has the labels and the
matching rules. Fails if a figure is under its goal.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import yingping
from yingping.corpus.marks import ASPECT_LETTERS
from yingping.opinions import extract
from yingping.opinions.aspects import OTHER
from yingping.opinions.records import Opinion
from yingping.opinions.stars import is_credible

LABELS = Path(__file__).parent / "opinion_labels"
CLAUSE_LABELS = Path(__file__).parent / "clause_labels" / "reviews.tsv"
GOALS = {"targets": (0.865, 0.639), "aspects": (0.82, 0.72)}
_SENTIMENTS = {"+": "positive", "-": "negative", "0": "middling"}
Counts = tuple[int, int, int]
"""Of one review: right, found and labelled."""


def target_labels(name: str, folder: Path) -> pd.DataFrame:
    """`text`, `stars` and `opinions`."""
    lines = (LABELS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    file = "test.parquet" if name == "test" else "train.parquet"
    return _with_reviews(pd.DataFrame(map(json.loads, lines)).assign(file=file), folder)


def clause_labels(side: str, folder: Path) -> pd.DataFrame:
    """`text`, `stars` and `marks`."""
    path = LABELS / "aspects.tsv" if side == "test" else CLAUSE_LABELS
    labels = pd.read_csv(path, sep="\t", keep_default_na=False)
    labels = labels[labels["side"] == side]
    return _with_reviews(labels.assign(marks=labels["marks"].str.split()), folder)


def _with_reviews(labels: pd.DataFrame, folder: Path) -> pd.DataFrame:
    parts = [
        own.join(pd.read_parquet(folder / str(file), columns=["text", "stars"]), on="row")
        for file, own in labels.groupby("file")
    ]
    return pd.concat(parts).astype({"stars": float})


def count_targets(found: Sequence[Opinion], labels: Sequence[Sequence[int | str]]) -> Counts:
    """A find is right if it overlaps a label of its sentiment that no other find has taken."""
    finds = {(each.target_start, each.target_end, each.sentiment) for each in found if each.target}
    free = sorted((int(start), int(end), sentiment) for start, end, sentiment, *_ in labels)
    for start, end, sentiment in sorted(finds):
        for label in free:
            if start < label[1] and label[0] < end and sentiment == label[2]:
                free.remove(label)
                break
    return len(labels) - len(free), len(finds), len(labels)


def count_aspects(found: Sequence[Opinion], marks: Sequence[str]) -> Counts:
    """A find on an aspect that the review calls middling is neither right nor wrong."""
    gold = {(ASPECT_LETTERS[letter], _SENTIMENTS[mark[0]]) for mark in marks for letter in mark[1:]}
    middling = {aspect for aspect, sentiment in gold if sentiment == "middling"}
    gold -= {(aspect, "middling") for aspect in middling}
    finds = {(each.aspect, each.sentiment) for each in found if each.aspect != OTHER}
    finds = {find for find in finds if find in gold or find[0] not in middling}
    return len(finds & gold), len(finds), len(gold)


def credible(found: list[Opinion], stars: float) -> list[Opinion]:
    is_praise = np.array([each.sentiment == "positive" for each in found], bool)
    confidence = np.array([each.confidence for each in found])
    flags = is_credible(is_praise, confidence, np.full(len(found), stars))
    return [each for each, is_kept in zip(found, flags, strict=True) if is_kept]


def show(name: str, counts: Sequence[Counts]) -> tuple[float, float]:
    """With 95% intervals, from resampling reviews."""
    table = np.array(counts)
    draws = np.random.default_rng(0).integers(len(table), size=(2000, len(table)))
    (right, found, labelled), drawn = table.sum(axis=0), table[draws].sum(axis=1)
    low, high = np.quantile(drawn[:, :1] / drawn[:, 1:], [0.025, 0.975], axis=0)
    print(
        f"{name:<20} precision {right / found:.3f} ({low[0]:.2f}-{high[0]:.2f})  "
        f"recall {right / labelled:.3f} ({low[1]:.2f}-{high[1]:.2f})  "
        f"F1 {2 * right / (found + labelled):.3f}  {labelled} labels in {len(table)} reviews"
    )
    return right / found, right / labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", choices=["test", "tuning"], default="test")
    parser.add_argument("--model", help="A model's folder. Default: the bundled model.")
    arguments = parser.parse_args()
    targets = target_labels(arguments.labels, arguments.folder)
    side = "test" if arguments.labels == "test" else "validation"
    clauses = clause_labels(side, arguments.folder)

    model = yingping.load(arguments.model)
    on_targets, on_aspects = extract(targets["text"], model), extract(clauses["text"], model)
    scores = {
        "targets": show("targets", list(map(count_targets, on_targets, targets["opinions"]))),
        "aspects": show("aspects", list(map(count_aspects, on_aspects, clauses["marks"]))),
    }
    checked = map(credible, on_aspects, clauses["stars"])
    show("aspects, with stars", list(map(count_aspects, checked, clauses["marks"])))
    print(f"{np.mean([not own for own in on_aspects]):.0%} of those reviews have no opinion.")
    if missed := [name for name in GOALS if np.less(scores[name], GOALS[name]).any()]:
        sys.exit(f"Under the goal: {' and '.join(missed)}.")


if __name__ == "__main__":
    main()
