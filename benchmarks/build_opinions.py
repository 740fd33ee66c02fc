"""Rebuild yingping/bundled/opinions.

    python benchmarks/build_opinions.py train.parquet noisy.parquet

Each file has `film`, `text` and `stars`. Polarity and word vectors are learned from all of them.
The first is also the one whose rows opinion_labels/training.jsonl names.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from opinions import read_labels

from yingping.corpus.labels import NO_LABEL, labels_from
from yingping.corpus.split import film_weights
from yingping.opinions.extractor import Extractor
from yingping.opinions.fit import fit_networks
from yingping.opinions.places import BUNDLED_OPINIONS
from yingping.opinions.polarity import fit_polarity
from yingping.opinions.vocabulary import fit_vocabulary
from yingping.reader import Reader

NETWORKS = 3
EPOCHS = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, default=BUNDLED_OPINIONS)
    arguments = parser.parse_args()
    reviews = pd.concat(
        pd.read_parquet(f, columns=["film", "text", "stars"]) for f in arguments.files
    )
    stars = reviews["stars"].to_numpy(np.float32, na_value=np.nan)
    ratings = labels_from(stars, np.full(len(stars), np.nan))
    texts, labels = read_labels("training", arguments.files[0])

    reader = Reader()
    words = reader.cut(reviews["text"].tolist())
    vocabulary = fit_vocabulary(words)
    polarity = fit_polarity(words, ratings, film_weights(reviews["film"].tolist()))
    networks = fit_networks(reader.parse(texts), labels, vocabulary, polarity, NETWORKS, EPOCHS)

    record = {
        "reviews": len(reviews),
        "rated": int(np.sum(ratings != NO_LABEL)),
        "labelled_reviews": len(texts),
        "labels": sum(map(len, labels)),
        "epochs": EPOCHS,
    }
    # By way of an empty folder, so that the description does not vouch for the card too.
    with TemporaryDirectory() as scratch:
        Extractor(vocabulary, polarity, networks).save(Path(scratch), record)
        arguments.output.mkdir(parents=True, exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.copyfile(path, arguments.output / path.name)
    print(f"Wrote {arguments.output}: {record}")


if __name__ == "__main__":
    main()
