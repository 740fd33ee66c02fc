"""Fit the odds that a rising phrase is news, and print `WEIGHTS` for yingping/changes/rising.py.

    python tools/fit_reasons.py REVIEWS.parquet...

It plants the tuning causes of benchmarks/causes.toml in the files' days.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from yingping.changes.reasons import says_something
from yingping.changes.rising import rising_phrases
from yingping.core.sides import GOOD

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from causes import trials

# The regression alone gives a reason on this share of days with nothing new.
CHANCE_DAYS = 0.06


def labelled(trial):
    """A row for each phrase that could be a reason: its features, its label and its weight."""
    rising = rising_phrases(trial.texts, trial.grades, trial.size)
    table, own = (
        pd.DataFrame(rising.features, dtype=float),
        zip(rising.words, rising.reviews, strict=True),
    )
    facts = [
        (
            says_something(words) and np.mean(trial.grades[rows] != GOOD) > 0.5,
            np.mean(["".join(words) in trial.said.get(row, "").lower() for row in rows]) > 0.6,
            len(words) == 1,
        )
        for words, rows in own
    ]
    is_told, is_planted, is_word = np.array(facts, bool).reshape(-1, 3).T
    # A whole planted sentence recurs only because the wordings are few, so it teaches nothing.
    weights = np.where(is_planted, is_word * 2 / max(np.sum(is_planted & is_word & is_told), 1), 1)
    return table.assign(is_planted=is_planted, weight=weights)[is_told]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    found = trials(parser.parse_args(arguments).files, "tuning", (0.05, 0.1), 3)
    tables = [(labelled(trial), not trial.said) for trial in found if trial.size <= 500]
    rows = pd.concat(table for table, _ in tables)
    truth, weights = rows.pop("is_planted"), rows.pop("weight")
    model = LogisticRegression(solver="newton-cholesky").fit(rows, truth, weights)
    fitted = pd.Series(model.coef_[0], rows.columns).round(2)
    best = [
        np.max(t[rows.columns].to_numpy() @ fitted, initial=-99)
        for t, is_chance in tables
        if is_chance
    ]
    fitted["constant"] -= np.quantile(best, 1 - CHANCE_DAYS)
    print(fitted.round(2).to_dict())


if __name__ == "__main__":
    main()
