"""Fit the two regressions behind key points: a statement's side, and a wording's merit.

    python tools/fit_points.py FOLDER [--labels LABELS] [--output FILE]

FOLDER holds the files of reviews that the labels name. Run it when the bundled model changes.
"""

import argparse
import json
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

import yingping
from yingping.core.sides import SIDES
from yingping.summary.in_memory import scored_table
from yingping.summary.scored import Scored
from yingping.topics import wordings
from yingping.topics.ideas import Idea, Kind
from yingping.topics.statements import WEIGHTS_FILE, Statements
from yingping.topics.subjects import as_term
from yingping.topics.text import FilmText

LABELS = Path(__file__).parents[1] / "benchmarks" / "point_labels"
FEWEST_USES = 4


def read(path, folder, model):
    """The labels, each with its review's place, and the statements of those reviews."""
    labels = pd.read_csv(path)
    files = {name: pd.read_parquet(folder / name) for name in labels.file.unique()}
    rows = labels[["file", "row"]].to_numpy()
    labels[["film", "text"]] = [files[file].loc[row, ["film", "text"]] for file, row in rows]
    labels["review"], texts = pd.factorize(labels.text)
    reviews, rows = Scored(scored_table(list(texts), model)), np.arange(len(texts))
    named = labels[labels.is_person == 1] if "is_person" in labels else labels[:0]
    names = {as_term(each.text[each.start : each.end]) for each in named.itertuples()}
    people = {name: Idea(Kind.PERSON, name) for name in sorted(names)}
    text = FilmText(reviews.words(rows), reviews.text.tolist())
    return labels, Statements(text, reviews.clauses(rows), reviews.opinions(rows), people)


def at_places(labels, reviews, starts):
    """The labels that stand at one of these places, each with that place's number as `at`."""
    places = pd.DataFrame({"review": reviews, "start": starts, "at": np.arange(len(starts))})
    return labels.merge(places.drop_duplicates(["review", "start"]))


def fit(name, regression, labels, features):
    method = "decision_function" if hasattr(regression, "decision_function") else "predict"
    folds = GroupKFold(min(5, labels.film.nunique()))
    held_out = cross_val_predict(
        regression, features, labels.label, groups=labels.film, cv=folds, method=method
    )
    aucs = [roc_auc_score(labels.label > each, held_out) for each in range(labels.label.max())]
    print(f"{name}: {len(labels):,} labels. AUC at each step, films held out: {np.round(aucs, 3)}")
    return regression.fit(features, labels.label).coef_.ravel()


def fit_sides(labels, statements):
    text, hits = statements.text, statements.hits
    labels = at_places(labels, text.review_at(hits.start), text.as_typed(hits)[0])
    of_sides = {side: statements.features(SIDES.index(side)) for side in labels.side.unique()}
    features = np.array([of_sides[side][at] for side, at in labels[["side", "at"]].to_numpy()])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    return fit("Sides", regression, labels, features).round(3).tolist()


def fit_wordings(labels, statements):
    labels = at_places(labels, statements.review, statements.clauses.start)
    labels["wording"] = [wordings.standing_alone(statements.written(at)) for at in labels["at"]]
    labels = labels.dropna(subset="wording")
    rows = [
        wordings.features(statements, SIDES.index(side), at, wording)
        for side, at, wording in labels[["side", "at", "wording"]].to_numpy()
    ]
    uses, vectoriser = Counter(chain.from_iterable(rows)), DictVectorizer()
    rows = [{name: row[name] for name in row if uses[name] >= FEWEST_USES} for row in rows]
    regression = Ridge(0.5, fit_intercept=False)
    found = fit("Wordings", regression, labels, vectoriser.fit_transform(rows))
    return dict(zip(vectoriser.feature_names_, found.round(2).tolist(), strict=True))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    options, model = parser.parse_args(arguments), yingping.load()
    weights = {
        name: fitting(*read(options.labels / f"{name}.csv", options.folder, model))
        for name, fitting in (("sides", fit_sides), ("wordings", fit_wordings))
    }
    options.output.write_text(json.dumps(weights, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
