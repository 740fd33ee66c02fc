import numpy as np
import pytest

from tests.scored import SCORES, film
from yingping.core import folders
from yingping.core.sides import BAD, GOOD, MIDDLING, SHARED_GRADES, UNKNOWN
from yingping.summary.from_words import ErrorProfile, detailed_verdicts
from yingping.summary.sampling import listing_weights
from yingping.summary.shares import chances_of_grades, grades_by_stars, grades_by_words, shares_of
from yingping.summary.tables import leading_shares

BUNDLED = folders.read_description(folders.BUNDLED_MODEL, "model")["record"]


def values(shares):
    return [shares[grade][0] for grade in SHARED_GRADES]


def share_of(flags, weights):
    shares = shares_of(np.where(flags, GOOD, BAD), weights)
    return shares and shares["good"]


def rated(**counts):
    """Keys such as s4 are stars. s0 is unrated."""
    stars = [float(key[1:].replace("_", ".")) for key, n in counts.items() for _ in range(n)]
    return [{"text": "好", "stars": each or None} for each in stars]


def test_equal_weights_give_wilsons_interval_and_unequal_ones_a_wider():
    flags = np.arange(10) < 8
    share = share_of(flags, np.ones(10))
    assert share == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)
    uneven = share_of(np.tile(flags, 2), np.repeat([1.0, 9.0], 10))
    assert uneven[1] < share_of(np.tile(flags, 2), np.ones(20))[1]
    assert share_of(flags[:0], np.ones(0)) is None


def test_stars_divide_as_on_douban_and_lead_where_there_are_any():
    found = film(rated(s5=3, s3_5=2, s3=3, s2_5=1, s1=1, s0=7)).film
    assert (
        values(found.by_stars) == pytest.approx([0.5, 0.3, 0.2]) and found.by_stars["reviews"] == 10
    )
    assert leading_shares(found.overall) is found.by_stars and found.by_words["reviews"] == 17
    unrated = film(rated(s0=5)).film
    assert unrated.by_stars is None and leading_shares(unrated.overall) is unrated.by_words


def test_likes_and_dislikes_serve_where_there_are_no_stars():
    found = film([{"text": "好", "label": label} for label in (1, 1, 1, 0, None)]).film
    assert values(found.by_stars) == [0.75, 0, 0.25]


def test_intervals_from_words_hold_when_the_model_errs_differently_on_each_film():
    chance, errors, held, naive = (
        np.random.default_rng(0),
        ErrorProfile.of({"validation": SCORES}),
        [],
        [],
    )
    for _ in range(100):
        truth = chance.dirichlet([3, 3, 2])
        rates = np.array([0.87, 0.5, 0.15]) + chance.normal(0, 0.05)
        called = chance.random(2000) < rates[chance.choice(3, 2000, p=truth)]
        shares = errors.posterior(called[:, None].astype(float), np.ones(2000))
        held += [low <= t <= high for (_, low, high), t in zip(shares, truth, strict=True)]
        counted = share_of(called, np.ones(2000))
        naive.append(counted[1] <= truth[0] <= counted[2])
    assert np.mean(held) >= 0.88 and np.mean(naive) < 0.3


@pytest.mark.parametrize("size", [1, 5, 30, 100_000])
@pytest.mark.parametrize("scores", [SCORES, {"recall": 1, "specificity": 1, "n": 3}, None])
def test_estimates_sum_to_one_lie_in_their_intervals_and_follow_the_verdicts(size, scores):
    errors = ErrorProfile.of({"validation": scores} if scores else BUNDLED)
    goods = []
    for positives in np.unique(np.linspace(0, size, 4).round()):
        chances = np.where(np.arange(size) < positives, 0.95, 0.05)
        verdicts = chances.round()[:, None]
        if errors.is_measured:
            verdicts = detailed_verdicts(chances, np.full(size, 0.2), np.full(size, 40))
        shares = errors.posterior(verdicts, np.ones(size))
        assert sum(value for value, _, _ in shares) == pytest.approx(1)
        assert all(0 <= low <= value <= high <= 1 for value, low, high in shares)
        goods.append(shares[0][0])
    assert (np.diff(goods) > 0).all()


