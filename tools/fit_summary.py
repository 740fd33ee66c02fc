"""Fit a model's errors from film to film, and the weights that give a mention its side.

    python -m tools.fit_summary MODEL FOLDER [--labels LABELS]

Both go into the record in the model's own folder, but only the bundled model's weights are used.
FOLDER holds the files of reviews that the labels name. No film in fitting_films.csv may be one
that the model trained on.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

import yingping
from tools.describing import describe_again
from yingping.core.sides import GOOD
from yingping.summary.from_words import ErrorProfile, detailed_verdicts
from yingping.summary.in_memory import scored_table
from yingping.summary.passages import Passages
from yingping.summary.scored import Scored
from yingping.summary.shares import grades_by_stars

LABELS = Path(__file__).parents[1] / "benchmarks" / "summary_labels"
# In the order of `MENTION_SIDES`.
SIDES = {"blame": 0, "neither": 1, "praise": 2}
GRADES = ("good", "middling", "bad")
MOST_OF_A_FILM = 200


def labelled_mentions(path, files, model):
    """The labels, their reviews, and their rows, starts and ends."""
    labels = pd.read_csv(path)
    reviews = pd.DataFrame([files[file].loc[row] for file, row in labels[["file", "row"]].values])
    labels["film"] = reviews.film.to_numpy()
    rows, _ = pd.factorize(reviews.text)
    own = reviews.drop_duplicates("text")[["text", "stars"]]
    return labels, Scored(scored_table(own, model)), (rows, *labels[["start", "end"]].to_numpy().T)


def fit_sides(folder, files, model):
    labels, reviews, places = labelled_mentions(folder / "fitting_mentions.csv", files, model)
    passages, sides = Passages(reviews, np.arange(len(reviews))), labels.side.map(SIDES).to_numpy()
    asides = passages.asides(*places)
    rated = passages.features(*places, asides)
    reviews.stars[:] = np.nan
    features = np.vstack([rated, rated, passages.features(*places, asides)])
    regression = LogisticRegression(C=0.3, fit_intercept=False, max_iter=1000)
    groups, truth = np.tile(labels.film, 3), np.tile(sides, 3)
    called = cross_val_predict(regression, features, truth, groups=groups, cv=GroupKFold(7))
    with_stars, _, without = (called == truth).reshape(3, -1).mean(axis=1)
    print(
        f"Sides of {len(sides)} mentions, films held out: {with_stars:.3f}; unrated {without:.3f}"
    )
    return regression.fit(features, truth).coef_.T


def judged_films(folder, files, model):
    """For each film: its reviews' places in `GRADES`, and their detailed verdicts."""
    films = pd.read_csv(folder / "fitting_films.csv", dtype=str)
    reviews = pd.concat(files, names=["file"]).reset_index("file").merge(films)
    reviews = reviews.dropna(subset="stars").sample(frac=1, random_state=0)
    reviews = reviews.groupby("film").head(MOST_OF_A_FILM)
    reviews = reviews[~model.trained_on(reviews.text)].reset_index()
    judged = model.judge(reviews.text)
    grades, lengths = GOOD - grades_by_stars(reviews.stars.to_numpy()), reviews.text.str.len()
    detailed = detailed_verdicts(judged.p_positive, judged.p_stars[:, 2], lengths.to_numpy())
    return [
        (grades[rows], detailed[rows])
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
    found = np.array(estimates)
    misses = np.abs(found[..., 0] - truths)
    holds = (found[..., 1] <= truths) & (truths <= found[..., 2])
    width = (found[..., 2] - found[..., 1]).mean()
    by_grade = ", ".join(f"{g} {miss:.3f}" for g, miss in zip(GRADES, misses.mean(0), strict=True))
    return (
        f"mean error {misses.mean():.3f} ({by_grade}), {holds.mean():.0%} hold, width {width:.2f}"
    )


def fit_shares(films):
    truths = np.array([np.bincount(grades, minlength=3) / len(grades) for grades, _ in films])
    estimates = [
        ErrorProfile(True, *fit_profile(films[:at] + films[at + 1 :])).posterior(v, np.ones(len(v)))
        for at, (_, v) in enumerate(films)
    ]
    print(f"Shares, each of {len(films)} films held out: {errors_of(estimates, truths)}")
    names = ("means", "review_covariance", "film_covariance")
    return {
        name: own.round(6).tolist() for name, own in zip(names, fit_profile(films), strict=True)
    }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    options = parser.parse_args(arguments)
    model, labels = yingping.load(options.model), options.labels
    names = {name for path in labels.glob("fitting_*.csv") for name in pd.read_csv(path)["file"]}
    columns = ["film", "text", "stars"]
    files = {
        name: pd.read_parquet(options.folder / name, columns=columns) for name in sorted(names)
    }
    describe_again(
        options.model,
        errors_by_film=fit_shares(judged_films(labels, files, model)),
        mention_weights=fit_sides(labels, files, model).round(6).tolist(),
    )


if __name__ == "__main__":
    main()
