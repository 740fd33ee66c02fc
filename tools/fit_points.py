"""Fit the small networks behind key points, and score them on the films that are held out.

    python -m tools.fit_points FOLDER [--labels LABELS] [--output FILE]

FOLDER holds the files of reviews that the labels name. Run it when the bundled model, or
the lexicon, changes. The weights in use choose which examples the new ones learn from.
"""

import argparse
import json
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

import yingping
from tools.describing import describe_again
from tools.matcher import fitted_matcher
from yingping.core.sides import SIDES
from yingping.summary.facts import FilmFacts
from yingping.summary.in_memory import scored_table
from yingping.summary.passages import Passages
from yingping.summary.scored import Scored
from yingping.summary.tables import Topic
from yingping.summary.talk import Talk
from yingping.topics import networks, wordings
from yingping.topics.choice import Choice
from yingping.topics.claims import Claims
from yingping.topics.ideas import Idea, Kind
from yingping.topics.side import Side
from yingping.topics.statements import SIGNS, Statements
from yingping.topics.subjects import as_term
from yingping.topics.text import FilmText

LABELS = Path(__file__).parents[1] / "benchmarks" / "point_labels"
# Each film is also read as if it were small, so that the networks meet small films too.
SIZES = (1500, 50)
ENSEMBLE = 3
LIKELY, LEAST_OVERLAP = 0.35, 0.2
# Each step of the choice teaches with this many of its best wordings.
RIVALS = 40


@dataclass
class View:
    """One side of a film, as its first few reviews show it."""

    side: Side
    is_held_out: bool
    rows: np.ndarray
    """Each review's row in its file."""
    is_read: np.ndarray
    """For each review, whether the labeller read it."""
    points: list[dict]
    claims: pd.DataFrame
    """Each has its `text`, and its place among the statements' sentences as `sentence`."""


def numbers(text):
    return [int(each) for each in text.split()]


def views(labels, folder, model):
    main_points = json.loads((labels / "points.json").read_bytes())
    rated = pd.read_csv(labels / "wordings.csv", dtype={"film": str, "reviews": str})
    films = pd.read_csv(labels / "films.csv", dtype={"film": str, "read": str})
    files = {name: pd.read_parquet(folder / name) for name in films.file.unique()}
    for film in films.itertuples():
        reviews, own = files[film.file], rated[rated.film == film.film]
        read, others = numbers(film.read), reviews.index[reviews.film == film.film]
        # If low stars were favoured in the draw, the main points hold only for those read.
        others = others if film.is_random else ()
        rows = pd.unique(np.array([*read, *own.row, *others]))[: SIZES[0]]
        table = scored_table(reviews.loc[rows, ["text", "stars"]], model)
        own = labelled_claims(own, main_points[film.film], rows, table)
        sentences = [Topic("point", each.text, [], side=each.side) for each in own.itertuples()]
        for size in SIZES:
            passages = Passages(Scored(table[:size]), np.arange(len(rows[:size])))
            statements = Talk(passages, FilmFacts(film.film, film.film), sentences).statements
            for side in SIGNS:
                yield View(
                    Side(statements, side),
                    bool(film.is_held_out),
                    rows[:size],
                    np.isin(rows[:size], read),
                    [each for each in main_points[film.film] if each["side"] == SIDES[side]],
                    own[own.side == SIDES[side]],
                )


def labelled_claims(rated, main_points, rows, table):
    """The rated wordings, and the main points' claims, which are like a user's own sentences."""
    columns = table.select(["text", "clauses"]).to_pydict().values()
    written = {
        (row, clause["start"]): text[clause["start"] : clause["end"]]
        for row, text, clauses in zip(rows, *columns, strict=True)
        for clause in clauses
    }
    places = zip(rated.row, rated.start, strict=True)
    texts = [wordings.as_wording(written.get(place, "")) for place in places]
    rated = rated.assign(text=texts, reviews=rated.reviews.map(numbers, na_action="ignore"))
    main = pd.DataFrame(main_points).rename(columns={"claim": "text"}).assign(label=2)
    claims = pd.concat([rated.dropna(subset="text"), main], ignore_index=True)
    return claims.assign(sentence=claims.index)


