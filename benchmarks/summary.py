"""Measure summaries on the test films, each as if it were alone in a workspace.

    python benchmarks/summary.py FOLDER [--show]

The folder holds test.parquet. The labels are described in summary_labels/README.md.
"""

import argparse
import json
import random
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import yingping
from yingping.core.arrays import rows_by
from yingping.core.sides import BLAME, NO_SIDE, PRAISE
from yingping.summary.facts import FilmFacts
from yingping.summary.film import summarise_film
from yingping.summary.in_memory import scored_table
from yingping.summary.passages import Passages
from yingping.summary.scored import Scored
from yingping.summary.shares import as_rows
from yingping.topics.subjects import as_term

LABELS = Path(__file__).parent / "summary_labels"
SIDES = {"blame": BLAME, "neither": NO_SIDE, "praise": PRAISE}
FEWEST_FOR_SHARES = 150
PASTED = [
    "剧情拖沓演技尴尬，完全是在浪费观众的时间和金钱，大家千万别去看",
    "年度最差没有之一，从头到尾不知道在讲什么，强烈建议退票",
    "看了半个小时就想走，导演根本不会讲故事，一星都嫌多",
]


def summarised(table, record):
    return summarise_film(table, FilmFacts(table["film"][0].as_py()), record)


def is_found(terms, topics):
    """Whether one of `terms` is a topic's name, or among its three commonest terms."""
    shown = {as_term(term.strip("《》")) for t in topics for term in [t.name, *t.terms[:3]]}
    return not shown.isdisjoint(terms)


def measure_topics(films, record, shows):
    found = {"themes": [], "people": []}
    for key, labels in json.loads((LABELS / "test_films.json").read_bytes()).items():
        summary = summarised(films[key], record)
        shown = {"themes": summary.shown("theme"), "people": summary.shown("person")[:8]}
        for kind, topics in shown.items():
            found[kind] += [is_found(terms, topics) for terms in labels[kind]]
            if shows:
                print(key, *("/".join([each.name, *each.terms[1:3]]) for each in topics))
    for kind, flags in found.items():
        print(f"Labelled {kind} found: {sum(flags)} of {len(flags)}, {np.mean(flags):.0%}")


def measure_sides(reviews, model):
    labels = pd.read_csv(LABELS / "test_mentions.csv")
    rows, texts = pd.factorize(labels.row)
    scored = Scored(scored_table(reviews.loc[texts], model))
    passages = Passages(scored, np.arange(len(scored)))
    for name in ("with stars", "unrated"):
        sides = passages.mentions(rows, rows, labels.start.to_numpy(), labels.end.to_numpy()).side
        print(f"Sides, {name}: accuracy {np.mean(sides == labels.side.map(SIDES)):.3f}")
        scored.stars[:] = np.nan


def measure_shares(films, record):
    plain = {key: record[key] for key in record if key != "errors_by_film"}
    for name, own in (("its measured errors", record), ("its validation scores alone", plain)):
        found = [summarised(table.filter(table["stars"].is_valid()), own).film for table in films]
        truths = np.array([as_rows(each.by_stars) for each in found if each.by_stars])[..., 0]
        shares = np.array([as_rows(each.by_words) for each in found if each.by_stars])
        estimate, low, high = shares.transpose(2, 0, 1)
        error, holds = np.abs(estimate - truths).mean(), (low <= truths) & (truths <= high)
        print(f"Shares from words, {len(truths)} films, by {name}: mean error {error:.3f},")
        print(f"  {holds.mean():.0%} of intervals hold, {(high - low).mean():.2f} wide")


def measure_pasting(films, model):
    chance = random.Random(0)

    def edited(text):
        at, end = chance.randrange(len(text)), chance.choice(["", "呵呵"])
        return text[:at] + chance.choice("啊的了真！ ") + text[at + 1 :] + end

    def shares(table):
        film = summarised(table, model.record).film
        return [np.array(as_rows(each))[:, 0] for each in (film.by_stars, film.by_words) if each]

    for name, count, change in (("one text", 1, str), ("three texts, edited", 3, edited)):
        texts = [change(PASTED[at % count]) for at in range(300)]
        pasted = scored_table(pd.DataFrame({"film": "", "text": texts, "stars": 1}), model)
        moves = [
            np.abs(old - new).max()
            for table in films
            for old, new in zip(
                shares(table), shares(pa.concat_tables([table, pasted])), strict=False
            )
        ]
        print(f"300 copies of {name}: no share moves by over {100 * max(moves):.1f} points")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="Print each film's themes and people.")
    arguments, model = parser.parse_args(), yingping.load()
    reviews = pd.read_parquet(arguments.folder / "test.parquet", columns=["film", "text", "stars"])
    table = scored_table(reviews, model)
    films = {key: table.take(rows) for key, rows in rows_by(table["film"].to_pylist()).items()}
    started = time.process_time()
    for each in films.values():
        summarised(each, model.record)
    print(f"Summarising {len(films)} films takes {time.process_time() - started:.1f} CPU seconds")
    measure_topics(films, model.record, arguments.show)
    measure_sides(reviews, model)
    large = [each for each in films.values() if len(each) >= FEWEST_FOR_SHARES]
    measure_shares(large, model.record)
    measure_pasting(large, model)


if __name__ == "__main__":
    main()
