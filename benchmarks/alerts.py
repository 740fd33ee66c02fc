"""How often alerts are false, and how often a real change is caught.

python benchmarks/alerts.py REVIEWS.parquet... [--workspace FOLDER]

The files have film, text, stars and date, and need no model. With a workspace, its reviews are
scored, and complaints are counted too, on shuffled dates.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from yingping.changes import findings
from yingping.changes.daily import FEWEST_ON_A_DAY, WEEK
from yingping.changes.film import film_changes
from yingping.changes.timeline import Arrivals, Timeline
from yingping.core.sides import BAD, GOOD, MIDDLING, UNKNOWN
from yingping.summary.repeats import find_repeats
from yingping.summary.shares import grades_by_stars

CHANCE = np.random.default_rng(0)
LAST_DAY = np.datetime64("2020-01-31")


def timeline(days: np.ndarray, grades: np.ndarray, repeat: np.ndarray | None = None) -> Timeline:
    zeros = np.zeros(len(days), int)
    return Timeline(
        days, zeros, {"stars": grades}, zeros - 1 if repeat is None else repeat, zeros > 0
    )


def real_films(files: list[str]) -> Iterator[tuple[Timeline, np.ndarray]]:
    """Each with its texts."""
    for file in files:
        reviews = pd.read_parquet(file)
        reviews["day"] = pd.to_datetime(reviews["date"], errors="coerce")
        for _, film in reviews.dropna(subset="day").groupby("film"):
            days, texts = film["day"].to_numpy().astype("M8[D]"), film["text"].to_numpy(object)
            if len(judged_days(days)) >= 3:
                grades = grades_by_stars(film["stars"].to_numpy(float))
                yield timeline(days, grades, find_repeats(texts, days)[1]), texts


def judged_days(written: np.ndarray, fewest: int = FEWEST_ON_A_DAY) -> np.ndarray:
    """Smaller days can raise no turn, and counting them would flatter the rate."""
    days, counts = np.unique(written[~np.isnat(written)], return_counts=True)
    return days[counts >= fewest]


def kinds(film: Timeline, dates: np.ndarray) -> Iterator[list[str]]:
    """The alerts of each date."""
    course = findings.Course(film)
    for date in dates:
        day, balance = course.day(date), findings.balance(course.day(date))
        found = {
            "turn": balance and balance.is_new,
            "slide": course.new_slide(date),
            "surge": findings.surge(day),
            "copies": findings.copies(day),
        }
        yield [kind for kind, each in found.items() if each]


def show_rates(name: str, days: list[list[str]]) -> None:
    counts = Counter(kind for own in days for kind in set(own))
    each = ", ".join(f"{kind} {count / len(days):.1%}" for kind, count in sorted(counts.items()))
    print(f"{name}: {np.mean(list(map(bool, days))):.1%} of {len(days):,} film-days ({each})")


def shuffled(film: Timeline) -> Timeline:
    """Each day keeps its number of reviews, so real surges stay."""
    return replace(film, written=CHANCE.permutation(film.written))


def catches_a_drop(film: Timeline, to: int) -> bool:
    """A week of 100 of the film's ratings a day, then one on which 20 good ones become `to`."""
    grades = film.grades["stars"]
    grades = CHANCE.choice(grades[grades != UNKNOWN], 800)
    good = np.flatnonzero(grades[:100] == GOOD)
    grades[good[CHANCE.random(len(good)) < 0.2 / good_share(film)]] = to
    days = np.repeat(LAST_DAY - np.arange(8), 100)
    return "turn" in next(kinds(timeline(days, grades), [LAST_DAY]))


def good_share(film: Timeline) -> float:
    grades = film.grades["stars"]
    return float(np.mean(grades[grades != UNKNOWN] == GOOD))


def simulated(size: int, good_shares: np.ndarray) -> Timeline:
    """`size` reviews a day. The newest day's true share comes first."""
    good = np.repeat(good_shares, size)
    drawn = CHANCE.random(len(good))
    grades = np.select([drawn < good, drawn < (1 + good) / 2], [GOOD, MIDDLING], BAD)
    return timeline(np.repeat(LAST_DAY - np.arange(len(good_shares)), size), grades)


def show_rates_of(films: list[Timeline]) -> None:
    mixed = [shuffled(film) for film in films for _ in range(5)]
    for name, own in ((f"{len(films)} films, real dates", films), ("Shuffled 5 times", mixed)):
        show_rates(name, [day for film in own for day in kinds(film, judged_days(film.written))])
    liked = [film for film in films if good_share(film) >= 0.2]
    for name, grade in (("bad", BAD), ("middling", MIDDLING)):
        caught = [catches_a_drop(film, grade) for film in liked for _ in range(20)]
        print(f"20 points from good to {name}: {np.mean(caught):.1%} of {len(caught):,} caught")
    for size, deviation in ((30, 0.03), (100, 0.03), (100, 0.05), (1000, 0.05)):
        wavering = (simulated(size, CHANCE.normal(0.6, deviation, 29)) for _ in range(1000))
        days = [next(kinds(film, [LAST_DAY])) for film in wavering]
        show_rates(f"{size} a day, straying by {100 * deviation:.0f} points", days)
    for name, fall in (("over four weeks", np.linspace(0.3, 0.7, 28)), ("in a day", [0.3] * 28)):
        falling = (simulated(50, np.append(fall, [0.7] * WEEK)) for _ in range(100))
        told = [Counter(chain(*kinds(film, LAST_DAY - np.arange(28)))) for film in falling]
        slides = Counter(own["slide"] for own in told)
        print(
            f"50 a day, 40 points down {name}: {sum(map(bool, told))} of 100 raise an alert;",
            end=" ",
        )
        print(f"{slides[1]} raise one slide, and {100 - slides[0] - slides[1]} more than one")


def all_kinds_when_shuffled(workspace: str) -> Iterator[list[str]]:
    """Each day is replayed. Topics are those of the whole film."""
    from flows.stages import Reading, summarising
    from storage.summaries import read_summaries
    from storage.workspace import Workspace
    from tasks.engine.pipeline import Pipeline

    made = summarising(Pipeline.ready(Workspace.locate(workspace), (), None), Reading())
    for film in read_summaries(made.folder):
        reviews = replace(film.reviews, time=CHANCE.permutation(film.reviews.time))
        never = np.zeros(len(reviews), bool)
        arrivals = Arrivals(np.zeros(len(reviews), "M8[ms]"), never, never, never)
        for day in judged_days(reviews.day).tolist():
            changes = film_changes(replace(film, reviews=reviews), arrivals, day, is_replay=True)
            yield [alert.kind for alert in changes.alerts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--workspace")
    options = parser.parse_args()
    if films := [film for film, _ in real_films(options.files)]:
        show_rates_of(films)
    if options.workspace:
        show_rates("All kinds, shuffled", list(all_kinds_when_shuffled(options.workspace)))


if __name__ == "__main__":
    main()