def side_examples(labels, folder, model):
    """Whether a clause takes a side on a term. These labels are of single reviews of many films."""
    labels = pd.read_csv(labels / "sides.csv")
    files = {name: pd.read_parquet(folder / name) for name in labels.file.unique()}
    labels["text"] = [files[file].text[row] for file, row in labels[["file", "row"]].to_numpy()]
    labels["review"], texts = pd.factorize(labels.text)
    reviews, rows = Scored(scored_table(list(texts), model)), np.arange(len(texts))
    named = labels[labels.is_person == 1].itertuples()
    names = sorted({as_term(each.text[each.start : each.end]) for each in named})
    people = {name: Idea(Kind.PERSON, name) for name in names}
    text = FilmText(reviews.words(rows), reviews.text.tolist())
    own = Statements(
        text, reviews.clauses(rows), reviews.opinions(rows), reviews.ratings(rows), people, []
    )
    places = {"review": text.review_at(own.hits.start), "start": text.as_typed(own.hits)[0]}
    labels = labels.merge(pd.DataFrame(places).drop_duplicates().reset_index(names="at"))
    of_sides = {SIDES[side]: own.features(side) for side in SIGNS}
    features = [of_sides[side][at] for side, at in labels[["side", "at"]].to_numpy()]
    return np.array(features), labels.label


def keyword_examples(view):
    """Whether a term is among the keywords of a main point."""
    own = view.side.statements
    terms, features = view.side.keyword_features()
    keywords = [word.lower() for each in view.points for word in each["keywords"]]
    is_key = [any(word in own.terms[at] for word in keywords) for at in terms]
    return features, np.array(is_key, bool)


def merit_examples(view):
    """A wording's label of 0, 1 or 2 counts as that many successes in two tries."""
    own = view.side.statements
    places = pd.DataFrame({"row": view.rows[own.review], "start": own.clauses.start})
    rated = view.claims.merge(places.reset_index(names="clause"))
    bags = own.sentence_bags[rated.sentence.to_numpy()]
    features = wordings.merit_features(view.side, rated.clause.to_numpy(), list(rated.text), bags)
    return np.vstack([features, features]), np.append(rated.label > 0, rated.label > 1)


def match_examples(view):
    """The arguments of `Matcher.forward`, for the view's labelled claims."""
    own, asked = view.side.statements, view.claims.dropna(subset="reviews").query("label > 0")
    sentences, clauses = asked.sentence.to_numpy(), np.flatnonzero(view.is_read[own.review])
    claims = Claims(view.side, own.sentences[sentences], own.sentence_bags[sentences])
    claim, row, features = claims.features(clauses)
    review = own.review[clauses[row]]
    pairs = np.column_stack([claim, view.rows[review]])
    pairs, pair = np.unique(pairs, axis=0, return_inverse=True)
    makers = list(map(set, asked.reviews))
    parts = (
        own.sentence_bags[sentences],
        own.bags.of_clauses[clauses],
        own.bags.of_reviews[: view.is_read.sum()],
    )
    bags = sparse.vstack(parts).tocoo()
    words, word = np.unique(bags.col, return_inverse=True)
    wider = np.where(claims.names_someone[claim], row, len(clauses) + review)
    example = {
        "features": features.astype(np.float16),
        "profiles": view.side.profiles[clauses],
        "claim": claim,
        "row": row,
        "wider": wider,
        "sizes": [part.shape[0] for part in parts],
        "words": words,
        "bags": np.array([bags.row, word]),
        "pair": pair,
        "makes": np.array([row in makers[at] for at, row in pairs.tolist()], np.float32),
    }
    return {name: torch.as_tensor(each) for name, each in example.items()}


