"""How a film's reviews were drawn, and the weights that undo a draw by rating."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from yingping.core.arrays import Flags, Floats, Integers, rows_by
from yingping.core.sides import BAD, GOOD, MIDDLING
from yingping.summary.tables import Sampling, Shares, Texts

# Douban's names for its bad, middling and good listings, by grade. Unrated reviews are in none.
_LISTINGS = np.array(["l", "m", "h", ""], object)
_PAGE, _VISITORS_CAP = 20, 220
# Listings of one size differ by this much after duplicates and empty comments are dropped.
_SAME_SIZE = 0.04
_LARGE_SAMPLE = 150
# The kindest real films get three stars or fewer from one in a hundred, and four from seven.
_LARGE_BAND = 100
_MOST_UNRATED = 0.1
_FEWEST_UNFILTERED = 30
_NEGLIGIBLE_SHARE = 0.03
_FEWEST_TO_DISAGREE, _LEAST_DISAGREEMENT, _Z_OF_DISAGREEMENT = 10, 0.1, 2.58


def is_quota(ratings: Integers, stars: Floats) -> bool:
    """Whether these ratings come in numbers that no audience would give by itself."""
    bad, middling, good = map(int, np.bincount(ratings, minlength=4)[:3])
    if np.isnan(stars).all():
        return good == bad >= _LARGE_SAMPLE
    # No listing by rating has unrated reviews, so here equal numbers are mere chance.
    if np.isnan(stars).mean() > _MOST_UNRATED:
        return False
    each_star = np.bincount(np.ceil(stars[~np.isnan(stars)]).astype(int), minlength=6)[1:].tolist()
    if are_one_size([bad, middling, good]) or are_one_size(each_star):
        return True
    # A large sample seldom comes this near to thirds by chance, so it may have lost more.
    if min(bad, middling, good) >= max(_LARGE_SAMPLE / 2, 0.92 * max(bad, middling, good)):
        return True
    if not ((stars > 2) & (stars < 4)).any():
        # Wherever people give two stars or four, or both one and five, some give three.
        has_neighbours = each_star[1] >= 30 or each_star[3] >= 100 or min(bad, good) >= _PAGE
        return are_one_size([bad, good]) or (has_neighbours and bad + good >= _LARGE_SAMPLE)
    # Two listings reached the crawler's cap, and the third ran out before it.
    _, second, largest = sorted([bad, middling, good])
    # So few may be this even by chance, but they then do not come one listing after another.
    if largest == _PAGE and second >= _PAGE - 1 and np.count_nonzero(np.diff(ratings)) <= 2:
        return True
    if second == largest >= 5 * _PAGE and largest % _PAGE == 0:
        return True
    caps = (round(largest, -2), _VISITORS_CAP)
    return any(cap * (1 - _SAME_SIZE / 2) <= second <= largest <= cap for cap in caps)


def is_one_band(ratings: Integers, stars: Floats) -> bool:
    """Whether so many reviews are all good, all middling or all bad that one listing gave them."""
    sizes = np.bincount(ratings, minlength=4)[:3]
    has_four_stars = ((stars > 3) & (stars <= 4)).any()
    least = max(_LARGE_SAMPLE if has_four_stars else _LARGE_BAND, (1 - _MOST_UNRATED) * len(stars))
    return bool(sizes.sum() == sizes.max() >= least)


def are_one_size(sizes: Sequence[int]) -> bool:
    return min(sizes) >= max(_PAGE, max(sizes) * (1 - _SAME_SIZE))


def listings_of(listings: Texts, files: Texts, ratings: Integers, stars: Floats) -> Texts:
    """Fill in one platform's missing listings where the reviews were evidently drawn by rating."""
    unlisted = np.flatnonzero([each is None for each in listings])
    listings = listings.copy()
    of_files = [unlisted[own] for own in rows_by(files[unlisted]).values()]
    bands = [set(ratings[rows].tolist()) for rows in of_files if len(rows) >= _PAGE]
    has_a_file_a_band = {BAD} in bands and {MIDDLING} in bands and {GOOD} in bands
    is_apart = has_a_file_a_band and max(map(len, bands)) == 1
    if is_apart or is_one_band(ratings[unlisted], stars[unlisted]):
        listings[unlisted] = _LISTINGS[ratings[unlisted]]
    for rows in (unlisted, *of_files):
        # A small file among others is a quota only if its three bands are of one size.
        is_large = len(rows) >= min(len(unlisted), 2 * _LARGE_SAMPLE)
        is_even = are_one_size(np.bincount(ratings[rows], minlength=3)[:3].tolist())
        if (is_large or is_even) and is_quota(ratings[rows], stars[rows]):
            listings[rows] = _LISTINGS[ratings[rows]]
    return listings


def is_by_rating(listings: Texts) -> Flags:
    flags: Flags = np.logical_or.reduce([listings == name for name in "hml"])
    return flags


def listing_weights(
    listings: Texts, ratings: Integers, stated: Mapping[str, float] | None
) -> tuple[Floats, Sampling]:
    """Weight one platform's good, middling and bad reviews to their true shares.

    The true shares are those `stated`, or else the mix in the unfiltered listing.
    """
    weights = np.ones(len(ratings))
    if not (stated or is_by_rating(listings).any()):
        return weights, "plain"
    groups = np.where(is_by_rating(listings), listings, _LISTINGS[ratings])
    unfiltered = groups[~is_by_rating(listings) & (listings != "")]
    sizes = stated or {name: float(np.sum(unfiltered == name)) for name in "hml"}
    present = {name: sizes[name] for name in "hml" if (groups == name).any()}
    if not stated and sum(sizes.values()) < _FEWEST_UNFILTERED:
        return weights, "quota"
    # Unrated comments are in no rating listing. They keep their part of the unfiltered one.
    unrated = np.mean((unfiltered if np.any(unfiltered != "") else groups) == "")
    # No weight is zero, since that would leave a review out of every count.
    total = sum(present.values()) + 1e-9
    parts = {name: size / total * (1 - unrated) for name, size in present.items()}
    for name, part in (parts | {"": unrated}).items():
        weights[groups == name] = max(part, 1e-9) * len(ratings) / max(np.sum(groups == name), 1)
    return weights, "stated" if stated else "estimated"


def lacks_a_band(ratings: Integers, stated: Mapping[str, float]) -> bool:
    """Say whether a grade with a real share has no review here, which no weights can fix."""
    missing = (stated[_LISTINGS[grade]] for grade in (BAD, MIDDLING, GOOD) if grade not in ratings)
    return bool(sum(missing) > _NEGLIGIBLE_SHARE)


def disagree(platforms: Sequence[Shares]) -> bool:
    """Whether two platforms' good or bad shares differ by ten points, and by more than chance."""
    large = [each for each in platforms if each["reviews"] >= _FEWEST_TO_DISAGREE]
    for one, other in combinations(large, 2):
        sizes = np.array([one["reviews"], other["reviews"]])
        for pair in ([one["good"][0], other["good"][0]], [one["bad"][0], other["bad"][0]]):
            pooled = sizes @ pair / sizes.sum()
            error = np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum())
            if abs(pair[0] - pair[1]) >= max(_LEAST_DISAGREEMENT, _Z_OF_DISAGREEMENT * error):
                return True
    return False
