"""Build the bundled background counts and the bundled model's name classifier.

    python -m tools.build_themes train.parquet more.parquet ... [--output FOLDER]

Each file needs the columns `film` and `text`. It takes about a minute. The classifier reads the
bundled model's word vectors, so run it when that model changes.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tools.describing import describe_again
from yingping.core.keys import word_key
from yingping.text.normalise import normalise
from yingping.text.words import Segmenter
from yingping.topics.background import BACKGROUND_FILE, Background, short_keys, word_set
from yingping.topics.candidates import find_candidates
from yingping.topics.name_classifier import (
    HASHED_FEATURES,
    WEIGHTS_FILE,
    hashed_features,
    vector_features,
)
from yingping.topics.phrases import Phrases
from yingping.topics.text import FilmText

MOST_OF_A_FILM = 250
FEWEST_FILMS = 4
FEWEST_IF_UNLABELLED = 5


def count_phrases(films, output):
    phrases = [(each.hashes, each.uses) for each in (Phrases(FilmText(f), 1) for f in films)]
    hashes, uses = map(np.concatenate, zip(*phrases, strict=True))
    keys, rows, spread = np.unique(short_keys(hashes), return_inverse=True, return_counts=True)
    uses = np.bincount(rows, uses).clip(max=np.iinfo(np.uint16).max).astype(np.uint16)
    characters = sum(len(FilmText(film).text) for film in films)
    is_kept = spread >= FEWEST_FILMS
    counts = Background(keys[is_kept], uses[is_kept], np.array([characters]))
    save_file(vars(counts), output / BACKGROUND_FILE.name if output else BACKGROUND_FILE)
    print(f"{is_kept.sum():,} phrases from {len(films):,} films, {characters:,} characters")


def name_features(candidates):
    """[candidate, feature], in the order of the weights."""
    hashed = sparse.csr_array(hashed_features(candidates), (len(candidates.terms), HASHED_FEATURES))
    vectors = np.hstack(list(vector_features(candidates).swapaxes(0, 1)))
    return sparse.hstack([hashed, sparse.csr_array(vectors)], "csr")


def fit_names(films, output):
    names = word_set("names.txt")
    labelled = names | word_set("not_names.txt")
    features, terms, times = [], [], Counter()
    for film in films:
        candidates, rows = find_candidates(FilmText(film), 3), []
        for row, term in enumerate(candidates.terms):
            # Every likely name with this many reviews was read, so the rest are no names.
            is_read = candidates.reviews[row] >= FEWEST_IF_UNLABELLED
            if times[term] < (3 if term in labelled else is_read):
                times[term] += 1
                rows.append(row)
                terms.append(term)
        features.append(name_features(candidates)[rows])
    features = sparse.vstack(features).tocsr()
    features.indices, features.indptr = sparse.safely_cast_index_arrays(features)
    is_name = np.array([term in names for term in terms])
    is_held_out = np.array([word_key(term) % 4 == 0 for term in terms])
    model = LogisticRegression(C=1.5, fit_intercept=False, solver="liblinear", random_state=0)
    called = model.fit(features[~is_held_out], is_name[~is_held_out]).predict(features[is_held_out])
    truth = is_name[is_held_out]
    print(f"Unseen names: precision {truth[called].mean():.2f}, recall {called[truth].mean():.2f}")
    weights = model.fit(features, is_name).coef_[0].astype(np.float16)
    save_file({"weights": weights}, output / WEIGHTS_FILE.name if output else WEIGHTS_FILE)
    if not output:
        describe_again(WEIGHTS_FILE.parent)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--output", type=Path, help="Default: where the package keeps them.")
    options = parser.parse_args(arguments)
    files = options.files
    reviews = pd.concat(pd.read_parquet(file, columns=["film", "text"]) for file in files)
    reviews = reviews[reviews.text.str.len().between(12, 400)].sample(frac=1, random_state=0)
    by_film, cut = reviews.groupby("film").head(MOST_OF_A_FILM).groupby("film"), Segmenter().cut
    films = [cut(list(map(normalise, own.text))) for _, own in by_film]
    count_phrases(films, options.output)
    fit_names([film for film in films if len(film) >= 40], options.output)


if __name__ == "__main__":
    main()