def worth_examples(view):
    """At each step of the choice, whether a wording puts a main point that is still missing.

    It does if it has the point's keyword, and is made by many of the same reviews.
    """
    own, found = view.side.statements, wordings.find_wordings(view.side)
    choice = Choice(found, Claims(view.side, found.ideas, found.bags))
    reviews, chosen = own.review[own.sample], choice.chosen([], [])
    made = (choice.chances > LIKELY) & view.is_read[reviews]
    has_keyword, is_alike = np.zeros((2, len(found.text), len(view.points)), bool)
    for at, point in enumerate(view.points):
        is_maker = np.isin(view.rows[reviews], point["reviews"])
        sizes = made.sum(1) + len(np.unique(reviews[is_maker]))
        is_alike[:, at] = 2 * (made & is_maker).sum(1) >= LEAST_OVERLAP * sizes.clip(min=1)
        keywords = [each.lower() for each in point["keywords"]]
        has_keyword[:, at] = [any(w in text.lower() for w in keywords) for text in found.text]
    features, labels = [], []
    for before in (chosen[:step] for step in range(len(chosen) + 1)):
        rows = np.lexsort((-choice.worth(before), ~choice.is_open(before)))[:RIVALS]
        features.append(choice.features(before)[rows].astype(np.float32))
        labels.append((has_keyword & is_alike & ~has_keyword[before].any(0)).any(1)[rows])
    return np.vstack(features), np.concatenate(labels)


def fit(name, examples, all_views, width, penalty, epochs):
    """Several networks are fitted and set side by side as one, which gives their mean log odds."""
    (features, labels), held_out = (
        [np.concatenate(part) for part in zip(*map(examples, own), strict=True)]
        for own in parted(all_views)
    )
    options = {"alpha": penalty, "max_iter": epochs, "learning_rate_init": 0.002}
    fitted = [MLPClassifier((width,), random_state=seed, **options) for seed in range(ENSEMBLE)]
    # Stopping before they converge keeps them from learning the films by heart.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for each in fitted:
            each.fit(features, labels)
    hidden = np.hstack([m.coefs_[0] for m in fitted]), np.hstack([m.intercepts_[0] for m in fitted])
    weights = np.vstack([m.coefs_[1] for m in fitted]) / ENSEMBLE
    use(name, [hidden, (weights, np.mean([m.intercepts_[1] for m in fitted], 0))])
    tell(name, len(labels), held_out[1], networks.predict(name, held_out[0]))


def fit_matches(all_views):
    fitting, held_out = (
        [each for each in map(match_examples, own) if len(each["makes"])]
        for own in parted(all_views)
    )
    matcher = fitted_matcher(fitting)
    # The gists that chose the examples are those of the projection that is now replaced.
    for view in all_views:
        vars(view.side.statements.bags).pop("gists", None)
    for name, layers in matcher.layers().items():
        use(name, layers)
    odds = torch.cat([matcher(**each).detach() for each in held_out])
    labels = torch.cat([each["makes"] for each in held_out])
    tell("matches", sum(len(each["makes"]) for each in fitting), labels, odds)


def parted(all_views):
    """The views to fit on, and those that are held out."""
    return ([v for v in all_views if v.is_held_out == wanted] for wanted in (False, True))


def tell(name, examples, labels, scores):
    auc = roc_auc_score(labels, scores)
    print(f"{name}: {examples:,} examples, and an AUC of {auc:.3f} on films held out")


def use(name, layers):
    """Each network's examples are made with the networks that were fitted before it."""
    networks.all_layers()[name] = [[each.astype(np.float32) for each in own] for own in layers]


def as_lists(weights):
    return weights.astype(float).round(3).tolist()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--output", type=Path, default=networks.WEIGHTS_FILE)
    options, model = parser.parse_args(arguments), yingping.load()
    examples = side_examples(options.labels, options.folder, model)
    sides = LogisticRegression(max_iter=1000).fit(*examples)
    use("sides", [(sides.coef_.T, sides.intercept_)])
    all_views = list(views(options.labels, options.folder, model))
    fit("keywords", keyword_examples, all_views, 24, 0.002, 12)
    fit_matches(all_views)
    fit("merits", merit_examples, all_views, 24, 0.02, 14)
    fit("worths", worth_examples, all_views, 24, 0.02, 6)
    weights = json.dumps(networks.all_layers(), default=as_lists, separators=(",", ":"))
    options.output.write_text(weights + "\n", encoding="utf-8")
    if options.output == networks.WEIGHTS_FILE:
        describe_again(options.output.parent)
    networks.all_layers.cache_clear()


if __name__ == "__main__":
    main()
