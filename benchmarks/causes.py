"""How often a planted cause is among a day's first three reasons, and how often chance gives one.

python benchmarks/causes.py REVIEWS.parquet... [--causes test|tuning]

The files have film, text, stars and date, and need no model.
"""

import argparse
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np
from alerts import judged_days, real_films

from yingping.changes.daily import WEEK
from yingping.changes.reasons import ReasonFinder
from yingping.core.sides import BAD, GOOD
from yingping.summary.tables import Reviews

CHANCE = np.random.default_rng(0)
CAUSES = tomllib.loads(Path(__file__).with_name("causes.toml").read_text("utf-8"))


@dataclass
class Trial:
    """The first `size` reviews are a day's, and the rest are the week's before it."""

    texts: np.ndarray
    grades: np.ndarray
    size: int
    case: str = ""
    keywords: list[str] = field(default_factory=list)
    said: dict[int, str] = field(default_factory=dict)
    """What was planted in each row. With nothing, any reason is chance."""


def real_days(files: list[str]) -> Iterator[tuple[Trial, np.ndarray]]:
    """Up to eight days a film that have 50 reviews and 100 before, with spare bad reviews."""
    for film, texts in real_films(files):
        grades, is_own = film.grades["stars"], film.repeat < 0
        for date in CHANCE.permutation(judged_days(film.written[is_own], 50))[:8]:
            ages = (date - film.written).astype(int)
            now, before = (
                np.flatnonzero(is_own & own) for own in (ages == 0, (ages > 0) & (ages <= WEEK))
            )
            if len(before) >= 100:
                rows, is_spare = np.append(now, before), (ages < 0) | (ages > WEEK)
                spare = texts[is_own & (grades == BAD) & is_spare]
                yield Trial(texts[rows], grades[rows], len(now)), spare


def shuffled(day: Trial, is_turn: bool) -> Trial:
    """For a turn, the day is dealt up to a quarter more of the bad reviews."""
    rows = CHANCE.permutation(len(day.texts))
    bad = rows[day.grades[rows] == BAD]
    dealt = bad[: min(day.size // 4, len(bad) // 2) * is_turn]
    rows = np.append(dealt, rows[~np.isin(rows, dealt)])
    case = "Shuffled with its week" + ", with more bad reviews" * is_turn
    return Trial(day.texts[rows], day.grades[rows], day.size, case)


def planted(day: Trial, spare: np.ndarray, cause: dict, rate: float, is_varied: bool) -> Trial:
    """A quarter of the day becomes `spare` bad reviews, and `rate` of the day gives the cause.

    A varied cause is always added to a review, and one in three of them keeps its stars.
    """
    texts, grades, count = day.texts.copy(), day.grades.copy(), round(rate * day.size)
    rows = CHANCE.permutation(day.size)[: min(day.size // 4, len(spare))]
    texts[rows], grades[rows] = CHANCE.permutation(spare)[: len(rows)], BAD
    order = [*rows, *np.setdiff1d(range(day.size), rows)]
    bad = order[: CHANCE.binomial(count, 2 / 3) if is_varied else count]
    others = CHANCE.permutation(order[len(bad) :])[: count - len(bad)]
    wordings = CHANCE.choice(cause["wordings"], count)
    if is_varied:
        wordings = np.resize(CHANCE.permutation(cause["wordings"]), count)
    said = dict(zip([*bad, *others], wordings.tolist(), strict=True))
    for row, words in said.items():
        forms = [words, f"{words}，{texts[row]}", f"{texts[row]} {words}"]
        texts[row] = str(CHANCE.choice(forms[is_varied:]))
    grades[bad] = BAD
    case = f"{'Varied' if is_varied else 'Repeated'} wordings in {rate:3.0%}"
    return Trial(texts, grades, day.size, case, cause["keywords"], said)


def trials(files: list[str], group: str, rates=(0.05, 0.1, 0.2), times=4) -> Iterator[Trial]:
    for day, spare in real_days(files):
        for is_varied, name in enumerate((group, f"varied_{group}")):
            yield from (shuffled(day, bool(is_varied)) for _ in range(times))
            for rate in rates:
                for cause in CHANCE.choice(CAUSES[name], times, replace=False):
                    yield planted(day, spare, cause, rate, bool(is_varied))


def reasons_of(trial: Trial) -> list[str]:
    rows, size = np.arange(len(trial.texts)), trial.size
    blank = Reviews(**{each.name: 0 * rows for each in fields(Reviews)})
    reviews = replace(blank, text=trial.texts, rating=trial.grades, verdict=trial.grades)
    found = ReasonFinder(reviews, {})(rows[:size], rows[size:], rows[trial.grades != GOOD])
    return [reason.text for reason in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--causes", choices=["test", "tuning"], default="test")
    options, results = parser.parse_args(), defaultdict(list)
    for trial in trials(options.files, options.causes):
        found = "|".join(reasons_of(trial)[:3])
        is_named = any(word in found for word in trial.keywords) if trial.said else bool(found)
        results[trial.case, "100 or more" if trial.size >= 100 else "50 to 99"].append(is_named)
    for (case, size), own in sorted(results.items()):
        print(f"{case}, days of {size}: a reason in {np.mean(own):.0%} of {len(own)}")


if __name__ == "__main__":
    main()
