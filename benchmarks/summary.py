"""Measure summaries on the test films, each as if it were alone in a workspace.

    python benchmarks/summary.py FOLDER [--show]

The folder holds test.parquet. The labels are described in summary_labels/README.md.
"""

import argparse
import json
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from summary_fit import LABELS, SIDES, errors_of
from yingping.summary.collection import Collection
from yingping.summary.records import as_record
from yingping.summary.reviews import Reviews

import yingping
from yingping.summary.film import FilmSummary, film_summaries
from yingping.summary.from_words import ErrorProfile
from yingping.summary.passages import Passages
from yingping.summary.shares import GRADES
from yingping.summary.tables import scored_table
from yingping.topics.subjects import as_term

PASTED = [
    "剧情拖沓演技尴尬，完全是在浪费观众的时间和金钱，大家千万别去看",
    "年度最差没有之一，从头到尾不知道在讲什么，强烈建议退票",
    "看了半个小时就想走，导演根本不会讲故事，一星都嫌多",
]


def is_found(terms, topics):
    """Whether one of `terms` is a topic's name, or among its three commonest terms."""
    shown = {
        as_term(term.strip("《》")) for each in topics for term in [each.name, *each.terms[:3]]
    }
    return not shown.isdisjoint(terms)


def measure_topics(collection, shows):
    labels = json.loads((LABELS / "test_films.json").read_bytes())
    found = {"themes": [], "people": []}
    for key, own in labels.items():
        film = FilmSummary(collection, key)
        for kind, topics in (("themes", film.themes[:15]), ("people", film.people[:8])):
            flags = [is_found(terms, topics) for terms in own[kind]]
            found[kind] += flags
            if shows:
                missed = [
                    terms[0] for terms, flag in zip(own[kind], flags, strict=True) if not flag
                ]
                print(key, [(each.name, *each.terms[:3]) for each in topics], "missed:", missed)
    for kind, flags in found.items():
        print(f"Labelled {kind} found: {sum(flags)} of {len(flags)}, {np.mean(flags):.0%}")


def measure_sides(table):
    labels = pd.read_csv(LABELS / "test_mentions.csv")
    truth, (rows, starts, ends) = labels.side.map(SIDES), labels[["row", "start", "end"]].T.values
    for name, own in (("with stars", table), ("unrated", table.drop_columns("stars"))):
        reviews = Reviews(own)
        sides = Passages(reviews, np.arange(len(reviews))).mentions(rows, starts, ends).side
        opposite = np.mean(sides * truth < 0)
        print(f"Sides, {name}: accuracy {np.mean(sides == truth):.3f}, opposite {opposite:.3f}")
    verdicts = pd.Series(reviews.sentiment[rows]).map(
        {"negative": -1, "uncertain": 0, "positive": 1}
    )
    print(f"Sides, by the review's verdict: accuracy {np.mean(verdicts == truth):.3f}")


def values(shares):
    return np.array([getattr(shares, grade).value for grade in GRADES])


def measure_shares(collection, record):
    rated = collection.where(~np.isnan(collection.reviews.stars))
    any_model = replace(rated, errors=ErrorProfile.of_scores(record["validation"]))
    for name, own in (("its measured errors", rated), ("its validation scores alone", any_model)):
        films = [film for film in film_summaries(own) if len(film.rows) >= 150]
        truths = np.array([values(film.by_stars) for film in films])
        errors = errors_of([film.by_words for film in films], truths)
        print(f"Shares from words, {len(films)} films, by {name}: {errors}")


def measure_pasting(table, collection, model):
    chance = random.Random(0)

    def edited(text):
        at = chance.randrange(len(text))
        return (
            text[:at] + chance.choice("啊的了真！ ") + text[at + 1 :] + chance.choice(["", "呵呵"])
        )

    for name, count, change in (("one text", 1, str), ("three texts, edited", 3, edited)):
        texts = [change(PASTED[at % count]) for at in range(300)]
        pasted, moves = scored_table({"text": texts, "stars": 1.0}, model), []
        for film in film_summaries(collection)[:24]:
            added = pasted.append_column("film", pa.array([film.key] * len(pasted)))
            both = pa.concat_tables([table.take(film.rows), added], promote_options="default")
            after = FilmSummary(replace(collection, reviews=Reviews(both)), film.key)
            pairs = ((film.by_stars, after.by_stars), (film.by_words, after.by_words))
            moves.append([np.abs(values(old) - values(new)).max() for old, new in pairs])
        stars, words = 100 * np.max(moves, axis=0)
        over = np.sum(np.max(moves, axis=1) > 0.01)
        print(
            f"300 copies of {name}: at most {stars:.1f} points by stars and {words:.1f} by words;"
        )
        print(f"  over one point for {over} of {len(moves)} films")


def measure_speed(table, collection):
    """The test reviews twelve times over, as 120 films."""
    rows = np.tile(np.argsort(collection.reviews.film, kind="stable"), 13)[:100_000]
    films = pa.array((np.arange(len(rows)) * 120 // len(rows)).astype(str))
    large = table.take(rows).drop_columns("film").append_column("film", films)
    started = time.process_time()
    for film in film_summaries(replace(collection, reviews=Reviews(large))):
        as_record(film)
    print(f"100,000 reviews of 120 films: {time.process_time() - started:.1f} CPU seconds")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="Print each film's themes and people.")
    arguments, model = parser.parse_args(), yingping.load()
    reviews = pd.read_parquet(arguments.folder / "test.parquet", columns=["film", "text", "stars"])
    table = scored_table(reviews, model)
    collection = Collection(Reviews(table), ErrorProfile.of(model.record))
    measure_topics(collection, arguments.show)
    measure_sides(table)
    measure_shares(collection, model.record)
    measure_pasting(table, collection, model)
    measure_speed(table, collection)


if __name__ == "__main__":
    main()
