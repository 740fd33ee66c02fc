"""Grades of reviews, and their shares with intervals."""

import numpy as np

from yingping.core.arrays import Floats, Integers
from yingping.core.sides import BAD, GOOD, MIDDLING, SHARED_GRADES, UNKNOWN
from yingping.summary.tables import Shares

_Z = 1.96
_DECISIVE_GAP = 0.2


def grades_by_stars(stars: Floats) -> Integers:
    """Grade as Douban does: good is above three stars, middling is three, and bad is below."""
    return np.select([stars > 3, stars == 3, stars < 3], [GOOD, MIDDLING, BAD], UNKNOWN)


def chances_of_grades(p_stars: Floats) -> Floats:
    """[text, grade]"""
    chances = [p_stars[:, :2].sum(axis=1), p_stars[:, 2], p_stars[:, 3:].sum(axis=1)]
    return np.column_stack(chances).astype(float)


def grades_by_words(chances: Floats, class_weights: Floats | float = 1.0) -> Integers:
    """Give each text's likeliest grade. A text with no known word has even odds, and no grade."""
    is_unknown = (chances[:, BAD] == chances[:, GOOD]) & (chances[:, GOOD] > 0)
    return np.where(is_unknown, UNKNOWN, (chances * class_weights).argmax(axis=1))


def effective_size(weights: Floats) -> float:
    """Give Kish's effective sample size for these weights."""
    return float(weights.sum() ** 2 / (weights @ weights))


def shares_of(grades: Integers, weights: Floats) -> Shares | None:
    """Give the weighted shares of the reviews that have a grade, with Wilson's intervals."""
    is_known = (grades != UNKNOWN) & (weights > 0)
    grades, weights = grades[is_known], weights[is_known]
    if not len(grades):
        return None
    size, values = effective_size(weights), np.bincount(grades, weights, 3) / weights.sum()
    return as_shares([wilson(values[each], size) for each in SHARED_GRADES.values()], len(grades))


def as_shares(estimates: list[list[float]], reviews: int) -> Shares:
    good, middling, bad = map(rounded, estimates)
    return Shares(good=good, middling=middling, bad=bad, reviews=reviews)


def rounded(share: list[float]) -> list[float]:
    return [round(float(number), 4) for number in share]


def as_rows(shares: Shares) -> list[list[float]]:
    return [shares["good"], shares["middling"], shares["bad"]]


def lead(share: list[float], other: list[float]) -> int:
    """Give 1 if a share is clearly above the other, -1 if below, and 0 if intervals overlap."""
    return (share[1] > other[2]) - (share[2] < other[1])


def standing(shares: Shares, other: Shares) -> int:
    """Give 1 if `shares` are clearly better than the `other`, -1 if worse, and otherwise 0."""
    good, bad = lead(shares["good"], other["good"]), lead(shares["bad"], other["bad"])
    gap = balance(shares) - balance(other)
    # More good and more bad reviews cancel out, unless one of them gained far more.
    return int(np.sign(good - bad or good * bad * gap * (abs(gap) >= _DECISIVE_GAP)))


def balance(shares: Shares) -> float:
    """The good share less the bad."""
    return shares["good"][0] - shares["bad"][0]


def wilson(value: float, size: float) -> list[float]:
    """Return a share of `size` reviews, and the two ends of its 95% Wilson interval."""
    value = min(float(value), 1.0)
    centre = (value * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * (value * (1 - value) * size + _Z**2 / 4) ** 0.5 / (size + _Z**2)
    # Rounding could otherwise leave a share of 0 or 1 just outside its own interval.
    return [value, min(max(centre - reach, 0), value), max(min(centre + reach, 1), value)]
