"""A cold run beside one n-gram fit, a run with nothing to do, and 1% more reviews.

python benchmarks/pipeline.py REVIEWS.parquet [--test RATED] [--large MANY.parquet] [--weekly]
"""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Measured, command, seconds, stage_seconds
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from yingping.model.ngrams import fit_ngrams


def recombined(reviews: pd.DataFrame, count: int) -> pd.DataFrame:
    """New reviews as long as the old, made from pieces of ones with the same film and rating."""
    chance = random.Random(0)
    sample = reviews.reset_index(drop=True).sample(count, replace=True, random_state=0)
    pieces = [re.findall(r"[^，。！？ ]+[，。！？ ]*", text) or [text] for text in reviews.text]
    pools = defaultdict(list)
    for film, stars, own in zip(reviews.film, reviews.stars, pieces, strict=True):
        pools[film, stars] += own
    rows = zip(sample.index, sample.film, sample.stars, strict=True)
    # A number makes each text new, even where a film has only a piece or two to draw from.
    texts = [
        "".join(chance.choices(pools[film, stars], k=len(pieces[row]))) + f" {number}"
        for number, (row, film, stars) in enumerate(rows)
    ]
    return sample.assign(text=texts)


def add(reviews: pd.DataFrame, workspace: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        reviews.to_parquet(f"{folder}/reviews.parquet", index=False)
        command("import", f"{folder}/reviews.parquet", "--workspace", workspace)


def cold_run(reviews: pd.DataFrame, workspace: Path, *options: str) -> Measured:
    add(reviews, workspace)
    run = command("run", "--workspace", workspace, *options)
    print(
        f"Cold run of {len(reviews):,}: {run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU, "
        f"peak {run.peak_megabytes:.0f} MB\n  {stage_seconds(run)}",
        flush=True,
    )
    return run


def against_ngrams(reviews: pd.DataFrame, cold: Measured) -> None:
    texts, labels = reviews.text.tolist(), (reviews.stars > 3).to_numpy(np.int8)
    stock = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True),
        LogisticRegression(C=3, max_iter=1000),
    )
    fits = {
        "scikit-learn's": seconds(lambda: stock.fit(texts, labels)),
        "our": seconds(lambda: fit_ngrams(texts, labels, np.ones(len(texts)))),
    }
    for name, fit in fits.items():
        print(f"Against {name} n-gram fit of {fit:.1f} s: {cold.seconds / fit:.1f}x")


def reruns(reviews: pd.DataFrame, workspace: Path, cold: Measured) -> None:
    idle = command("run", "--workspace", workspace).seconds
    print(f"Nothing to do: {idle:.2f} s, {idle / cold.seconds:.1%} of the cold run")
    add(recombined(reviews, len(reviews) // 100), workspace)
    # One pass of one batch: only the first stages are timed here.
    brief = ["train.steps=1", "vectors.epochs=1", "hmm.iterations=0", "train.model=word2vec"]
    again = command("run", "--workspace", workspace, *(f"--set={each}" for each in brief))
    more, first = (sum(stage_seconds(r)[s] for s in ("clean", "parse")) for r in (again, cold))
    print(f"clean and parse of 1% more: {more:.1f} s, {more / first:.1%} of their cold time")


def weekly(reviews: pd.DataFrame, workspace: Path) -> None:
    """Continuing on 15,000 reviews of 28 films, reworded so that the bundled model has met none."""
    films = reviews.film.value_counts().index[:28]
    new = recombined(reviews[reviews.film.isin(films)].groupby("film").head(600), 15_470)
    for rows in (new[:15_000], new[15_000:15_450], new[15_450:]):
        add(rows, workspace)
        run = command("run", "--workspace", workspace, "--set=train.start_from=current")
        print(
            f"{len(rows):,} more: {run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU\n"
            f"  {stage_seconds(run)}\n  {run.result['decision']}",
            flush=True,
        )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("reviews", help="Parquet with film, text and stars; no three stars")
    options.add_argument("--test", help="rated reviews to score the cold run's model on")
    options.add_argument("--large", help="many more reviews, for a second cold run")
    options.add_argument("--keep", type=Path, help="a new folder to leave the workspaces in")
    options.add_argument("--weekly", action="store_true", help="time weekly retraining instead")
    arguments = options.parse_args()
    reviews = pd.read_parquet(arguments.reviews, columns=["film", "text", "stars"])
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        if arguments.weekly:
            weekly(reviews, folder / "weekly")
            return
        cold = cold_run(reviews, folder / "cold")
        against_ngrams(reviews, cold)
        if arguments.test:
            print(command("evaluate", arguments.test, "--model", cold.result["model"]).result)
        reruns(reviews, folder / "cold", cold)
        if arguments.large:
            many = pd.read_parquet(arguments.large, columns=["film", "text", "stars"])
            large = cold_run(many, folder / "large")
            print(
                f"{len(many) / len(reviews):.1f} times the reviews: "
                f"{large.seconds / cold.seconds:.1f}x the time, "
                f"{large.cpu_seconds / cold.cpu_seconds:.1f}x the CPU"
            )


if __name__ == "__main__":
    main()