def test_fewer_reviews_uneven_weights_and_a_thin_validation_each_widen_an_interval():
    def width(size=200, heavy=1.0, validated=2000):
        errors = ErrorProfile.of({"validation": SCORES | {"n": validated}})
        verdicts = (np.arange(size) % 2.0)[:, None]
        _, low, high = errors.posterior(verdicts, np.repeat([1.0, heavy], size // 2))[0]
        return high - low

    assert width() < min(width(size=20), width(heavy=50), width(validated=10))


def test_short_plain_verdicts_half_and_half_favour_neither_side():
    errors = ErrorProfile.of(BUNDLED)
    chances, stars = np.repeat([0.995, 0.005], 150), np.full(300, 0.05)
    shares = errors.posterior(detailed_verdicts(chances, stars, np.full(300, 13)), np.ones(300))
    assert shares[0][0] == pytest.approx(shares[2][0], abs=0.2)
    assert shares[0][2] > 0.5 and shares[2][2] > 0.5


def test_a_model_near_chance_gives_no_shares():
    errors = ErrorProfile.of({"validation": {"recall": 0.55, "specificity": 0.5, "n": 200}})
    assert errors.estimate(film(rated(s0=10)).reviews) is None


def test_reviews_that_the_model_trained_on_are_not_overcorrected():
    stars = [5] * 240 + [3] * 20 + [1] * 40
    reviews = [
        {
            "text": f"好{at}",
            "stars": each,
            "p_positive": 0.9 if each > 3 or at % 2 * each == 3 else 0.1,
        }
        for at, each in enumerate(stars)
    ]
    unseen, seen = (film([each | {"trained_on": t} for each in reviews]) for t in (False, True))
    assert unseen.film.by_words["bad"][0] < seen.film.by_words["bad"][0] < 40 / 300


def test_a_text_with_no_known_word_has_no_grade():
    p_stars = np.array([[0.2] * 5, [0, 0, 0.1, 0.4, 0.5]], np.float32)
    grades = grades_by_words(chances_of_grades(p_stars))
    assert grades.tolist() == [UNKNOWN, GOOD]


@pytest.mark.parametrize("key", ["甲", None])
def test_where_words_are_all_there_is_the_shares_count_the_verdicts(key):
    found = film(["真好"] * 60 + ["糟糕"] * 40, key).film
    assert found.basis == "words" and values(found.by_words) == [0.6, 0, 0.4]
    # Only a film's interval allows for the three-star reviews that films usually have.
    assert (found.by_words["middling"][2] > 0.1) == bool(key)


def test_only_verdicts_in_doubt_move_towards_a_films_estimate():
    texts = [
        {"text": f"好{at}", "p_positive": p} for at, p in enumerate([0.95, 0.05, 0.6, 0.45] * 50)
    ]
    for each in texts:
        each["p_stars"] = [0, 0.7 * (1 - each["p_positive"]), 0.3, 0.7 * each["p_positive"], 0]
    found = film(texts)
    verdicts = found.reviews.verdict.reshape(-1, 4)
    assert (verdicts[:, :2] == [GOOD, BAD]).all() and MIDDLING in verdicts[:, 2:]
    assert values(found.film.by_words) == [np.mean(verdicts == g) for g in SHARED_GRADES.values()]


def crawl(**counts):
    """Keys such as h_5 are a listing and stars. 0 is unrated."""
    keys = [key.split("_") for key, n in counts.items() for _ in range(n)]
    stars = np.array([float(stars) or np.nan for _, stars in keys])
    return np.array([listing for listing, _ in keys], object), stars


def liked(stars, weights):
    return weights[stars > 3].sum() / weights[stars > 0].sum()


def test_a_crawl_by_rating_is_weighted_to_the_sizes_that_douban_states():
    listings, stars = crawl(all_5=40, all_0=10, h_4=100, m_3=100, l_1=100)
    weights, how = listing_weights(
        listings, grades_by_stars(stars), {"h": 0.8, "m": 0.15, "l": 0.05}
    )
    assert how == "stated" and liked(stars, weights) == pytest.approx(0.8)
    assert weights[np.isnan(stars)].sum() / weights.sum() == pytest.approx(0.2)


def test_without_stated_sizes_the_unfiltered_listing_gives_them():
    listings, stars = crawl(all_5=30, all_3=10, all_1=10, l_1=100)
    weights, how = listing_weights(listings, grades_by_stars(stars), None)
    assert how == "estimated" and liked(stars, weights) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("counts", "stated", "expected"),
    [
        ({"all_5": 9, "all_1": 1}, None, "plain"),
        ({"h_5": 50, "l_1": 50}, None, "quota"),
    ],
)
def test_other_samples_are_left_as_they_are(counts, stated, expected):
    listings, stars = crawl(**counts)
    weights, how = listing_weights(listings, grades_by_stars(stars), stated)
    assert how == expected and (weights == 1).all()


def test_a_films_shares_follow_its_listings_stated_sizes():
    reviews = [
        {"text": "好", "film": "1", "listing": listing, "stars": stars}
        for listing, stars in [("h", 5), ("m", 3), ("l", 1)] * 20
    ]
    found = film(reviews, "1", stated={"h": 0.7, "m": 0.2, "l": 0.1}).film
    assert values(found.by_stars) == pytest.approx([0.7, 0.2, 0.1])
    assert found.mean_stars == pytest.approx(4.2)
