"""Which reviews train a model, which stop and calibrate it, and which judge it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from yingping.core.arrays import Flags, Floats, Integers
from yingping.core.errors import YingpingError
from yingping.core.keys import text_keys
from yingping.core.settings import SplitSettings
from yingping.corpus.labels import NO_LABEL

TRAIN, VALIDATION, TEST = PARTS = ("train", "validation", "test")
MIN_PER_CLASS = 10
# The side of a held-out film's reviews that a model has met, which can neither train nor judge.
UNUSED = "unused"
MIN_FILMS = 6
# A model is put in use only on the evidence of this many films.
MIN_TEST_FILMS = 3
# Every film has some short texts, such as 好看, that a model has met under other films.
_MOST_MET_BY_CHANCE = 0.2
# A held-out side needs this many of each class, or its whole share of the class if that is less.
_WANTED_PER_CLASS = 100
# A film with more than this many times the mean film's reviews would swamp a held-out side.
_OVERSIZED = 4
_CLASS_NAMES = ("negative (1 or 2 stars)", "positive (4 or 5 stars)")


@dataclass(frozen=True)
class Split:
    side: NDArray[np.str_]
    by: str


def split_reviews(
    films: list[str | None],
    keys: NDArray[np.uint64],
    labels: Integers,
    trained_on: Flags,
    settings: SplitSettings,
    is_middling: Flags | bool = False,
) -> Split:
    """Split by film if that gives every side both classes, and otherwise by text.

    A review that a model has `trained_on` is never held out, and nor is a film with many such.
    """
    _check_classes(labels)
    reviews = pd.DataFrame({"film": films, "key": keys, "label": labels, "pinned": trained_on})
    reviews["middling"] = is_middling
    for by, attempt in (("film", _by_film), ("text", _by_text)):
        side = attempt(reviews, settings)
        if all(_has_both_classes(labels[side == name]) for name in PARTS):
            return Split(side, by)
    raise YingpingError(
        "Too few rated reviews are left to validate and test on: "
        f"{np.sum(trained_on & (labels != NO_LABEL)):,} of {np.sum(labels != NO_LABEL):,} have "
        "trained the model in use, or the one in train.start_from. Import or crawl more "
        "of both classes, or train from nothing in a new workspace."
    )


def _check_classes(labels: Integers) -> None:
    negative, positive = (int((labels == label).sum()) for label in (0, 1))
    if min(negative, positive) >= MIN_PER_CLASS:
        return
    cause = "Too few reviews have a label"
    if max(negative, positive) and not min(negative, positive):
        cause = "All rated reviews are of one class"
    raise YingpingError(
        f"{cause}: {negative} are {_CLASS_NAMES[0]} and {positive} {_CLASS_NAMES[1]}. Training "
        f"needs at least {MIN_PER_CLASS} of each, and does well with thousands. Import or crawl "
        "more; `yingping predict` and `yingping report` work without training."
    )


def _has_both_classes(labels: Integers) -> bool:
    return all(np.count_nonzero(labels == label) >= 2 for label in (0, 1))


def _by_film(reviews: pd.DataFrame, settings: SplitSettings) -> NDArray[np.str_]:
    """Films are held out in the order of their hashes, which keeps them so from week to week."""
    classes = pd.DataFrame({label: reviews.label == label for label in (0, 1)})
    sizes = classes.any(axis=1).groupby(reviews.film).sum().loc[lambda size: size > 0]
    if len(sizes) < MIN_FILMS:
        return np.full(len(reviews), TRAIN)
    usual = sizes.index[sizes <= _OVERSIZED * sizes.mean()]
    totals = classes[reviews.film.isin(usual)].sum().to_numpy()
    free = usual[reviews.groupby("film").pinned.mean()[usual] <= _MOST_MET_BY_CHANCE]
    free = free[np.argsort(text_keys(free), kind="stable")]
    unmet = classes[~reviews.pinned].groupby(reviews.film).sum().loc[free].to_numpy()

    shares = {VALIDATION: settings.validation, TEST: settings.test}
    # A few small films must not stand for a store that is mostly one film, or has none.
    least = {name: _enough(classes.sum().to_numpy() * shares[name]) / 2 for name in shares}
    most = totals * max(0.5, sum(shares.values()) + 0.1)
    held = {name: np.zeros(2) for name in shares}
    sides: dict[str, str] = {}
    for film, counts in zip(free, unmet, strict=True):
        filled = {name: _filled(held[name], totals * shares[name], least[name]) for name in shares}
        filled[TEST] = min(filled[TEST], list(sides.values()).count(TEST) / MIN_TEST_FILMS)
        neediest = min(filled, key=filled.__getitem__)
        if filled[neediest] < 1 and (sum(held.values()) + counts <= most).all():
            sides[film] = neediest
            held[neediest] += counts
    if any((held[name] < least[name]).any() for name in shares):
        sides = {}
    side = np.array([sides.get(film, TRAIN) for film in reviews.film])
    return np.where(reviews.pinned & (side != TRAIN), UNUSED, side)


def _filled(held: Floats, quota: Floats, least: Floats) -> float:
    """How far a side is towards its size, and towards enough of each class."""
    wanted = np.maximum(_enough(quota), least)
    return float(min(held.sum() / max(quota.sum(), 1), *(held / wanted)))


def _enough(quota: Floats) -> Floats:
    return quota.clip(2, _WANTED_PER_CLASS)


def _by_text(reviews: pd.DataFrame, settings: SplitSettings) -> NDArray[np.str_]:
    side = np.full(len(reviews), TRAIN, dtype=np.array(PARTS).dtype)
    for label in (0, 1):
        members = reviews[reviews.label == label]
        free = members[~members.pinned].sort_values("key").index
        validation, test = (
            max(2, round(share * len(members))) for share in (settings.validation, settings.test)
        )
        if validation + test > len(free):
            validation = len(free) * validation // (validation + test)
            test = len(free) - validation
        side[free[:validation]] = VALIDATION
        side[free[validation : validation + test]] = TEST
    # Three stars has no label to split by, and some must be left to calibrate the stars.
    is_drawn = reviews.key % 1000 < 1000 * settings.validation
    side[reviews.middling & ~reviews.pinned & is_drawn] = VALIDATION
    return side


def assign_folds(
    films: list[str | None], keys: NDArray[np.uint64], labels: Integers, folds: int
) -> Integers:
    """Folds of whole films, or of texts if some fold would hold nearly all of a class."""
    by_text = (keys % np.uint64(folds)).astype(np.int8)
    reviews = pd.Series(films, dtype="str")
    loads = np.zeros(folds)
    fold_of = {}
    for film, size in (
        reviews.value_counts().sort_index().sort_values(ascending=False, kind="stable").items()
    ):
        fold_of[film] = int(loads.argmin())
        loads[fold_of[film]] += size
    by_film = np.array(
        [fold_of.get(film, fold) for film, fold in zip(films, by_text, strict=True)], np.int8
    )
    rated = labels != NO_LABEL
    counts = np.zeros((folds, 2))
    np.add.at(counts, (by_film[rated], labels[rated]), 1)
    is_lopsided = (counts.max(axis=0) > 0.8 * counts.sum(axis=0)).any()
    return by_text if len(fold_of) < MIN_FILMS or is_lopsided else by_film


def film_weights(films: list[str | None]) -> Floats:
    """Less weight for each review of an oversized film, whose names would stand for its rating."""
    reviews = pd.Series(films, dtype="str")
    sizes = reviews.value_counts()
    if len(sizes) < MIN_FILMS:
        return np.ones(len(films), np.float32)
    weights = (_OVERSIZED * sizes.mean() / sizes).clip(upper=1) ** 0.5
    result: Floats = reviews.map(weights).fillna(1).to_numpy(np.float32)
    return result
