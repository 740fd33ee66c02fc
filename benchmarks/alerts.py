"""How often alerts are false, and how often a real turn is caught.

python benchmarks/alerts.py REVIEWS.parquet... [--workspace FOLDER]

The files have film, text, stars and date. Turns, surges and copies need no model. With a
workspace, its reviews are scored, and all four kinds of alert are counted on shuffled dates.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from storage.workspace import Workspace
from yingping.changes import findings
from yingping.changes.daily import FEWEST_ON_A_DAY
from yingping.changes.timeline import BAD, GOOD, MIDDLING, UNKNOWN, Day, Timeline
from yingping.summary.repeats import find_repeats

CHANCE = np.random.default_rng(0)
LAST_DAY = np.datetime64("2020-01-31")


def timeline(days: np.ndarray, sides: np.ndarray, repeats: list[np.ndarray]) -> Timeline:
    zeros = np.zeros(len(days), int)
    return Timeline(days, zeros.astype("datetime64[ms]"), zeros, {"stars": sides}, repeats)


def real_films(files: list[str]) -> Iterator[Timeline]:
    for file in files:
        reviews = pd.read_parquet(file)
        reviews["day"] = pd.to_datetime(reviews["date"], errors="coerce")
        for _, film in reviews.dropna(subset="day").groupby("film"):
            days, stars = film["day"].to_numpy().astype("datetime64[D]"), film["stars"].to_numpy()
            if len(judged_days(days)) >= 3:
                sides = np.select(
                    [stars > 3, stars == 3, stars < 3], [GOOD, MIDDLING, BAD], UNKNOWN
                )
                repeats = find_repeats(film["text"].to_numpy(object), days, np.arange(len(days)))
                yield timeline(days, sides, [each.rows for each in repeats])


def judged_days(written: np.ndarray) -> np.ndarray:
    """Smaller days can raise no turn, and counting them would flatter the rate."""
    days, counts = np.unique(written[~np.isnat(written)], return_counts=True)
    return days[counts >= FEWEST_ON_A_DAY]


def kinds(day: Day) -> list[str]:
    balance = findings.balance(day)
    found = (balance and balance.is_new, findings.surge(day), findings.copies(day))
    return [kind for kind, each in zip(("turn", "surge", "copies"), found, strict=True) if each]


def show_rates(name: str, days: list[list[str]]) -> None:
    counts = Counter(kind for own in days for kind in set(own))
    each = ", ".join(f"{kind} {count / len(days):.1%}" for kind, count in sorted(counts.items()))
    print(f"{name}: {np.mean(list(map(bool, days))):.1%} of {len(days):,} film-days ({each})")


def shuffled(film: Timeline) -> Timeline:
    """Each day keeps its number of reviews, so real surges stay."""
    return replace(film, written=CHANCE.permutation(film.written))


def catches_a_drop(film: Timeline, to: int) -> bool:
    """A week of 100 of the film's ratings a day, then one on which 20 good ones become `to`."""
    sides = film.sides["stars"]
    sides = CHANCE.choice(sides[sides != UNKNOWN], 800)
    good = np.flatnonzero(sides[:100] == GOOD)
    sides[good[CHANCE.random(len(good)) < 0.2 / good_share(film)]] = to
    days = np.repeat(LAST_DAY - np.arange(8), 100)
    return "turn" in kinds(Day(timeline(days, sides, []), LAST_DAY))


def good_share(film: Timeline) -> float:
    sides = film.sides["stars"]
    return float(np.mean(sides[sides != UNKNOWN] == GOOD))


def wavering_day(size: int, deviation: float) -> list[str]:
    """After four weeks in which each day's true good share strays from 60%."""
    good = np.repeat(CHANCE.normal(0.6, deviation, 29), size)
    drawn = CHANCE.random(len(good))
    sides = np.select([drawn < good, drawn < (1 + good) / 2], [GOOD, MIDDLING], BAD)
    return kinds(Day(timeline(np.repeat(LAST_DAY - np.arange(29), size), sides, []), LAST_DAY))


def all_kinds_when_shuffled(workspace: str) -> Iterator[list[str]]:
    """Each day is replayed as `brief --as-of` does, with themes found afresh."""
    from tasks.summary import collection_of
    from yingping.changes.brief import Arrivals, Days, FilmChanges

    from tasks.outputs.scores import scored_reviews
    from yingping.render.wording import Wording
    from yingping.summary.film import FilmSummary

    collection = collection_of(scored_reviews(Workspace.locate(workspace)))
    times = collection.reviews.time = collection.reviews.time.copy()
    never = np.zeros(len(times), bool)
    arrivals = Arrivals(np.zeros(len(times), "datetime64[ms]"), never, never, never)
    for key, rows in collection.films.items():
        times[rows] = CHANCE.permutation(times[rows])
        for day in judged_days(times[rows].astype("datetime64[D]")):
            summary = FilmSummary(collection.until(day), key)
            film = FilmChanges(summary, arrivals, Days([day], day), Wording("en"))
            yield [alert.kind for alert in film.alerts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--workspace")
    options = parser.parse_args()
    if films := list(real_films(options.files)):
        mixed = [shuffled(film) for film in films for _ in range(5)]
        for name, own in ((f"{len(films)} films, real dates", films), ("Shuffled 5 times", mixed)):
            show_rates(name, [kinds(Day(f, day)) for f in own for day in judged_days(f.written)])
        liked = [film for film in films if good_share(film) >= 0.2]
        for name, side in (("bad", BAD), ("middling", MIDDLING)):
            caught = [catches_a_drop(film, side) for film in liked for _ in range(20)]
            print(f"20 points from good to {name}: {np.mean(caught):.1%} of {len(caught):,} caught")
        for size, deviation in ((30, 0.03), (100, 0.03), (100, 0.05), (1000, 0.05)):
            days = [wavering_day(size, deviation) for _ in range(1000)]
            show_rates(f"{size} a day, straying by {100 * deviation:.0f} points", days)
    if options.workspace:
        show_rates("All kinds, shuffled", list(all_kinds_when_shuffled(options.workspace)))


if __name__ == "__main__":
    main()
