"""Measure how many of a file's labelled points a summary covers.

    python benchmarks/points.py POINTS.json REVIEWS.parquet... [--show]

POINTS.json has, for each film, a list of `{"side", "keywords"}`. A labelled point is
covered if one of the first eight found on its side holds one of its keywords. Each found point
covers at most one.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import yingping

FIRST = 8


def covered(labelled, found):
    """The labelled points that are covered."""
    holds = [
        [any(word.lower() in text.lower() for word in each["keywords"]) for text in found]
        for each in labelled
    ]
    holds = np.array(holds, bool).reshape(len(labelled), len(found))
    rows, columns = linear_sum_assignment(holds, maximize=True)
    return [labelled[row] for row in rows[holds[rows, columns]]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=Path)
    parser.add_argument("reviews", nargs="+")
    parser.add_argument("--show", action="store_true", help="Print each film's points.")
    arguments = parser.parse_args()
    labels, total = json.loads(arguments.points.read_bytes()), 0
    columns = ["film", "text", "stars"]
    reviews = pd.concat(pd.read_parquet(file, columns=columns) for file in arguments.reviews)
    for film in yingping.summarise(reviews[reviews.film.isin(labels)]):
        count = 0
        for side in ("praise", "blame"):
            found = [each for each in film["points"] if each["side"] == side][:FIRST]
            labelled = [each for each in labels[film["film"]] if each["side"] == side]
            count += len(covered(labelled, [each["text"] for each in found]))
            if arguments.show:
                print(f"  {side}:", *(f"{each['text']} ({each['reviews']})" for each in found))
        print(
            f"{film['film']}, {film['counted']:,} reviews: {count} of {len(labels[film['film']])}"
        )
        total += count
    print(f"Covered: {total} of {sum(map(len, labels.values()))}")


if __name__ == "__main__":
    main()
