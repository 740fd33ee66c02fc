"""Judges the scale of a column of ratings from all of its values."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from yingping.tabular.cells import Rating, is_time, read_rating

SCALES = ("5", "10", "50", "label")
_POINTS_A_STAR = {"5": 1, "10": 2, "50": 10}
# A few values off the scale are mistakes in those rows. More are a sign of another scale.
_STRAY_SHARE = 0.05


class ScaledRating(NamedTuple):
    stars: float | None = None
    label: int | None = None
    readable: bool = True


@dataclass(frozen=True)
class Fit:
    scales: tuple[str, ...]
    """The scales that are plausible: one if the column is clear, none if it holds no ratings."""
    spelled: bool = False
    """Whether the cells are plainly ratings, as 力荐 and allstar40 are, whatever the name."""
    rated_share: float = 0


def on_scale(cell: str, scale: str) -> ScaledRating:
    rating = _rating(cell)
    if rating is None:
        return ScaledRating(readable=False)
    form, value = rating
    if form == "stars":
        return ScaledRating(stars=value)
    if form == "label" or (form == "number" and scale == "label" and value in (0, 1)):
        return ScaledRating(label=int(value))
    if form == "number" and scale == "signed" and value in (-1, 1):
        return ScaledRating(label=int(value > 0))
    if form == "unrated" or (value in (0, -1) and scale != "label"):
        return ScaledRating()
    if scale == "label":
        return ScaledRating(label=0) if value == -1 else ScaledRating(readable=False)
    stars = value / _POINTS_A_STAR.get(scale, 1)
    return (
        ScaledRating(stars=stars)
        if 0 < stars <= 5 and stars % 0.5 == 0
        else ScaledRating(readable=False)
    )


def fit_scale(cells: Mapping[str, int], role: str | None) -> Fit:
    """Find the scales that fit `cells`, a count of each value, given the name's `role`."""
    forms: Counter[str] = Counter()
    numbers: Counter[float] = Counter()
    for cell, count in cells.items():
        rating = _rating(cell)
        forms[rating.form if rating else "other"] += count
        if rating and rating.form == "number":
            numbers[rating.value] += count
    spelled = forms["stars"] + forms["label"]
    rated = spelled + forms["number"]
    # One odd cell must not disqualify the ratings of a small file.
    if not rated or forms["other"] > (rated if role else max(rated > 5, _STRAY_SHARE * rated)):
        return Fit(())
    if not any(numbers.keys() - {0}) and spelled:
        scales: tuple[str, ...] = ("5",) if forms["stars"] >= forms["label"] else ("label",)
    else:
        scales = _number_scales(numbers, role)
    # A column of mostly zeros is probably votes. Labels have many too, but also many ones.
    zeros = 0 if scales == ("label",) and (role or numbers[1] > rated / 5) else numbers[0]
    return Fit(scales, spelled > forms["number"], (rated - zeros) / forms.total())


def _number_scales(numbers: Counter[float], role: str | None) -> tuple[str, ...]:
    given = Counter({value: count for value, count in numbers.items() if value not in (0, -1)})
    total = given.total()

    def fits(scale: str) -> bool:
        stray = sum(n for value, n in given.items() if not on_scale(str(value), scale).readable)
        return stray <= _STRAY_SHARE * total

    if given.keys() <= {1} or (role == "label" and given[1] >= (1 - _STRAY_SHARE) * total):
        return _two_valued_scales(numbers, role)
    if role == "label" and (numbers[0] or max(given) <= 3):
        # Classes numbered 0 to 4, or 1 and 2: nothing says which end is praise.
        return ()
    if fits("5") or (role and _fits_but_one(given)):
        all_even = given.keys() <= {2, 4} and (len(given) == 2 or total >= 5)
        return ("5", "10") if all_even and role != "stars" else ("5",)
    if fits("10"):
        above_five = sum(count for value, count in given.items() if value > 5)
        if given.keys() <= {5, 10} and fits("50") and total < 20:
            return ("10", "50")
        return ("5", "10") if above_five < 0.3 * total and given.keys() & {1, 3, 5} else ("10",)
    return ("50",) if fits("50") else ()


def _fits_but_one(given: Counter[float]) -> bool:
    """Whether all values but one are stars, and that one is too large for a scale of ten."""
    stray = [value for value in given.elements() if not on_scale(str(value), "5").readable]
    return len(stray) == 1 and given.total() > 3 and not 0 < stray[0] <= 10


def _two_valued_scales(numbers: Counter[float], role: str | None) -> tuple[str, ...]:
    label = "signed" if numbers[-1] else "label"
    low = numbers[0] + numbers[-1]
    if role not in ("stars", "rating"):
        return (label,) if role == "label" or (low and numbers[1]) else ()
    if not (low and numbers[1]):
        return ("5",)
    # 0 and 1 could mean unrated and one star, but not in a long file with plenty of both.
    balanced = min(low, numbers[1]) >= max(5, numbers.total() / 5)
    return (label,) if role == "rating" and balanced else ("label", "5")


def _rating(cell: str) -> Rating | None:
    rating = read_rating(cell)
    # A scraper that selects by position reads the time where a review has no stars.
    if rating is None and not cell.strip().isdigit() and is_time(cell.strip()):
        return Rating("unrated")
    return rating
