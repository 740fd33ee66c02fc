"""Fit yingping/bundled/themes/fitted.json to the bundled model. Run it whenever that changes.

    python benchmarks/summary_fit.py FOLDER

The folder holds train.parquet and more.parquet. No film in summary_labels/fitting_films.csv may be
one that the model trained on.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

import yingping
from yingping.summary import fitted
from yingping.summary.from_words import ErrorProfile, detailed_verdicts
from yingping.summary.passages import Passages
from yingping.summary.reviews import Reviews
from yingping.summary.shares import GRADES, grades_of
from yingping.summary.tables import scored_table

LABELS = Path(__file__).parent / "summary_labels"
SIDES = {"blame": -1, "neither": 0, "praise": 1}
MOST_OF_A_FILM = 200


def labelled_mentions(name, files, model):
    """The labels, their reviews, and the arguments of `Passages.features`."""
    labels = pd.read_csv(LABELS / name)
    reviews = pd.DataFrame([files[file].loc[row] for file, row in labels[["file", "row"]].values])
    labels["film"] = reviews.film.to_numpy()
    rows, _ = pd.factorize(reviews.text)
    own = reviews.drop_duplicates("text")[["text", "stars"]]
    return labels, Reviews(scored_table(own, model)), (rows, *labels[["start", "end"]].to_numpy().T)


def fit_sides(files, model):
    labels, reviews, places = labelled_mentions("fitting_mentions.csv", files, model)
    passages, sides = Passages(reviews, np.arange(len(reviews))), labels.side.map(SIDES).to_numpy()
    rated = passages.features(*places)
    reviews.stars[:] = np.nan
    features = np.vstack([rated, rated, passages.features(*places)])
    regression = LogisticRegression(C=0.3, fit_intercept=False, max_iter=1000)
    groups, truth = np.tile(labels.film, 3), np.tile(sides, 3)
    called = cross_val_predict(regression, features, truth, groups=groups, cv=GroupKFold(7))
    with_stars, _, without = (called == truth).reshape(3, -1).mean(axis=1)
    print(
        f"Sides of {len(sides)} mentions, films held out: {with_stars:.3f}; unrated {without:.3f}"
    )
    return regression.fit(features, truth).coef_.T


def judged_films(files, model):
    """For each film: its reviews' grades, their detailed verdicts, and their plain ones."""
    films = pd.read_csv(LABELS / "fitting_films.csv", dtype=str)
    reviews = pd.concat(files, names=["file"]).reset_index("file").merge(films)
    reviews = reviews.dropna(subset="stars").sample(frac=1, random_state=0)
    reviews = reviews.groupby("film").head(MOST_OF_A_FILM)
    reviews = reviews[~model.trained_on(reviews.text)].reset_index()
    judged = model.judge(reviews.text)
    grades, lengths = grades_of(reviews.stars.to_numpy()), reviews.text.str.len().to_numpy()
    detailed = detailed_verdicts(judged.p_positive, judged.p_stars, lengths)
    return [
        (grades[rows], detailed[rows], (judged.p_positive[rows, None] > 0.5).astype(float))
        for rows in reviews.groupby("film").indices.values()
        # Without one of these grades, it was crawled from only some listings.
        if len(rows) >= 90 and (grades[rows] == 1).mean() > 0.02 and (grades[rows] == 0).any()
    ]


def fit_profile(films):
    """From (grades, verdicts) for each film: the three arrays of an `ErrorProfile`.

    How grades differ is measured inside films. Across films there is one more effect: a review
    reads more kindly, whatever its stars, if its film is well liked.
    """
    grades = [np.eye(len(GRADES))[own] for own, _ in films]
    shares = np.array([own.mean(axis=0) for own in grades])
    verdicts = np.array([own.mean(axis=0) for _, own in films])
    inside = np.vstack([own - mean for own, mean in zip(grades, shares, strict=True)])
    spread = np.vstack([own - mean for (_, own), mean in zip(films, verdicts, strict=True)])
    means = np.linalg.lstsq(inside, spread, rcond=1e-6)[0]
    lean = np.array([[1, 1], [1, 0], [1, -1]])
    means += lean @ np.linalg.lstsq(shares @ lean, verdicts - shares @ means)[0]
    misses, unexplained = verdicts - shares @ means, spread - inside @ means
    sampling = unexplained.T @ unexplained / len(spread) * np.mean([1 / len(g) for g in grades])
    values, axes = np.linalg.eigh(misses.T @ misses / len(films) - sampling)
    between = axes @ np.diag(values.clip(min=1e-5)) @ axes.T
    return means, spread.T @ spread / len(spread), between


def errors_of(estimates, truths):
    """The mean error of all shares, and the part of the intervals that hold."""
    found = np.array([[list(vars(getattr(e, g)).values()) for g in GRADES] for e in estimates])
    misses = np.abs(found[..., 0] - truths)
    holds = (found[..., 1] <= truths) & (truths <= found[..., 2])
    width = (found[..., 2] - found[..., 1]).mean()
    by_grade = ", ".join(f"{g} {miss:.3f}" for g, miss in zip(GRADES, misses.mean(0), strict=True))
    return (
        f"mean error {misses.mean():.3f} ({by_grade}), {holds.mean():.0%} hold, width {width:.2f}"
    )


def fit_shares(films, record):
    numbers = {}
    truths = np.array([np.bincount(own[0], minlength=3) / len(own[0]) for own in films])
    for column, name in ((1, "shares"), (2, "any_model")):
        own = [(film[0], film[column]) for film in films]
        estimates = [
            ErrorProfile(True, *fit_profile(own[:at] + own[at + 1 :])).shares(v, np.ones(len(v)))
            for at, (_, v) in enumerate(own)
        ]
        print(f"{name}, each of {len(own)} films held out: {errors_of(estimates, truths)}")
        numbers[name] = fit_profile(own)
    grades, called = (np.concatenate([film[column] for film in films]) for column in (0, 2))
    high, low = called[grades == 0].mean(), called[grades == 2].mean()
    means, _, between = numbers["any_model"]
    names = ("means", "review_covariance", "film_covariance")
    return {
        "shares": dict(zip(names, numbers["shares"], strict=True))
        | {"validation": record["validation"]},
        "any_model": {"places": (means[:, 0] - low) / (high - low), "film_variance": between[0, 0]},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, model = parser.parse_args().folder, yingping.load()
    files = {
        name: pd.read_parquet(folder / name, columns=["film", "text", "stars"])
        for name in ("train.parquet", "more.parquet")
    }
    numbers = fit_shares(judged_films(files, model), model.record)
    numbers["sides"] = fit_sides(files, model)
    written = json.dumps(numbers, default=lambda array: array.astype(float).round(6).tolist())
    fitted.FILE.write_text(written + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
